"""`pagelog repair`: repair a wrapper after a redesign."""

import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from pagelog.cli.check import both_samples, explained
from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.sources import param_option, url_option
from pagelog.elog import ElogWrapper
from pagelog.errors import PagelogError
from pagelog.export.atomic_file import save
from pagelog.export.terminal import printable
from pagelog.fetch import Settings
from pagelog.learning.repair import CheckResult, check, mend, unchecked_fields
from pagelog.page import Page
from pagelog.records.wrapper import Wrapper
from pagelog.wrappers import load


@click.command()
@click.argument("wrapper_path", metavar="WRAPPER")
@click.argument("good")
@click.argument("new")
@click.option(
    "--save",
    "save_path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="WRAPPER",
    help="Write the mended wrapper to this file. [default: print it]",
)
@url_option
@param_option
@fetch_options
def command(
    wrapper_path: str,
    good: str,
    new: str,
    save_path: Path | None,
    base: str | None,
    params: dict[str, str],
    settings: Settings,
) -> None:
    """Mend WRAPPER so that it reads NEW as it read GOOD, a page from before the redesign.

    Each is a URL, a saved page, or a folder or WARC archive whose first page is the start page.
    If the repair is in any doubt, nothing is written, and the exit status is 1.
    It is 3 if some fields were not found again. They are named, and the mended wrapper leaves them null.
    """
    wrapper = load(wrapper_path)
    good_pages, new_pages = both_samples(wrapper, good, new, settings, base, params)
    fit = check(wrapper, good_pages, new_pages, params)
    mended = mend(wrapper, good_pages, new_pages, params, needed=())
    if mended is None:
        raise PagelogError("\n".join([explained(fit), *_advice(wrapper, fit)]))
    repaired = mended.wrapper
    if save_path:
        save(save_path, repaired.source)
    else:
        click.echo(repaired.source, nl=False)
    notes = [*_changes(wrapper, repaired), *_unchecked(repaired, good_pages, new_pages, params)]
    notes += [f"These fields were not found again, and are now null: {', '.join(mended.lost)}"] if mended.lost else []
    notes += [f"Saved the wrapper. To try it: pagelog extract {save_path} {new}"] if save_path else []
    click.echo("\n".join([explained(fit), *map(printable, notes)]), err=True)
    if mended.lost:
        raise click.exceptions.Exit(3)


def _advice(wrapper: Wrapper, fit: CheckResult) -> Iterator[str]:
    if fit.verdict == "blocked":
        yield "There is nothing to mend it from. Try again later, or with --render."
    elif isinstance(wrapper, ElogWrapper):
        yield "No repair is sure, so nothing was written. Edit the wrapper, or make a new one with pagelog learn."
    else:
        yield "Only Elog wrappers can be repaired. Edit the ontology's pointers; pagelog point tries one."


def _changes(wrapper: Wrapper, repaired: Wrapper) -> list[str]:
    lines = difflib.unified_diff(wrapper.source.splitlines(), repaired.source.splitlines(), n=0, lineterm="")
    changed = [line for line in list(lines)[2:] if not line.startswith("@@")]
    return ["These rules were replaced:", *changed] if changed else ["No rule had to change."]


def _unchecked(wrapper: Wrapper, good: Sequence[Page], new: Sequence[Page], params: dict[str, str]) -> Iterator[str]:
    if names := unchecked_fields(wrapper, good, new, params):
        yield f"These pages do not show {', '.join(names)}, so those rules are as they were, and may be broken too."
        yield "To mend them, give folders or archives that also hold pages with those fields."
