"""The process in which one person's draft is worked on. Pickled calls come in, and their outcomes go out."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pagelog.errors import PagelogError
from pagelog.service.builder import commands
from pagelog.service.builder.bench.shelf import Shelf

IDLE_SECONDS = 20 * 60
GRACE_SECONDS = 5
MOST_MEMORY = 2 * 2**30
LARGEST_ANSWER = 128 * 2**20  # the server has to hold it, and has no limit of its own
# Every click makes many small objects beside a large, lasting tree, which the collector would walk again and again.
ALLOCATIONS_PER_COLLECTION = 200_000


def main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    shelf: Shelf | None = None
    for is_new, access, pages, function, arguments in _calls():
        _end_in(access.seconds + GRACE_SECONDS)  # in case the server is killed first
        if shelf is None or is_new:
            if shelf:
                shelf.close()
            shelf = Shelf(access)
        shelf.saved |= pages
        outcome: Any
        try:
            outcome = getattr(commands, function)(shelf, *arguments)
        except PagelogError as error:
            outcome = error
        if len(answer := pickle.dumps((outcome, shelf.fresh))) > LARGEST_ANSWER:
            answer = pickle.dumps((PagelogError("That gives more than the builder can show."), shelf.fresh))
        answers.write(answer)
        answers.flush()
        shelf.fresh.clear()
        _end_in(IDLE_SECONDS)
    if shelf:
        shelf.close()


def _calls() -> Iterator[Any]:
    with suppress(EOFError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def _end_in(seconds: float) -> None:
    if os.name == "posix":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))


if __name__ == "__main__":
    _limit_memory()
    main()
