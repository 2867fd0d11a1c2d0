"""`watch pause`, `resume` and `remove`, and the answers to repairs: `accept`, `refuse` and `restore`."""

import sys

import click

from pagelog.cli.progress import counted
from pagelog.cli.service import named, say

_NEXT = "It runs when a worker next looks, or with `pagelog watch run`."


@click.command("pause")
@click.argument("name")
def pause(name: str) -> None:
    """Stop running a watch, and keep all that it has stored."""
    watch = named(name)
    from pagelog.service.watches import states

    states.pause(watch)
    say(f"Paused {watch.name}.")


@click.command("resume")
@click.argument("name")
def resume(name: str) -> None:
    """Run a paused watch on its schedule again."""
    watch = named(name)
    from pagelog.service.watches import states

    states.resume(watch)
    say(f"Resumed {watch.name}.")


@click.command("remove")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first. Only a terminal is asked.")
def remove(name: str, yes: bool) -> None:
    """Delete a watch, with its records, history and alerts. Tables written with --db stay."""
    watch = named(name)
    from pagelog.service.watches import states

    if not yes and sys.stdin.isatty():
        click.confirm(
            f"Delete {watch.name} and the history of its {counted(watch.source.count, 'record')}?", abort=True
        )
    states.remove(watch)
    say(f"Removed {watch.name}.")


@click.command("accept")
@click.argument("name")
def accept(name: str) -> None:
    """Take the proposed repair as the watch's wrapper."""
    watch = named(name)
    from pagelog.service.watches import repairs

    say(f"{watch.name} now has wrapper {repairs.accept(watch).number}. {_NEXT}")


@click.command("refuse")
@click.argument("name")
def refuse(name: str) -> None:
    """Turn down the proposed repair, so that it is not offered again."""
    watch = named(name)
    from pagelog.service.watches import repairs

    repairs.refuse(watch)
    say(f"Refused. {watch.name} stays broken until it has a wrapper that fits: `pagelog watch edit --wrapper FILE`.")


@click.command("restore")
@click.argument("name")
@click.argument("number", type=int, required=False)
def restore(name: str, number: int | None) -> None:
    """Go back to the wrapper before, or to the one with this number in `watch show`."""
    watch = named(name)
    from pagelog.service.watches import repairs

    say(f"{watch.name} has wrapper {repairs.restore(watch, number).number} again. {_NEXT}")
