"""Writing records and problems, and choosing the exit status."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from pagelog.cli.progress import ProgressReporter
from pagelog.export import FORMATS, Output
from pagelog.records.schema import Schema
from pagelog.records.wrapper import Found, Problem

FAILED = 1
PARTIAL = 3


def output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add -f and -o to a command, which gets them as `format` and `output`."""
    click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
        callback=lambda context, option, path: None if path == Path("-") else path,
        help="Write to this file. Its suffix picks the format.",
    )(command)
    return click.option(
        "-f",
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="[default: table on a terminal, jsonl in a pipe]",
    )(command)


def status_of(records: int, problems: int) -> int:
    if not problems:
        return 0
    return PARTIAL if records else FAILED


def finish(output: Output, status: int, progress: ProgressReporter) -> None:
    """Complete the output, unless the run failed. Only a complete run replaces a file."""
    if status != FAILED:
        path = output.finish(partial=status == PARTIAL)
        if path and status == PARTIAL:
            progress.say(f"The run was incomplete, so its records are in {path}.")


def write_records(
    found: Iterable[Found],
    schema: Schema,
    format: str | None,
    output: Path | None,
    problems: Iterable[Problem] = (),
    raw: bool = False,
) -> None:
    """Write records. If there are problems, print them and exit."""
    progress, records = ProgressReporter(), 0
    with Output(schema, format, output, raw) as writer:
        for each in found:
            writer.write(each.record)
            records += 1
        for problem in problems:
            progress.problem(problem)
        progress.finish()
        status = status_of(records, progress.problems)
        finish(writer, status, progress)
    if status:
        raise click.exceptions.Exit(status)


def report(problems: Iterable[Problem], results: int) -> None:
    """End a command that has printed its own result: if there are problems, print them and exit."""
    progress = ProgressReporter()
    for problem in problems:
        progress.problem(problem)
    progress.finish()
    if status := status_of(results, progress.problems):
        raise click.exceptions.Exit(status)
