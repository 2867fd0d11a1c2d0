"""`pagelog learn`: a wrapper from example values."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import click

from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.output import PARTIAL, output_options, write_records
from pagelog.cli.sources import read_pages, url_option
from pagelog.crawling.linked_pages import LinkedPages
from pagelog.errors import PagelogError, UsageError, with_hint
from pagelog.export.atomic_file import save
from pagelog.export.terminal import printable
from pagelog.fetch import Settings
from pagelog.fetch.app_shell import APP_SHELL, render_hint
from pagelog.learning.examples import Lesson, NotOnPage, by_page, saved_record, study, typed_records
from pagelog.page import Page
from pagelog.records.files import read_records
from pagelog.records.schema import Record
from pagelog.records.wrapper import drive

MOST_PAGES = 50


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--example",
    "-e",
    "entries",
    multiple=True,
    metavar="FIELD=VALUE",
    help="A value as the page shows it. A repeated FIELD starts the next record; FIELD[] adds to a list.",
)
@click.option(
    "--examples",
    "examples_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A JSON or CSV file of example records.",
)
@click.option(
    "--save",
    "wrapper_path",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="WRAPPER",
    help="Write the wrapper to this file.",
)
@output_options
@url_option
@fetch_options
def command(
    sources: tuple[str, ...],
    entries: tuple[str, ...],
    examples_path: Path | None,
    wrapper_path: Path,
    format: str | None,
    output: Path | None,
    base: str | None,
    settings: Settings,
) -> None:
    """Write a wrapper from one or more of the records at SOURCE, and show what it reads there.

    If SOURCE is a URL, a value may also be on the page that its record links to.

    \b
    pagelog learn https://shop.example/ --save shop.elog \\
        -e "title=Blue cup" -e "price=£4.50" -e "title=Teapot" -e "price=£19.00"
    """
    records = _records(entries, examples_path)
    inputs = [Path(name) for name in (*sources, examples_path) if name and "://" not in str(name)]
    if any(path.resolve() == wrapper_path.resolve() for path in inputs):
        raise UsageError(f"--save would overwrite {wrapper_path}, which is an input. Name another file.")
    pages = _pages(sources, settings, base)
    linked = LinkedPages(sources, settings, lambda error: click.echo(printable(error), err=True))
    lesson = _study(pages, records, settings, linked)
    is_partial = any(doubt.is_failure for doubt in lesson.doubts)
    path = wrapper_path.with_stem(f"{wrapper_path.stem}.partial") if is_partial else wrapper_path
    wrapper = lesson.plan.wrapper()
    save(path, wrapper.source)
    runs = [wrapper.start_on(page) for page in pages]
    found = [each for run in runs for each in drive(run, linked.known)]
    # A record whose detail page was not fetched would seem to lack those fields.
    details = {field.name for column in lesson.plan.columns for field in column.details}
    shown = [each for each in found if not details or not details <= each.unknown]
    try:
        write_records(shown, wrapper.schema, format, output, [problem for run in runs for problem in run.problems])
    finally:
        click.echo(_lines([*map(str, lesson.doubts), _summary(len(found), len(shown), path, is_partial)]), err=True)
    if is_partial:
        raise click.exceptions.Exit(PARTIAL)


def _records(entries: Sequence[str], path: Path | None) -> list[Record]:
    if bool(entries) == bool(path):
        raise UsageError("Give the examples either with --example FIELD=VALUE or with --examples FILE.")
    return list(map(saved_record, read_records(path))) if path else typed_records(entries)


def _pages(sources: Sequence[str], settings: Settings, base: str | None) -> list[Page]:
    pages = list(islice((page for source in sources for page in read_pages(source, settings, base)), MOST_PAGES + 1))
    if not 0 < len(pages) <= MOST_PAGES:
        held = f"more than {MOST_PAGES}" if pages else "no"
        raise UsageError(f"The sources hold {held} pages. Name the few that your examples are from.")
    return pages


def _study(pages: Sequence[Page], records: Sequence[Record], settings: Settings, linked: LinkedPages) -> Lesson:
    """Learn from the examples. A value that is not on the page is an error, even if the others would do."""
    try:
        with linked:
            lesson = study(by_page(pages, records), fetch=linked.fetch if linked.urls else None)
        if lesson.missing:
            raise NotOnPage(lesson.missing)
    except NotOnPage as error:
        hint = render_hint(error.missing[0].page, settings)
        raise PagelogError(_lines([*str(error).splitlines(), with_hint(APP_SHELL, hint) if hint else ""])) from None
    return lesson


def _summary(records: int, shown: int, path: Path, is_partial: bool) -> str:
    if is_partial:
        return f"The wrapper does not give every example, so it is saved as {path}."
    count = f"{records} record{'s' * (records != 1)}"
    part = f" Shown are the {shown} whose pages were fetched." if shown < records else ""
    return f"Saved the wrapper, which reads {count} here.{part} To run it: pagelog extract {path} SOURCE"


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(printable(line) for line in lines if line)
