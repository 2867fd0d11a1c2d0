"""`pagelog point`: try an XPointer on a page."""

from pathlib import Path

import click

from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.output import output_options, report, write_records
from pagelog.cli.sources import url_option
from pagelog.crawling import Crawl
from pagelog.crawling.sources import parse_operator_sources
from pagelog.export.terminal import printable
from pagelog.fetch import Settings
from pagelog.wondel.pointer_wrapper import PointerWrapper


@click.command("point")
@click.argument("source")
@click.argument("pointer")
@url_option
@output_options
@fetch_options
def command(
    source: str, pointer: str, base: str | None, format: str | None, output: Path | None, settings: Settings
) -> None:
    """Print the text of each place that POINTER selects in SOURCE, one a line.

    An element with no text is shown by its start tag. With -f or -o, each place is a record with both.

    \b
    pagelog point page.html 'ROOT().DESCENDANT(ALL,A).ATTR(HREF)'
    """
    wrapper = PointerWrapper(pointer)
    sources, settings = parse_operator_sources([source], settings, base, None)
    crawl = Crawl(wrapper, sources, settings, base=base)
    found = list(crawl)
    if format or output:
        write_records(found, wrapper.schema, format, output, crawl.problems)
        return
    for match in found:
        click.echo(printable(match.record["text"] or match.record["node"]))
    report(crawl.problems, len(found))
