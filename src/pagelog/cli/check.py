"""`pagelog check`: whether a wrapper still fits a site."""

import os
from collections.abc import Mapping
from itertools import islice

import click

from pagelog.cli.fetch_options import fetch_options
from pagelog.cli.sources import param_option, read_pages, url_option
from pagelog.errors import UsageError
from pagelog.export.terminal import printable
from pagelog.fetch import Settings
from pagelog.learning.repair import CheckResult, check
from pagelog.page import Page
from pagelog.page.templates import fill
from pagelog.records.wrapper import Wrapper
from pagelog.wrappers import load

MOST_PAGES = 200

HEADLINES = {
    "fits": "The wrapper fits.",
    "empty": "The wrapper fits, and the list is empty.",
    "blocked": "The site did not give its page.",
    "redesign": "The wrapper no longer fits.",
}


@click.command()
@click.argument("wrapper_path", metavar="WRAPPER")
@click.argument("good")
@click.argument("new")
@url_option
@param_option
@fetch_options
def command(
    wrapper_path: str, good: str, new: str, base: str | None, params: dict[str, str], settings: Settings
) -> None:
    """Tell whether WRAPPER reads NEW as it read GOOD, a page that it is known to read rightly.

    Each is a URL, a saved page, or a folder or WARC archive whose first page is the start page.
    The exit status is 0 if the wrapper fits, and 1 if not.
    """
    wrapper = load(wrapper_path)
    fit = check(wrapper, *both_samples(wrapper, good, new, settings, base, params), params)
    click.echo(explained(fit))
    if fit.verdict == "redesign" or fit.gives_blanks:
        click.echo("To mend it, run pagelog repair with the same arguments and --save FILE.elog", err=True)
    if not fit.ok:
        raise click.exceptions.Exit(1)


def both_samples(
    wrapper: Wrapper, good: str, new: str, settings: Settings, base: str | None, params: Mapping[str, str]
) -> tuple[list[Page], list[Page]]:
    """Read the good pages and the new ones. A saved page takes the live one's address, so that their links match."""
    if live := [fill(source, params) if params else source for source in (good, new) if _is_live(source)]:
        settings = settings.logging_in(wrapper.login, live, params, os.environ)
    new_pages = _sample(new, settings, None if _is_live(new) else base, params)
    good_base = None if _is_live(good) else base or (new_pages[0].url if _is_live(new) else None)
    return _sample(good, settings, good_base, params), new_pages


def explained(fit: CheckResult) -> str:
    reasons = () if fit.ok else fit.reasons
    headline = "The list is empty, but the wrapper gives blank records." if fit.gives_blanks else HEADLINES[fit.verdict]
    return "\n".join([headline, *(f"- {printable(reason)}" for reason in reasons)])


def _is_live(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _sample(source: str, settings: Settings, base: str | None, params: Mapping[str, str]) -> list[Page]:
    pages = list(islice(read_pages(source, settings, base, params), MOST_PAGES + 1))
    if not pages:
        raise UsageError(f"{source} holds no pages.")
    if len(pages) > MOST_PAGES:
        raise UsageError(f"{source} holds more than {MOST_PAGES} pages. Give the start page and a few of each kind.")
    return pages
