"""Keeps the pages that a crawl has read, so that a later one can go on from there.

A run gives the same records for the same pages. So a resumed crawl begins anew, and is answered from the journal as far
as that goes. No state of a run is stored, and no kill can leave one half written.

The file is only appended to, since a write to a database would cost a fast crawl a sixth of its time.
"""

import json
import os
import sqlite3
import struct
import sys
import threading
import zlib
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import fields
from functools import partial
from hashlib import blake2b
from pathlib import Path
from urllib.parse import quote_plus

import brotli  # type: ignore[import-untyped]

from pagelog.errors import PagelogError
from pagelog.fetch import Response, Settings
from pagelog.fetch.errors import without_userinfo
from pagelog.page.page import PAGING_HEADERS
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Problem, Request

if sys.platform != "win32":
    import fcntl

_KEPT_HEADERS = ("content-type", *PAGING_HEADERS)  # all that a page is made from; never a cookie
_FRAME = struct.Struct("<II")  # before each entry: its size and its checksum
_DIGEST = 12
_KEYS = struct.Struct(f"{_DIGEST}s" * 3)  # an entry's digests: of the request, its URL and the URL that it led to
_FAULT = bytes(_DIGEST)  # in place of a request: the earlier pages of this URL do not count
_INDEX = """
CREATE TABLE pages (request BLOB PRIMARY KEY, asked BLOB, reached BLOB, start INTEGER, size INTEGER) WITHOUT ROWID;
CREATE INDEX by_asked ON pages (asked);
CREATE INDEX by_reached ON pages (reached);
"""


class JournalInUse(PagelogError):
    """A live run has the journal open."""


class Journal:
    """A private file, which is locked while it is open. A full disk ends the journal, and not the crawl."""

    def __init__(self, path: Path) -> None:
        self.failure = ""  # why pages are no longer kept
        self.is_empty = True
        self._passwords: list[bytes] = []
        self._lock = threading.Lock()  # pages and problems come on different threads
        self._index: sqlite3.Connection | None = None
        self._file = open(path, "a+b", buffering=0, opener=partial(os.open, mode=0o600))  # noqa: SIM115
        try:
            if sys.platform != "win32":
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise JournalInUse("The same crawl is still running.") from None
        except OSError:
            pass  # some file systems have no locks

    def resume(self) -> None:
        """Answer from the pages that are kept, but for those that had a problem."""
        self._index = index = sqlite3.connect("", check_same_thread=False)
        index.executescript(_INDEX)
        for start, entry in self._entries():
            request, asked, reached = _KEYS.unpack_from(entry)
            if request == _FAULT:
                index.execute("DELETE FROM pages WHERE asked = ? OR reached = ?", [asked, reached])
            else:
                index.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", [request, asked, reached, start, len(entry)])
                self.is_empty = False

    def _entries(self) -> Iterator[tuple[int, bytes]]:
        """Each entry, with its place. The file is cut off before the first that a kill or a power cut has damaged."""
        length, end = self._file.seek(0, os.SEEK_END), self._file.seek(0)
        while len(frame := self._file.read(_FRAME.size)) == _FRAME.size:
            size, checksum = _FRAME.unpack(frame)
            if not _KEYS.size <= size <= length - end or zlib.crc32(entry := self._file.read(size)) != checksum:
                break
            yield end + _FRAME.size, entry
            end += _FRAME.size + size
        self._file.truncate(end)

    def withhold_passwords(self, settings: Settings) -> None:
        """Keep no page that shows one of these settings' passwords."""
        logins = [settings.auth, *(site.login for site in settings.origins)]
        logins += [account.secret[-1] for account in settings.accounts]
        passwords = {login[1] for login in logins if login and login[1]}
        passwords |= {quote_plus(password, errors="replace") for password in passwords}
        self._passwords = [password.encode(errors="replace") for password in passwords]

    async def get_or_fetch(self, request: Request, fetch: Callable[[], Awaitable[Response]]) -> Response:
        key = digest([repr(getattr(request, field.name)) for field in fields(request) if field.compare])
        if kept := self._load(key, request):
            return kept
        response = await fetch()
        self._save(key, request, response)
        return response

    def note(self, problem: Problem) -> None:
        """Have a page fetched again if it came, but was not what it should be, such as an error page."""
        if problem.url and problem.kind in ("page", "doubt", "empty"):
            self._append(_FAULT + 2 * _address_digest(problem.url))

    def close(self) -> None:
        self._file.close()
        if self._index:
            self._index.close()

    def _load(self, key: bytes, request: Request) -> Response | None:
        place = self._index and self._index.execute("SELECT start, size FROM pages WHERE request = ?", [key]).fetchone()
        if not place:
            return None
        with self._lock:
            self._file.seek(place[0])
            head, _, body = self._file.read(place[1])[_KEYS.size :].partition(b"\n")
        url, status, headers, doubt = json.loads(head)
        for mark, part in _address_parts(request):
            url = url.replace(mark, part)
        return Response(url, status, headers, brotli.decompress(body), doubt)

    def _save(self, key: bytes, request: Request, response: Response) -> None:
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        url = without_userinfo(response.url)
        for mark, part in _address_parts(request):
            url = url.replace(part, mark)
        head = json.dumps([url, response.status, headers, response.doubt]).encode()
        if not any(password in response.body or password in head for password in self._passwords):
            asked = _address_digest(request.url)
            reached = asked if response.url == request.url else _address_digest(response.url)
            self._append(b"".join([key, asked, reached, head, b"\n", brotli.compress(response.body, quality=0)]))
            self.is_empty = False

    def _append(self, entry: bytes) -> None:
        data = _FRAME.pack(len(entry), zlib.crc32(entry)) + entry
        try:
            with self._lock:
                while data and not self.failure:
                    data = data[self._file.write(data) :]
        except OSError as error:
            self.failure = error.strerror or str(error)


def remove_journal(path: Path) -> None:
    """Remove a journal, if there is one. Raises JournalInUse for that of a live run."""
    if path.exists():
        Journal(path).close()
        path.unlink(missing_ok=True)


def digest(texts: Iterable[str]) -> bytes:
    hashed = blake2b(digest_size=_DIGEST)
    for text in texts:
        hashed.update(text.encode(errors="surrogatepass") + b"\0")
    return hashed.digest()


def _address_parts(request: Request) -> list[tuple[str, str]]:
    """The marks that are stored in place of a request's URL and its query, either of which may hold a token."""
    url = without_userinfo(without_fragment(request.url))
    return [(mark, part) for mark, part in (("\0", url), ("\1", url.partition("?")[2])) if part]


def _address_digest(url: str) -> bytes:
    return digest([without_userinfo(without_fragment(url))])
