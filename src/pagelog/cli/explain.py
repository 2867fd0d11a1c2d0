import click

from pagelog.export.terminal import printable
from pagelog.wrappers import load


@click.command("explain")
@click.argument("wrapper")
def command(wrapper: str) -> None:
    """Say each rule of WRAPPER in plain words."""
    for line in load(wrapper).explain().splitlines():
        click.echo(printable(line))
