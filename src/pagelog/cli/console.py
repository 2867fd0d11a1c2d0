"""Printing text, records and rows for the commands of the service."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from pagelog.export import Output
from pagelog.export.terminal import printable
from pagelog.records.schema import Record, Schema

if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path


def say(text: object = "", err: bool = False) -> None:
    """Print text without its control characters, since much of it comes from pages."""
    for line in str(text).split("\n"):
        click.echo(printable(line), err=err)


def show_records(records: Iterable[Record], schema: Schema, format: str | None, path: Path | None = None) -> None:
    with Output(schema, format, path) as output:
        for record in records:
            output.write(record)
        output.finish()


def show_rows(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def local_time(moment: datetime | None, zone: str) -> str:
    from zoneinfo import ZoneInfo

    return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" if moment else "never"
