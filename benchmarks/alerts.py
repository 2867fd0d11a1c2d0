"""Alerts beside the truth, on simulated shops that change and misbehave: none may be missed, false or doubled."""

import argparse
import itertools
import multiprocessing
import os
import queue
import sys
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))  # so that it also runs as a script

from benchmarks.scratch import scratch_service
from tests.simulation.disturbances import DISTURBANCES

KINDS = ("missed", "false", "doubled", "stored", "error")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000, help="run episodes until so many true events")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument(
        "--only", nargs="*", choices=DISTURBANCES, default=list(DISTURBANCES), metavar="NAME",
        help=f"only these disturbances, or with no name none: {', '.join(DISTURBANCES)}",
    )  # fmt: skip
    parser.add_argument("--seed", type=int, help="run this episode alone, with a trace; give the same --only")
    parser.add_argument("--runs", type=int, default=36, help="in an episode, before its calm ones")
    parser.add_argument("--show", type=int, metavar="N", help="print at most N faults of each run")
    return parser.parse_args()


def work(arguments: argparse.Namespace, seeds: Any, results: Any) -> None:
    """Play the seeds that are handed over, on a database of this process's own."""
    with scratch_service():
        from tests.simulation.episode import run_episode

        for seed in iter(seeds.get, None):
            results.put((seed, run_episode(seed, arguments.only, arguments.runs)))


def play(arguments: argparse.Namespace) -> list[Any]:
    """The results of the first seeds that have enough events between them, however many processes play."""
    context = multiprocessing.get_context("spawn")
    seeds, finished, upcoming = context.Queue(), context.Queue(), itertools.count(arguments.first_seed)
    shared = (arguments, seeds, finished)
    workers = [context.Process(target=work, args=shared, daemon=True) for _ in range(arguments.processes)]
    for worker in workers:
        worker.start()
        seeds.put(next(upcoming))
    by_seed, running = {}, len(workers)
    while running:
        try:
            seed, result = finished.get(timeout=5)
        except queue.Empty:
            if any(worker.exitcode for worker in workers):
                sys.exit("A process died.")
            continue
        by_seed[seed] = result
        print(f"seed {seed}: {result.events} events, {len(result.faults)} faults", file=sys.stderr)
        enough = sum(result.events or 1 for result in by_seed.values()) >= arguments.events
        seeds.put(None if enough else next(upcoming))
        running -= enough
    for worker in workers:
        worker.join()
    results: list[Any] = []
    for seed in sorted(by_seed):
        if sum(result.events for result in results) < arguments.events:
            results.append(by_seed[seed])
    return results


def print_faults(faults: list[Any], most: int | None) -> None:
    for _, of_run in itertools.groupby(faults, lambda fault: (fault.seed, fault.run)):
        for fault in itertools.islice(of_run, most):
            print(fault)


def print_table(results: list[Any], faults: list[Any]) -> None:
    """A fault counts under each disturbance that may have caused it, and once under `all`."""
    runs = sum((result.runs for result in results), Counter())
    counts = Counter((cause, fault.kind) for fault in faults for cause in (*fault.causes, "all"))
    print(f"\n{'disturbance':<16}{'runs':>8}" + "".join(f"{kind:>8}" for kind in KINDS))
    for name in [*sorted(runs), "all"]:
        print(f"{name:<16}{runs.get(name, ''):>8}" + "".join(f"{counts[name, kind]:>8}" for kind in KINDS))
    events, alerts = sum(result.events for result in results), sum(result.alerts for result in results)
    clean = sum(not result.faults for result in results)
    print(f"\n{events} true events and {alerts} alerts in {len(results)} episodes, {clean} of them without a fault")
    for title, name in (("Notices", "notices"), ("The owners' acts", "acts")):
        total = sum((getattr(result, name) for result in results), Counter())
        print(f"{title}: {', '.join(f'{what} {count}' for what, count in sorted(total.items())) or 'none'}")


def main() -> int:
    arguments = parse_arguments()
    if arguments.seed is None:
        results = play(arguments)
    else:
        with scratch_service():
            from tests.simulation.episode import run_episode

            results = [run_episode(arguments.seed, arguments.only, arguments.runs, trace=print)]
    faults = [fault for result in results for fault in result.faults]
    if arguments.seed is None:
        print_faults(faults, arguments.show)
    print_table(results, faults)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
