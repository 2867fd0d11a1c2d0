"""`pagelog score`: a wrapper's precision and recall."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import click

from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.output import report
from pagelog.cli.sources import param_option, url_option
from pagelog.crawling import Crawl
from pagelog.crawling.sources import parse_operator_sources
from pagelog.export.schema import untyped
from pagelog.export.terminal import printable
from pagelog.fetch import Settings
from pagelog.records.files import read_records
from pagelog.records.scoring import Score, ScoredValue, Tolerance, score
from pagelog.wrappers import load

DIFFERENCES_SHOWN = 10
VALUE_SHOWN = 100

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("score")
@click.argument("wrapper_path", metavar="WRAPPER", type=_FILE)
@click.argument("typed", metavar="[SOURCE]...", nargs=-1)
@click.option("--expect", required=True, type=_FILE, help="The right records, as JSON, JSON Lines or CSV.")
@click.option("--key", multiple=True, metavar="FIELD", help="Pair records by this field. [default: the wrapper's key]")
@click.option(
    "--tolerance",
    multiple=True,
    metavar="[FIELD=]K",
    help="A text with K extra characters is worth nothing, and one with fewer is worth a part. "
    "K is a number, or a share of the expected length such as 25%. [default: 1]",
)
@click.option("--raw", is_flag=True, help="Compare the page's own text, with no typing.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@url_option
@param_option
@fetch_options
def command(
    wrapper_path: Path,
    typed: tuple[str, ...],
    expect: Path,
    key: tuple[str, ...],
    tolerance: tuple[str, ...],
    raw: bool,
    as_json: bool,
    base: str | None,
    params: dict[str, str],
    settings: Settings,
) -> None:
    """Run WRAPPER on SOURCE, and measure its values against the expected records.

    Precision is the share of extracted values that are right. Recall is the share of expected values that were found.
    """
    wrapper, expected = load(wrapper_path), read_records(expect)
    tolerances = {name: Tolerance.parse(k) for name, _, k in (text.rpartition("=") for text in tolerance)}
    schema = untyped(wrapper.schema) if raw else wrapper.schema
    score([], expected, schema, key, tolerances)  # a wrong name is refused before the crawl
    sources, settings = parse_operator_sources(typed, settings, base, params)
    crawl = Crawl(wrapper, sources, settings, params, raw, base, secrets=os.environ)
    records = [found.record for found in crawl]
    result = score(records, expected, schema, key, tolerances)
    if as_json:
        fields = {name: _figures(part) for name, part in result.by_field().items()}
        click.echo(json.dumps({**_figures(result), "fields": fields}))
    else:
        click.echo("\n".join(map(printable, [*_table(result), *_remarks(result)])))
    report(crawl.problems, len(records))


def _figures(result: Score) -> dict[str, float]:
    return {name: getattr(result, name) for name in ("precision", "recall", "extracted", "expected")}


def _table(result: Score) -> Iterator[str]:
    fields = result.by_field()
    width = max(map(len, ["field", *fields]))
    yield f"precision {result.precision:.3f}  ({result.extracted:,} values extracted)"
    yield f"recall    {result.recall:.3f}  ({result.expected:,} values expected)"
    yield ""
    yield f"{'field':<{width}}  extracted  expected  precision  recall"
    for name, part in fields.items():
        yield f"{name:<{width}}  {part.extracted:>9,}  {part.expected:>8,}  {part.precision:>9.3f}  {part.recall:>6.3f}"


def _remarks(result: Score) -> Iterator[str]:
    wrong = [cell for cell in result.cells if cell.relevance < 1]
    if wrong or result.foreign or result.unscored:
        yield ""
    yield from map(_difference, wrong[:DIFFERENCES_SHOWN])
    if len(wrong) > DIFFERENCES_SHOWN:
        yield f"And {len(wrong) - DIFFERENCES_SHOWN:,} more."
    if result.foreign:
        yield f"Counted as missed, since the wrapper has no such field: {', '.join(result.foreign)}."
    if result.unscored:
        yield f"Not scored, since no expected record names them: {', '.join(result.unscored)}."


def _difference(cell: ScoredValue) -> str:
    wanted, got = (f'"{str(value)[:VALUE_SHOWN]}"' if value else "nothing" for value in (cell.expected, cell.extracted))
    doubt = f" (the expected {cell.expected.doubt})" if cell.expected and cell.expected.doubt else ""
    return f"{cell.field}: expected {wanted}, got {got}{doubt}"
