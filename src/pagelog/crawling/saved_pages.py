"""Lists the saved pages in a file, a folder or an archive."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pagelog.errors import PageError
from pagelog.page import Page
from pagelog.page.page import MAX_SIZE

# A mirror's pages can have any name (`item`, `list.php?p=2`), so list the suffixes of what is not a page.
_NOT_A_PAGE = re.compile(
    r"\.(css|m?js|map|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|[ot]tf|eot|mp[34]|webm|pdf|zip|tar|txt|md|log"
    r"|csv|jsonl|xlsx|parquet|db|sqlite3?|elog|dtd|cdx)(\.gz)?($|[?@])",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class UnparsedPage:
    """A page that is not yet parsed, and so is cheap to hand to another process."""

    name: str  # for messages
    content: Path | bytes | Page | PageError
    url: str | None = None
    charset: str | None = None

    def page(self) -> Page:
        """Parse the page. An error's message does not include `name`."""
        content = self.content
        if isinstance(content, PageError):
            raise content
        if isinstance(content, Page):
            return content
        return Page(_read(content) if isinstance(content, Path) else content, self.url, self.charset)


def is_collection(source: Path | Page) -> bool:
    """Whether a source is a folder or an archive, and so may hold many pages."""
    return isinstance(source, Path) and (source.is_dir() or _is_warc(source))


def saved_pages(source: Path | Page, base: str | None = None) -> Iterator[UnparsedPage]:
    """Yield a source's pages. `base` is the URL of a file, or of the place that a folder mirrors."""
    if isinstance(source, Page):
        yield UnparsedPage(source.url or "", source)
    elif source.is_dir():
        yield from _folder(source, base)
    else:
        yield from _file(source, base)


def _file(path: Path, url: str | None) -> Iterator[UnparsedPage]:
    if _is_warc(path):
        from pagelog.crawling.warc import warc_pages

        yield from warc_pages(path)
    else:
        yield UnparsedPage(str(path), path, url)


def _folder(folder: Path, base: str | None) -> Iterator[UnparsedPage]:
    with os.scandir(folder) as entries:
        names = sorted((entry.name for entry in entries if not entry.name.startswith(".")), key=_natural_sort_key)
    for name in names:
        path = folder / name
        url = base and f"{base.rstrip('/')}/{quote(os.fsencode(name.removesuffix('.gz')), safe='?=&%')}"
        if not path.is_dir():
            if not _NOT_A_PAGE.search(name):
                yield from _file(path, url)
        elif not path.is_symlink() and not _holds_assets(path):
            yield from _folder(path, url)


def _holds_assets(folder: Path) -> bool:
    """Whether this is the NAME_files folder in which a browser saves the frames and images of NAME.html."""
    stem = folder.name.removesuffix("_files")
    return stem != folder.name and any((folder.parent / f"{stem}{end}").exists() for end in (".html", ".htm"))


def _natural_sort_key(name: str) -> str:
    """A sort key that puts page-2 before page-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name) + "\0" + name


def _is_warc(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz"))


def _read(path: Path) -> bytes:
    chunks, size = [], 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while size <= MAX_SIZE and (chunk := file.read(2**18)):  # one read of the limit would allocate it all
                chunks.append(chunk)
                size += len(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(f"It cannot be read ({getattr(error, 'strerror', None) or error}).") from error
    return b"".join(chunks)
