"""Timing and reporting for the benchmarks."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path


def cpu_seconds(*contenders: Callable[[], object], rounds: int = 5) -> list[float]:
    """The median CPU time of each contender. Their runs are interleaved, so that noise affects all alike."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, taken in zip(contenders, times, strict=True):
            start = time.process_time()
            contender()
            taken.append(time.process_time() - start)
    return [statistics.median(taken) for taken in times]


def report(what: str, figure: float, *, at_least: float | None = None, at_most: float | None = None) -> None:
    """Print a figure beside its goal."""
    if at_least is not None:
        goal = f"goal: at least {at_least:g}, {'met' if figure >= at_least else 'MISSED'}"
    elif at_most is not None:
        goal = f"goal: at most {at_most:g}, {'met' if figure <= at_most else 'MISSED'}"
    else:
        goal = ""
    print(f"{what:<78} {figure:>9.3g}  {goal}".rstrip(), flush=True)


def corpus() -> Path:
    """The folder of saved real pages. They belong to their sites, so they are not part of the project."""
    if "CORPUS" not in os.environ:
        print("skipped: set CORPUS to a folder of labelled pages (see docs/performance.md)")
        sys.exit(0)
    return Path(os.environ["CORPUS"])
