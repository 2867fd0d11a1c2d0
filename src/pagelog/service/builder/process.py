"""The server's end of a bench. Unlike a thread, a process can be stopped whatever a page or a wrapper does."""

from __future__ import annotations

import atexit
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pagelog.errors import PagelogError
from pagelog.service.builder.bench.shelf import Access, Saved

MOST_PROCESSES = 6  # the person who has rested longest loses theirs, and waits a moment for a new one

_processes: dict[int, Process] = {}
_lock = threading.Lock()


class Process:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", f"{__package__}.bench.child"]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._draft = ""
        self._pages: set[str] = set()
        self._is_late = False
        self.used_at = time.monotonic()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def pages_of(self, draft: str) -> set[str]:
        """The pages that need not be sent again."""
        return self._pages if draft == self._draft else set()

    def call(
        self, draft: str, access: Access, pages: Mapping[str, Saved], function: str, *arguments: Any
    ) -> tuple[Any, dict[str, Saved]]:
        """What a function of `commands` gives or refuses with, and the pages that it has fetched."""
        assert self._child.stdin and self._child.stdout
        timer = threading.Timer(access.seconds, self._time_out)
        timer.start()
        self.used_at = float("inf")
        try:
            pickle.dump((draft != self._draft, access, pages, function, arguments), self._child.stdin)
            self._child.stdin.flush()
            outcome, fresh = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            if self._is_late:
                raise PagelogError(f"That took more than {access.seconds:g} seconds, and was stopped.") from None
            raise PagelogError("Pagelog itself failed at that. The server's log says why.") from None
        finally:
            timer.cancel()
            self.used_at = time.monotonic()
        self._pages, self._draft = {*self.pages_of(draft), *pages, *fresh}, draft
        return outcome, fresh

    def _time_out(self) -> None:
        self._is_late = True
        self._child.kill()

    def stop(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child:
            pass


def process_of(person: int) -> Process:
    """The caller sees to it that a person has one call at a time."""
    with _lock:
        for owner in [owner for owner, process in _processes.items() if not process.is_alive]:
            _processes.pop(owner).stop()
        if person not in _processes:
            if len(_processes) >= MOST_PROCESSES:
                _processes.pop(min(_processes, key=lambda owner: _processes[owner].used_at)).stop()
            _processes[person] = Process()
        _processes[person].used_at = float("inf")
        return _processes[person]


@atexit.register
def stop_all() -> None:
    while _processes:
        _processes.popitem()[1].stop()
