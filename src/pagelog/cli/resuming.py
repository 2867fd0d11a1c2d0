"""`pagelog extract --resume`: where the journal of a run is, and when it is kept."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs

from pagelog.crawling.journal import Journal, JournalInUse, digest, remove_journal
from pagelog.errors import PagelogError, UsageError

KEPT_DAYS = 30
_PARTS = ("wrapper", "sources or parameters", "rendering flags")


def journal_folder() -> Path:
    return Path(os.environ.get("PAGELOG_HOME") or platformdirs.user_data_dir("pagelog")).expanduser() / "resume"


class Resumption:
    """The journal of one run. Its file's name has a hash of the destination, and of each of the crawl's `identity`.

    A destination that `is_shared` may be filled from several sources, as a table is.
    """

    def __init__(
        self, destination: Iterable[str], identity: Iterable[Iterable[str]], is_shared: bool, say: Callable[[str], None]
    ) -> None:
        self._hashes = [digest(part).hex() for part in (destination, *identity)]
        self._path = journal_folder() / f"{'-'.join(self._hashes)}.journal"
        self._is_shared, self._say = is_shared, say
        self._journal: Journal | None = None
        self._is_done = False

    def open(self, resume: bool) -> Journal | None:
        """Begin a journal, or with `resume` go on with the earlier one. A plain run can do without."""
        try:
            self._path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            if not resume:
                remove_journal(self._path)
            elif not self._path.exists():
                self._refuse_other_crawl()
                self._say("There is nothing to resume, so the crawl starts from the beginning.")
            self._journal = Journal(self._path)
            self._remove_old()
            if resume:
                self._journal.resume()
        except JournalInUse:
            if resume:
                raise
        except (OSError, sqlite3.Error) as error:
            if resume:
                reason = getattr(error, "strerror", None) or error
                raise PagelogError(f"Cannot resume from {self._path}: {reason}. Leave out --resume.") from None
        return self._journal

    def finish(self) -> None:
        """Take note that no page is left to fetch."""
        self._is_done = True

    def close(self) -> None:
        """Keep the journal if it can spare a later run some pages, and say so."""
        if not (journal := self._journal):
            return
        is_useful = not self._is_done and not journal.is_empty
        journal.close()
        if is_useful:
            lacking = f" Later pages could not be kept: {journal.failure}." if journal.failure else ""
            self._say(f"To fetch only the pages that are missing, run it again with --resume.{lacking}")
        else:
            _remove([self._path, *(self._outdated() if self._is_done else ())])

    def _outdated(self) -> list[Path]:
        return [path for path, hashes in self._others() if not self._is_shared or hashes[2] == self._hashes[2]]

    def _others(self) -> list[tuple[Path, list[str]]]:
        """The journals of this destination, each with its hashes."""
        return [(path, path.stem.split("-")) for path in self._path.parent.glob(f"{self._hashes[0]}-*.journal")]

    def _refuse_other_crawl(self) -> None:
        differences = [
            [name for name, ours, theirs in zip(_PARTS, self._hashes[1:], hashes[1:], strict=False) if ours != theirs]
            for _, hashes in self._others()
        ]
        if differences:
            fewest: list[str] = min(differences, key=len)
            raise UsageError(
                f"The unfinished run differs in its {' and its '.join(fewest)}. "
                "Give the same as then, or leave out --resume to start anew."
            )

    def _remove_old(self) -> None:
        oldest = time.time() - KEPT_DAYS * 86_400
        for path in self._path.parent.glob("*.journal"):
            with suppress(OSError):
                _remove([path] if path.stat().st_mtime < oldest else [])


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(JournalInUse, OSError):
            remove_journal(path)
