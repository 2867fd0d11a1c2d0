"""What a file asks for one watch, and carrying that out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from tzlocal import get_localzone_name

from pagelog.errors import PagelogError
from pagelog.service.models import Watch
from pagelog.service.watch_files.redaction import Redactor
from pagelog.service.watches import editing
from pagelog.service.watches.previews import Preview

if TYPE_CHECKING:
    from django.contrib.auth.models import User

SHOWN_PROBLEMS = 3


@dataclass(slots=True)
class Step:
    name: str
    action: Literal["add", "change", "keep", "skip", "fail"]
    settings: dict[str, Any] = field(default_factory=dict, repr=False)  # for `editing`, and `paused`
    watch: Watch | None = None
    reason: str = ""  # what changes, or why it is skipped or failed
    notes: list[str] = field(default_factory=list)
    check: Callable[[Preview], object] | None = None  # raises if a new watch's first pages are not what is meant


def carry_out(step: Step, owner: User) -> None:
    """Add or change the watch. A failure is put in the step, so that the next can go on."""
    settings = dict(step.settings)
    paused = settings.pop("paused", None)
    try:
        if step.action == "add":
            watch = _add(step, owner, settings)
        elif step.action == "change" and step.watch:
            watch = editing.edit(step.watch, trusted=True, **settings) if settings else step.watch
        else:
            return
    except PagelogError as error:
        step.action, step.reason = "fail", Redactor(step.name).text(error.message)
        return
    if paused is not None:
        (editing.pause if paused else editing.resume)(watch)


def _add(step: Step, owner: User, settings: dict[str, Any]) -> Watch:
    def look_at(preview: Preview) -> None:
        if step.check:
            step.check(preview)
        if not preview.records:
            step.notes.append("It finds no records now.")
        step.notes += [Redactor(step.name).text(problem.message) for problem in preview.problems[:SHOWN_PROBLEMS]]

    settings.setdefault("zone", get_localzone_name() or "UTC")
    return editing.add(owner, step.name, trusted=True, on_preview=look_at, **settings)
