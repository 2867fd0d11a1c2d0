"""A SOURCE on the command line, as pages."""

from collections.abc import Iterator, Mapping
from itertools import islice

import click

from pagelog.cli.fetch_options import pairs
from pagelog.crawling.answers import reason_of
from pagelog.crawling.saved_pages import UnparsedPage, saved_pages
from pagelog.crawling.sources import parse_operator_sources
from pagelog.errors import PageError, UsageError
from pagelog.fetch import Settings
from pagelog.page import Page

url_option = click.option("--url", "base", metavar="BASE", help="Where a saved page came from, for its links.")
param_option = click.option(
    "--param",
    "params",
    multiple=True,
    callback=lambda *given: dict(pairs("=")(*given)),
    metavar="NAME=VALUE",
    help="A value for $NAME in the wrapper, and for {NAME} in a URL.",
)


def read_pages(
    source: str, settings: Settings, base: str | None = None, params: Mapping[str, str] | None = None, pdf: bool = False
) -> Iterator[Page]:
    """The page at a URL or in a file, or each page of a folder or an archive. No link is followed.

    A PDF is refused, unless `pdf` says that the command can read one.
    """
    [parsed], settings = parse_operator_sources([source], settings, base, params)
    if isinstance(parsed, str):
        from pagelog.fetch.sync import fetch

        yield _accepted(fetch(parsed, settings).page(), pdf)
    else:
        yield from (_page(saved, pdf) for saved in saved_pages(parsed, base))


def read_page(
    source: str, settings: Settings, base: str | None = None, params: Mapping[str, str] | None = None, pdf: bool = False
) -> Page:
    pages = list(islice(read_pages(source, settings, base, params, pdf), 2))
    if len(pages) != 1:
        raise UsageError(f"{source} holds {'several' if pages else 'no'} pages, and this command reads one.")
    return pages[0]


def _accepted(page: Page, pdf: bool) -> Page:
    if not pdf:
        page.refuse_pdf()
    return page


def _page(saved: UnparsedPage, pdf: bool) -> Page:
    try:
        return _accepted(saved.page(), pdf)
    except PageError as error:
        raise PageError(f"{saved.name}: {reason_of(error, saved.url)}") from error
