"""`watch export`, `watch apply` and `watch import`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from pagelog.cli.console import say
from pagelog.cli.output import status_of
from pagelog.cli.service import open_service

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from pagelog.service.watch_files.steps import Step

_DONE = {"add": "Added", "change": "Changed", "keep": "Unchanged", "skip": "Skipped", "fail": "Failed"}
_PLANNED = _DONE | {"add": "Would add", "change": "Would change", "skip": "Would skip", "fail": "Would fail"}

_dry_run = click.option("--dry-run", is_flag=True, help="Say what would be done. Nothing is fetched or changed.")


@click.command("export")
def export_watches() -> None:
    """Write the watches as YAML, with references to environment variables in the place of their secrets."""
    owner = open_service()
    from pagelog.service.models import Watch
    from pagelog.service.watch_files.export import export

    watches = Watch.objects.filter(owner=owner).select_related("source")
    click.echo(export(sorted(watches, key=lambda watch: watch.name.casefold())).encode(), nl=False)


@click.command("apply")
@click.argument("file", type=click.File("rb"))
@_dry_run
def apply_file(file: BinaryIO, dry_run: bool) -> None:
    """Add and change watches to match a YAML file. Watches that the file lacks stay as they are."""
    owner = open_service()
    from pagelog.service.watch_files.applying import plan_apply

    steps = plan_apply(file.read(), _name_of(file), owner, os.environ)
    _carry_out(steps, owner, dry_run, "" if steps else "The file has no watches.")


@click.command("import")
@click.argument("file", type=click.File("rb"))
@_dry_run
def import_file(file: BinaryIO, dry_run: bool) -> None:
    """Add the watches of urlwatch's urls.yaml, or of changedetection.io's backup or list of URLs."""
    owner = open_service()
    from pagelog.service.watch_files.importing import plan_import

    steps, note = plan_import(file.read(), Path(_name_of(file)), owner)
    _carry_out(steps, owner, dry_run, note if any(step.action == "add" for step in steps) else "")


def _name_of(file: BinaryIO) -> str:
    return getattr(file, "name", "<stdin>")


def _carry_out(steps: Sequence[Step], owner: User, dry_run: bool, note: str) -> None:
    from pagelog.service.watch_files.steps import carry_out

    for step in steps:
        if not dry_run:
            carry_out(step, owner)
        failed = step.action == "fail"
        verb = (_PLANNED if dry_run else _DONE)[step.action]
        say(f"{verb} {step.name}: {step.reason}" if step.reason else f"{verb} {step.name}.", err=failed)
        for line in step.notes:
            say(f"  {line}", err=failed)
    if note:
        say(note)
    failures = sum(step.action == "fail" for step in steps)
    if status := status_of(sum(step.action not in ("fail", "skip") for step in steps), failures):
        raise click.exceptions.Exit(status)
