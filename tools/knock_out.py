"""Find the constants and heuristics in learning/ that move neither a test nor a score.

    python tools/knock_out.py SCORER [PART ...]

SCORER is the corpus's scoring script, and a PART is the start of a module's name, such as `repair.field`. A knock-out
sets one number to 0 or to its other extreme, or makes one private predicate or generator give nothing. They are added
one at a time, and one that makes a test or a corpus case worse is taken back. Bisection on that case finds it, so the
corpus is read only a few times. Those that remain have no effect, even all together. It needs `fork`.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import pkgutil
import re
import runpy
import signal
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

import pagelog
from pagelog import learning

ROWS = ("shops", "sales", "discover", "learn", "repair")
SLOW_TESTS = "(hash_seed or still_give_a_wrapper)"
JOBS = os.cpu_count() or 1
SPEED_LIMIT = re.compile(r"_(READ|TRIED|KEPT|USED|SHOWN|LISTED)$")  # the benchmarks show the worth of these
NOISE = 0.015  # in one case's figure
SECONDS = 20

Figures = dict[str, float]
CASES: dict[str, Callable[[], Figures]] = {}  # the tests, and then the corpus's cases


@dataclass(frozen=True)
class KnockOut:
    module: str
    name: str
    value: float | None  # None for a function
    key: object = None  # in a dictionary of constants

    def __str__(self) -> str:
        place = f"{self.module}.{self.name}" + ("" if self.key is None else f"[{self.key}]")
        return f"{place} {'gives nothing' if self.value is None else f'= {self.value:g}'}"

    def apply(self) -> None:
        target = find(modules()[self.module], self.name)
        if self.value is None:
            is_test = target.__annotations__["return"] in ("bool", bool)
            target.__code__ = (_false if is_test else _nothing).__code__
        elif self.key is not None:
            target[self.key] = self.value
        else:
            for module in modules().values():
                if getattr(module, self.name, None) is target:
                    setattr(module, self.name, self.value)


def clear_caches() -> None:
    for module in modules().values():
        for cached in (each for each in vars(module).values() if hasattr(each, "cache_clear")):
            cached.cache_clear()


def _false(*_: object, **__: object) -> bool:
    return False


def _nothing(*_: object, **__: object) -> Iterator[object]:
    return iter(())


@cache
def modules() -> dict[str, ModuleType]:
    names = (found.name for found in pkgutil.walk_packages(learning.__path__, "pagelog.learning."))
    return {name.removeprefix("pagelog.learning."): importlib.import_module(name) for name in names}


def find(module: ModuleType, name: str) -> Any:
    owner, _, member = name.rpartition(".")
    return getattr(getattr(module, owner) if owner else module, member)


def knock_outs(name: str, module: ModuleType) -> Iterator[KnockOut]:
    source = Path(module.__file__ or "").read_text("utf-8")
    for constant in re.findall(r"^([A-Z][A-Z_]*) = ", source, re.MULTILINE):
        value = getattr(module, constant)
        if isinstance(value, dict):
            yield from (KnockOut(name, constant, 0, key) for key in value if type(value[key]) is float and value[key])
        elif type(value) in (int, float) and not SPEED_LIMIT.search(constant):
            yield KnockOut(name, constant, 0)
            if not constant.endswith(("COST", "WEIGHT", "BONUS")):  # a threshold; while this stands, it overrides 0
                yield KnockOut(name, constant, 1 if 0 < value < 1 else 10**6 * (1 if value > 0 else -1))
    owners = {"": module} | {f"{key}.": each for key, each in vars(module).items() if isinstance(each, type)}
    for prefix, owner in owners.items():
        for key, function in vars(owner).items():
            if (
                re.match("_[a-z]", key)
                and isinstance(function, FunctionType)
                and function.__module__ == module.__name__
            ):
                returns = str(function.__annotations__.get("return"))
                if not function.__closure__ and re.search(r"^bool|'bool'|^[\w.]*Iterator", returns):
                    yield KnockOut(name, prefix + key, None)


def in_child(work: Callable[[], object], knocked_out: Sequence[KnockOut]) -> Any:
    """The result of some work in a process of its own, or None if it fails or takes too long."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(SECONDS)
            for knock_out in knocked_out:
                knock_out.apply()
            clear_caches()
            os.write(writing, json.dumps(work()).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as pipe:
        result = pipe.read()
    os.waitpid(child, 0)
    return json.loads(result or "null")


def figures_of_test(item: pytest.Item) -> Figures:
    return {"passes": not any(report.failed for report in runtestprotocol(item, log=False))}


def is_worse(old: Figures, new: Figures | None) -> bool:
    signs = {name: -1 if name.startswith(("wrong", "false")) else name != "stopped" for name in old}
    return new is None or any(sign * (old[name] - new.get(name, old[name])) > NOISE for name, sign in signs.items())


def baseline(case: str) -> Figures:
    return in_child(CASES[case], ()) or {}


def culprits(case: str, old: Figures, knocked_out: list[KnockOut]) -> list[KnockOut]:
    """The knock-outs to take back for a case to be no worse. Each is the first that breaks it, after those before."""
    found, harmless = [], 0
    while is_worse(old, in_child(CASES[case], knocked_out)):
        counts = range(len(knocked_out))
        harmless = bisect_left(
            counts, True, harmless, key=lambda n: is_worse(old, in_child(CASES[case], knocked_out[: n + 1]))
        )
        if harmless == len(knocked_out):  # the case failed by chance
            break
        found.append(knocked_out.pop(harmless))
    return found


def without_effect(knocked_out: list[KnockOut], baselines: Mapping[str, Figures], pool: Executor) -> list[KnockOut]:
    """Take back each knock-out that some case needs, and print that case."""
    running: dict[Future[list[KnockOut]], str] = {}
    waiting = list(baselines)
    while waiting or running:
        while waiting and len(running) < JOBS:
            case = waiting.pop(0)
            running[pool.submit(culprits, case, baselines[case], list(knocked_out))] = case
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            case = running.pop(future)
            for culprit in (each for each in future.result() if each in knocked_out):
                knocked_out.remove(culprit)
                print(f"{culprit}: {case}", flush=True)
    return knocked_out


class Search:
    """A pytest plugin, since only a session can run a collected test many times."""

    def __init__(self, scorer: Path, parts: tuple[str, ...]) -> None:
        self.scorer = runpy.run_path(str(scorer))
        names = (name for name in modules() if name.startswith(parts) and not name.endswith(("weights", "sampling")))
        self.knock_outs = [knock_out for name in names for knock_out in knock_outs(name, modules()[name])]

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        CASES.update({item.nodeid: partial(figures_of_test, item) for item in session.items})
        for row, score, folders in self.scorer["trials"](self.scorer["Scorer"](pagelog), self.scorer["unpacked"]()):
            CASES.update({f"{row} {folder.name}": partial(score, folder) for folder in folders if row.startswith(ROWS)})
        with ProcessPoolExecutor(JOBS, get_context("fork")) as pool:
            baselines = dict(zip(CASES, pool.map(baseline, CASES), strict=True))
            # Taking one back can change what the others do, so the cases are gone through twice.
            for knock_out in without_effect(without_effect(self.knock_outs, baselines, pool), baselines, pool):
                print(f"{knock_out}: no effect")
        return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scorer", type=Path)
    parser.add_argument("parts", nargs="*", default=[""])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    pytest.main(
        ["-qs", "--tb=no", "-k", f"not {SLOW_TESTS}", "tests/learning", "tests/roles"],
        [Search(args.scorer, tuple(args.parts))],
    )
