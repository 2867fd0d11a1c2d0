"""`pagelog extract`: run a wrapper over its sources, and write the records."""

import os
from contextlib import ExitStack
from pathlib import Path

import click

from pagelog.cli.destinations import Destinations
from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.output import FAILED, output_options, status_of
from pagelog.cli.progress import ProgressReporter, counted
from pagelog.cli.sources import param_option, url_option
from pagelog.crawling import Crawl
from pagelog.crawling.sources import parse_operator_sources
from pagelog.errors import UsageError
from pagelog.fetch import Settings
from pagelog.wrappers import load

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("extract")
@click.argument("wrapper_file", metavar="WRAPPER", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("typed", metavar="[SOURCE]...", nargs=-1)
@output_options
@click.option("--raw", is_flag=True, help="Give each value as the page's text, with no typing.")
@url_option
@param_option
@click.option("--jobs", type=int, default=1, metavar="N", help="Read saved pages in this many processes.")
@click.option("--db", metavar="URL", help="Store the records in this database's tables.")
@click.option("--table", metavar="NAME", help="With --db: name the table, instead of after the pattern.")
@click.option("--remove-gone", is_flag=True, help="With --db: if the whole list was read, remove rows that are gone.")
@click.option(
    "--assume-complete", is_flag=True, help="Believe the pages, even if they seem to lack a part of the list."
)
@click.option("--dtd", type=_FILE, help="For Elog, write the XML's DTD here. For an ontology, validate against it.")
@click.option(
    "--generated",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save an ontology's GENERATED documents here.",
)
@fetch_options
def command(
    wrapper_file: Path,
    typed: tuple[str, ...],
    format: str | None,
    output: Path | None,
    raw: bool,
    base: str | None,
    params: dict[str, str],
    jobs: int,
    db: str | None,
    table: str | None,
    remove_gone: bool,
    assume_complete: bool,
    dtd: Path | None,
    generated: Path | None,
    settings: Settings,
) -> None:
    """Run a wrapper, and write its records.

    WRAPPER is an Elog file or a WONDEL ontology. A SOURCE is a URL, a file (also .gz and .warc.gz), a folder, or - for
    standard input. Links are followed from a URL; a saved page is read by itself.

    The exit status is 3 if some pages failed, broke a declared rule or lack a part of the list, and 1 if there is no
    record.
    """
    if (table or remove_gone) and not db:
        raise UsageError(f"{'--table' if table else '--remove-gone'} needs --db.")
    wrapper = load(wrapper_file)
    sources, settings = parse_operator_sources(typed, settings, base, params)
    progress = ProgressReporter()
    with ExitStack() as stack:
        stack.callback(progress.clear)
        to = Destinations(stack, progress, [wrapper_file, *(path for path in sources if isinstance(path, Path))])
        wrapper = to.open_documents(wrapper, dtd, generated, raw)
        job = Crawl(
            wrapper,
            sources,
            settings,
            params,
            raw,
            base,
            jobs,
            on_problem=to.problem,
            secrets=os.environ,
            assume_complete=assume_complete,
            look_twice=remove_gone,
        )
        if format or output or not db:
            to.open_output(wrapper.schema, format, output, raw)
        if db:
            to.open_tables(db, wrapper, table, raw, remove_gone, job.origin)
        status = _run(job, to, progress)
    raise click.exceptions.Exit(status)


def _run(job: Crawl, to: Destinations, progress: ProgressReporter) -> int:
    for _ in to.write(job):
        progress.show(lambda: _counts(job))
    progress.finish()
    if status_of(job.records, progress.problems) != FAILED:
        to.commit(job)
    status = status_of(job.records, progress.problems)  # the database may have found more problems
    to.finish(status)
    if progress.live or job.barren or (status and job.pages + job.failed > 1):
        progress.say(f"{_counts(job)}.")
    return status


def _counts(job: Crawl) -> str:
    parts = [f"{counted(job.records, 'record')} from {counted(job.pages, 'page')}"]
    if job.barren:
        parts.append(f"{job.barren:,} of them gave no record")
    if job.failed:
        parts.append(f"{counted(job.failed, 'page')} failed")
    return "; ".join(parts)
