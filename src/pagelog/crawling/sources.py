"""What an operator may type as a source."""

import re
import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from pagelog.errors import UsageError
from pagelog.fetch import Settings
from pagelog.page import Page
from pagelog.page.page import MAX_SIZE
from pagelog.page.templates import fill

Source = str | Path | Page  # a str is always a URL
Typed = str | PathLike[str] | Page

_URL = re.compile(r"\s*[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_BARE_URL = re.compile(r"(www\.[\w.-]+|localhost:\d+|[\d.]+:\d+|[\w.-]+\.(com|org|net))(/.*)?|[\w-]+(\.[\w-]+)+/.*")


def parse_source(typed: Typed, base: str | None = None, params: Mapping[str, str] | None = None) -> Source:
    """A URL, a path that exists, or the page on standard input for `-`. Never pass a stranger's text."""
    if isinstance(typed, Page):
        return typed
    if typed == "-":
        return Page(sys.stdin.buffer.read(MAX_SIZE + 1), base)
    if isinstance(typed, str) and _URL.match(typed):
        return fill(typed.strip(), params or {})
    path = Path(typed)
    if typed == "" or not path.exists():
        hint = f" For a web page, write https://{typed}" if _BARE_URL.fullmatch(str(typed)) else ""
        raise UsageError(f"There is no file or folder {str(typed)!r}.{hint}")
    return path


def operator_sources(
    typed: Iterable[Typed], settings: Settings, base: str | None, params: Mapping[str, str] | None
) -> tuple[list[Source], Settings]:
    """The sources, and settings that allow the hosts among them."""
    if base is not None and not _URL.match(base):
        raise UsageError(f"--url needs a whole URL, such as https://{base}")
    sources = [parse_source(source, base, params) for source in typed]
    return sources, settings.allowing(*(source for source in sources if isinstance(source, str)))
