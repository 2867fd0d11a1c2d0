"""`pagelog watch`: keep records' history, and send alerts on changes."""

import click

from pagelog.cli.watch import defining, running, showing, steering


@click.group("watch")
def command() -> None:
    """Keep records' history, and send alerts on changes.

    Add a watch, and then leave `pagelog worker` running, or call `pagelog watch run` when you like.
    """


for module in (defining, running, showing, steering):
    for member in vars(module).values():
        if isinstance(member, click.Command):
            command.add_command(member)
