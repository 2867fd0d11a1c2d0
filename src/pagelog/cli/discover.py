"""`pagelog discover`: a page's records, with no wrapper."""

from collections.abc import Iterator
from pathlib import Path

import click

from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.output import output_options, write_records
from pagelog.cli.sources import read_page, url_option
from pagelog.errors import PagelogError, UsageError, with_hint
from pagelog.export.atomic_file import save
from pagelog.export.terminal import printable
from pagelog.fetch import Settings
from pagelog.fetch.app_shell import APP_SHELL, render_hint
from pagelog.learning.discovery import DiscoveredList, find_records
from pagelog.learning.grid import Grid
from pagelog.page import Page

SAMPLE_WIDTH = 60


@click.command()
@click.argument("source")
@click.option("--list", "number", type=click.IntRange(min=1), metavar="N", help="Take list N, not the main one.")
@click.option(
    "--save",
    "wrapper_path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="WRAPPER",
    help="Write the list's wrapper to this file.",
)
@click.option("--grid", is_flag=True, help="Show the page's tag-set grid and its row clusters instead.")
@output_options
@url_option
@fetch_options
def command(
    source: str,
    number: int | None,
    wrapper_path: Path | None,
    grid: bool,
    format: str | None,
    output: Path | None,
    base: str | None,
    settings: Settings,
) -> None:
    """Show the records of the page at SOURCE: its product, or its main list.

    SOURCE is a URL, a saved page, or - for standard input. Only that page is read.
    """
    if grid and (number or wrapper_path or format or output):
        raise UsageError("--grid only shows the grid. Leave it out to use --list, --save, -f or -o.")
    page = read_page(source, settings, base)
    if grid:
        click.echo("\n".join(map(printable, Grid.of(page).lines())))
        return
    lists = _lists(page, number, settings)
    chosen = lists[(number or 1) - 1]
    wrapper = chosen.plan.wrapper()
    if wrapper_path:
        save(wrapper_path, wrapper.source)
    found, problems = wrapper.read(page)
    try:
        write_records(found, wrapper.schema, format, output, problems)
    finally:
        click.echo("\n".join(map(printable, _notes(lists, chosen, wrapper_path))), err=True)


def _lists(page: Page, number: int | None, settings: Settings) -> list[DiscoveredList]:
    lists = find_records(page, minor=True)
    if not lists or (number is None and lists[0].score < 0):
        raise PagelogError("\n".join(map(printable, _no_list(page, lists, settings))))
    if number and number > len(lists):
        lines = [f"There is no list {number}. This page has:", *(_summary(lists, each) for each in lists)]
        raise UsageError("\n".join(map(printable, lines)))
    return lists


def _no_list(page: Page, minor: list[DiscoveredList], settings: Settings) -> Iterator[str]:
    yield "No list of records was found on this page."
    yield "If it is about one thing, give an example: pagelog learn SOURCE --example FIELD=VALUE --save WRAPPER"
    if hint := render_hint(page, settings):
        yield with_hint(APP_SHELL, hint)
    if minor:
        yield "It has only these side lists, which --list N takes:"
        yield from (_summary(minor, each) for each in minor)


def _notes(lists: list[DiscoveredList], chosen: DiscoveredList, wrapper_path: Path | None) -> Iterator[str]:
    more = " The list goes on over further pages, which its wrapper follows." if chosen.plan.next_page else ""
    if chosen.plan.record:
        yield f"List {lists.index(chosen) + 1} of {len(lists)}: {len(chosen.rows)} records.{more}"
    else:
        yield "This page is about one product. Its wrapper reads any shop's product pages."
    if len(lists) > 1:
        yield "The others, which --list N takes:" if chosen.plan.record else "Its side lists, which --list N takes:"
        yield from (_summary(lists, each) for each in lists if each is not chosen)
    if wrapper_path:
        yield f"Saved the wrapper. To run it: pagelog extract {wrapper_path} SOURCE"
    else:
        yield "To keep the wrapper, add --save FILE.elog"


def _summary(lists: list[DiscoveredList], listing: DiscoveredList) -> str:
    types = {column.name: column.type for column in listing.plan.columns}
    values = [(types[name] == "url", value) for name, value in listing.rows[0].items() if isinstance(value, str)]
    sample = " | ".join(value for is_url, value in sorted(values, key=lambda pair: pair[0]))
    cut = sample if len(sample) <= SAMPLE_WIDTH else sample[: SAMPLE_WIDTH - 1] + "…"
    what = f"{len(listing.rows)} records, such as" if listing.plan.record else "The product"
    return f"  {lists.index(listing) + 1}. {what} {cut}"
