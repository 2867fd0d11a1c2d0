"""Parses source arguments: URLs, files, folders and standard input."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from pagelog.crawling.source_list import Source, SourceList
from pagelog.errors import Hint, UsageError
from pagelog.fetch import Settings
from pagelog.page import Page
from pagelog.page.page import MAX_SIZE
from pagelog.page.templates import fill

SourceArgument = str | PathLike[str] | Page

_URL = re.compile(r"\s*[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_BARE_URL = re.compile(r"(www\.[\w.-]+|localhost:\d+|[\d.]+:\d+|[\w.-]+\.(com|org|net))(/.*)?|[\w-]+(\.[\w-]+)+/.*")


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def parse_source(argument: SourceArgument, base: str | None = None, params: Mapping[str, str] | None = None) -> Source:
    """Return a URL, an existing path, or for `-` the page on standard input. Never pass untrusted text."""
    if isinstance(argument, Page):
        return argument
    if argument == "-":
        return Page(sys.stdin.buffer.read(MAX_SIZE + 1), base)
    if isinstance(argument, str) and is_url(argument):
        return fill(argument.strip(), params or {})
    path = Path(argument)
    if argument == "" or not os.path.exists(path):  # noqa: PTH110 (Path's raises for too long a name)
        hint = f" For a web page, write https://{argument}" if _BARE_URL.fullmatch(str(argument)) else ""
        raise UsageError(f"There is no file or folder {str(argument)[:200]!r}.{hint}")
    return path


def parse_operator_sources(
    arguments: Iterable[SourceArgument], settings: Settings, base: str | None, params: Mapping[str, str] | None
) -> tuple[SourceList, Settings]:
    """Parse sources that the operator typed. Returns them, and settings that exempt their hosts from the guard."""
    if base is not None and not is_url(base):
        raise UsageError(f"url needs a whole URL, such as https://{base}", hint=Hint("--url", replaces="url"))
    sources = SourceList(parse_source(source, base, params) for source in arguments)
    return sources, settings.allowing(*sources.urls.samples)
