"""Ending a command that has printed its own result."""

from collections.abc import Iterable

import click

from pagelog.cli.output import status_of
from pagelog.cli.progress import Progress
from pagelog.records.wrapper import Problem


def report(problems: Iterable[Problem], results: int) -> None:
    """If there are problems, say them and exit."""
    progress = Progress()
    for problem in problems:
        progress.problem(problem)
    progress.finish()
    if status := status_of(results, progress.problems):
        raise click.exceptions.Exit(status)
