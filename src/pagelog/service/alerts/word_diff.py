"""What changed in a long text, as a few excerpts with the removed and added words marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from pagelog.records.text_diff import Edit, edits

CONTEXT = 60  # characters on each side of an edit
LONGEST_PART = 600
ROOM = 4000  # characters of excerpts. The edits after that are only counted.
_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # they could redraw a terminal's line


class Part(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


@dataclass(frozen=True, slots=True)
class WordDiff:
    excerpts: tuple[tuple[Part, ...], ...]
    more: int  # edits that are not shown

    def lines(self) -> list[str]:
        """The excerpts as plain text, marked as `git diff --word-diff` does."""
        lines = ["".join(_MARKS[kind].format(text) for kind, text in parts) for parts in self.excerpts]
        return [*lines, self.rest] if self.more else lines

    def as_json(self) -> dict[str, object]:
        excerpts = [[part._asdict() for part in parts] for parts in self.excerpts]
        return {"text": "\n".join(self.lines()), "excerpts": excerpts, "more": self.more}

    @property
    def rest(self) -> str:
        return f"… and {self.more:,} more change{'s' * (self.more > 1)}"

    @property
    def first_edit(self) -> str:
        parts = [part for parts in self.excerpts[:1] for part in parts if part.kind != "same"]
        return "".join(_MARKS[kind].format(text) for kind, text in parts[:2])


@lru_cache(maxsize=16)  # a message describes its alerts several times
def word_diff(old: str, new: str) -> WordDiff:
    found, excerpts, used, shown = edits(old, new), [], 0, 0
    for group in _groups(found):
        if used >= ROOM:
            break
        excerpts.append(parts := tuple(part for part in _parts(old, new, group) if part.text))
        used, shown = used + sum(len(part.text) for part in parts), shown + len(group)
    return WordDiff(tuple(excerpts), len(found) - shown)


def _groups(found: Sequence[Edit]) -> Iterator[list[Edit]]:
    """The edits whose contexts touch, as many as make a short excerpt."""
    group: list[Edit] = []
    for edit in found:
        size = max(edit.end - group[0].start, edit.old_end - group[0].old_start) if group else 0
        if group and (edit.start - group[-1].end > 2 * CONTEXT or size > LONGEST_PART):
            yield group
            group = []
        group.append(edit)
    if group:
        yield group


def _parts(old: str, new: str, group: Sequence[Edit]) -> Iterator[Part]:
    gap, end = "", group[-1].end
    for edit, before in zip(group, [_before(new, group[0].start), *_between(new, group)], strict=True):
        removed, added = old[edit.old_start : edit.old_end], new[edit.start : edit.end]
        if not added and edit.old_start and not before[-1:].isspace():
            before += _ending(old[max(0, edit.old_start - 1) : edit.old_start])
        yield Part("same", _one_line(gap + before))
        yield Part("removed", _shortened(_one_line(removed.strip())))
        yield Part("added", _shortened(_one_line(added.strip())))
        gap = _ending(added or removed)
    yield Part("same", _one_line(gap + _after(new, end)) if new[end:].strip() else "")


def _between(text: str, group: Sequence[Edit]) -> list[str]:
    return [text[one.end : other.start] for one, other in pairwise(group)]


def _ending(text: str) -> str:
    return text[len(text.rstrip()) :]


def _before(text: str, place: int) -> str:
    if place <= CONTEXT:
        return text[:place]
    return "…" + re.sub(r"^\S{0,20}\s+", "", text[place - CONTEXT : place])


def _after(text: str, place: int) -> str:
    if len(text) - place <= CONTEXT:
        return text[place:]
    return re.sub(r"\s+\S{0,20}$", "", text[place : place + CONTEXT]) + "…"


def _one_line(text: str) -> str:
    return re.sub(r"\s+", lambda space: " ¶ " if "\n" in space[0] else " ", _CONTROLS.sub("", text))


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_PART else f"{text[: LONGEST_PART * 2 // 3]} … {text[-LONGEST_PART // 4 :]}"
