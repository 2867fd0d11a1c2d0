"""`watch accept`, `watch refuse` and `watch restore`."""

import click

from pagelog.cli.console import say
from pagelog.cli.service import find_watch

_NEXT = "It runs when a worker next looks, or with `pagelog watch run`."


@click.command("accept")
@click.argument("name")
def accept(name: str) -> None:
    """Take the proposed repair as the watch's wrapper."""
    watch = find_watch(name)
    from pagelog.service.watches import repairs

    say(f"{watch.name} now has wrapper {repairs.accept(watch).number}. {_NEXT}")


@click.command("refuse")
@click.argument("name")
def refuse(name: str) -> None:
    """Turn down the proposed repair, so that it is not offered again."""
    watch = find_watch(name)
    from pagelog.service.watches import repairs

    repairs.refuse(watch)
    say(f"Refused. {watch.name} stays broken until it has a wrapper that fits: `pagelog watch edit --wrapper FILE`.")


@click.command("restore")
@click.argument("name")
@click.argument("number", type=int, required=False)
def restore(name: str, number: int | None) -> None:
    """Go back to the wrapper before, or to the one with this number in `watch show`."""
    watch = find_watch(name)
    from pagelog.service.watches import repairs

    say(f"{watch.name} has wrapper {repairs.restore(watch, number).number} again. {_NEXT}")
