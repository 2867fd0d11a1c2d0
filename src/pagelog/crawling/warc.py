"""Reads the pages in a WARC web archive."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from pagelog.crawling.saved_pages import UnparsedPage
from pagelog.errors import PageError
from pagelog.fetch.http import charset_of, media_type_of
from pagelog.page.page import MAX_SIZE

_PAGE_TYPE = re.compile(r"text/(html|xml)|application/(.+\+)?(xml|json)|")
_ABSENT = ("404", "410")  # every archive has some, such as robots.txt and icons


def warc_pages(path: Path) -> Iterator[UnparsedPage]:
    """Yield each archived page under its own URL. Damage ends the archive, and is yielded as a failed page."""
    try:
        # gzip, unlike warcio, also reads an archive that was compressed as a whole.
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for record in WARCIterator(_StrictStream(file)):
                if record.rec_type in ("response", "resource") and (saved := _page(record)):
                    yield saved
    except (ArchiveLoadFailed, OSError, zlib.error, AttributeError) as error:
        reason = "a record has no URL" if isinstance(error, AttributeError) else " ".join(str(error).split())[:80]
        yield UnparsedPage(str(path), PageError(f"The archive is damaged, or is not a WARC file ({reason})."))


class _StrictStream:
    """Raises for a truncated file. warcio treats any end of input, even an EOFError, as the archive's proper end."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._tail = b""
        self.tell = file.tell

    def read(self, size: int = -1) -> bytes:
        try:
            data: bytes = self._file.read1(size)
        except EOFError as error:
            raise OSError("it is cut short") from error
        self._tail = (self._tail + data[-4:])[-4:]
        if not data and not self._tail.endswith((b"\r\n\r\n", b"\n\n")):
            raise OSError("it is cut short")
        return data


def _page(record: Any) -> UnparsedPage | None:
    url, http = record.rec_headers.get_header("WARC-Target-URI", ""), record.http_headers
    content_type = (http.get_header("Content-Type") if http else record.content_type) or ""
    status = http.get_statuscode() if http else "200"
    if not _PAGE_TYPE.fullmatch(media_type_of(content_type)) or status in _ABSENT or status.startswith(("1", "3")):
        return None
    if not status.startswith("2"):
        return UnparsedPage(url, PageError(f"It was archived with HTTP {status}."))
    body = record.content_stream().read(MAX_SIZE + 1)
    if record.rec_headers.get_header("WARC-Truncated") or _is_cut_short(record.raw_stream):
        return UnparsedPage(url, PageError("It is cut short in the archive."))
    return UnparsedPage(url, body, url, charset_of(content_type))


def _is_cut_short(stream: Any) -> bool:
    while stream.read(2**16):
        pass
    return bool(getattr(stream, "limit", 0))
