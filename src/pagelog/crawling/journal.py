"""Keeps the pages that a crawl has read, so that a later one can go on from there.

A run gives the same records for the same pages. So a resumed crawl begins anew, and is answered from the journal as far
as that goes. No state of a run is stored, and no kill can leave one half written.
"""

import json
import os
import sqlite3
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from hashlib import blake2b
from pathlib import Path
from urllib.parse import quote_plus

import brotli  # type: ignore[import-untyped]

from pagelog.errors import PagelogError
from pagelog.fetch import Response, Settings
from pagelog.fetch.errors import without_userinfo
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Problem, Request

_KEPT_HEADERS = ("content-type", "link")  # all that a page is made from; never a cookie
_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS pages (request BLOB, asked BLOB, reached BLOB, head TEXT, body BLOB);
CREATE TABLE IF NOT EXISTS faults (url BLOB PRIMARY KEY) WITHOUT ROWID;
"""
# Only a resumed crawl looks pages up, so only that pays for an index.
_PREPARE_REPLAY = """
DELETE FROM pages WHERE asked IN faults OR reached IN faults;
DELETE FROM faults;
CREATE INDEX IF NOT EXISTS by_request ON pages (request);
"""


class JournalInUse(PagelogError):
    """A live run has the journal open."""


class Journal:
    """A private SQLite file, which is locked while it is open. A full disk ends the journal, and not the crawl."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.failure = ""  # why pages are no longer kept
        self._passwords: list[bytes] = []
        with suppress(FileExistsError):  # to open and close a file would release this process's lock on it
            path.touch(0o600, exist_ok=False)
        self._database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            self._database.executescript(_SET_UP)
        except sqlite3.Error as error:
            self._database.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise JournalInUse("The same crawl is still running.") from None
            raise
        self._replays = False

    def resume(self) -> None:
        """Answer from the pages that are kept, but for those that had a problem."""
        self._database.executescript(_PREPARE_REPLAY)
        self._replays = True
        os.utime(self.path)

    def withhold_passwords(self, settings: Settings) -> None:
        """Keep no page that shows one of these settings' passwords."""
        logins = [settings.auth, *(site.login for site in settings.origins)]
        logins += [account.secret[-1] for account in settings.accounts]
        passwords = {login[1] for login in logins if login and login[1]}
        passwords |= {quote_plus(password, errors="replace") for password in passwords}
        self._passwords = [password.encode(errors="replace") for password in passwords]

    async def get_or_fetch(self, request: Request, fetch: Callable[[], Awaitable[Response]]) -> Response:
        key = digest([repr(getattr(request, field.name)) for field in fields(request) if field.compare])
        if self._replays and (kept := self._load(key)):
            return kept
        response = await fetch()
        self._save(key, request, response)
        return response

    def note(self, problem: Problem) -> None:
        """Have a page fetched again if it came, but was not what it should be, such as an error page."""
        if problem.url and problem.kind in ("page", "doubt", "empty"):
            self._write("INSERT OR IGNORE INTO faults VALUES (?)", _address_digest(problem.url))

    @property
    def is_empty(self) -> bool:
        with suppress(sqlite3.Error):
            return not self._database.execute("SELECT 1 FROM pages LIMIT 1").fetchone()
        return True

    def close(self) -> None:
        self._database.close()

    def _load(self, key: bytes) -> Response | None:
        with suppress(sqlite3.Error, brotli.error, ValueError):  # a power cut may damage the file
            for head, body in self._database.execute("SELECT head, body FROM pages WHERE request = ?", [key]):
                url, status, headers, doubt = json.loads(head)
                return Response(url, status, headers, brotli.decompress(body), doubt)
        return None

    def _save(self, key: bytes, request: Request, response: Response) -> None:
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        head = json.dumps([without_userinfo(response.url), response.status, headers, response.doubt])
        if not any(password in response.body or password in head.encode() for password in self._passwords):
            addresses = map(_address_digest, (request.url, response.url))
            body = brotli.compress(response.body, quality=1)
            self._write("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", key, *addresses, head, body)

    def _write(self, statement: str, *values: object) -> None:
        try:
            if not self.failure:
                self._database.execute(statement, values)
        except sqlite3.Error as error:
            self.failure = str(error)


def remove_journal(path: Path) -> None:
    """Remove a journal, also a damaged one. Raises JournalInUse for that of a live run."""
    with suppress(sqlite3.Error):
        Journal(path).close()
    for file in (path.with_name(f"{path.name}-wal"), path):
        file.unlink(missing_ok=True)


def digest(texts: Iterable[str]) -> bytes:
    hashed = blake2b(digest_size=12)
    for text in texts:
        hashed.update(text.encode(errors="surrogatepass") + b"\0")
    return hashed.digest()


def _address_digest(url: str) -> bytes:
    return digest([without_userinfo(without_fragment(url))])
