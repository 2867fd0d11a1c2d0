"""`pagelog watch`: keep records' history, and send alerts on changes."""

import click

from pagelog.cli.watch import add_edit, files, repair, run, show, state
from pagelog.errors import PagelogError


class WatchGroup(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        from django.db import OperationalError

        try:
            return super().invoke(ctx)
        except OperationalError as error:
            raise PagelogError(f"The service's database cannot be used: {str(error).strip()}") from error


@click.group("watch", cls=WatchGroup)
def command() -> None:
    """Keep records' history, and send alerts on changes.

    Add a watch, and then leave `pagelog worker` running, or call `pagelog watch run` when you like.
    """


for module in (add_edit, files, repair, run, show, state):
    for member in vars(module).values():
        if isinstance(member, click.Command):
            command.add_command(member)
