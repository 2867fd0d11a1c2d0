"""Examples as their pages show them, and which of their values best tells where each one is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelog.learning.signals.occurrences import Sighting
from pagelog.learning.signals.values import Example, Value
from pagelog.learning.synthesis.rule_runner import Reader
from pagelog.learning.synthesis.selector_candidates import Scope
from pagelog.page import Page

ANCHOR_SLACK = 1.0  # sightings that cost this much more than the best are no rivals
SHORTEST_ANCHOR = 8  # a shorter value is likelier to be there by chance


@dataclass(frozen=True, slots=True, eq=False)
class Shown:
    """An example, with the reader of its page and its values that the page holds, the most telling first."""

    example: Example
    reader: Reader
    values: tuple[tuple[str, Value], ...]

    def sightings(self, name: str | None = None) -> list[Sighting]:
        """Those of the named field if the example has it, else of its most telling one."""
        value = next((value for field, value in self.values if field == name), self.values[0][1])
        return self.reader.finder.sightings(value)

    def held(self, scope: Scope) -> int:
        """How many of its fields a scope holds."""
        return sum(bool(self.reader.finder.sightings(value, scope)) for _, value in self.values)


def shown_examples(examples: Sequence[Example], readers: Mapping[Page, Reader]) -> list[Shown]:
    """The examples that have a value on their page."""
    found = []
    for example in examples:
        reader = readers[example.page]
        firsts = [
            (name, next(filter(reader.finder.sightings, values), None)) for name, values in example.values.items()
        ]
        present = [(name, value) for name, value in firsts if value]
        if present:
            present.sort(key=lambda pair: _vagueness(pair[0], pair[1], example, examples, reader))
            found.append(Shown(example, reader, tuple(present)))
    return found


def _vagueness(name: str, value: Value, example: Example, examples: Sequence[Example], reader: Reader) -> float:
    """How poorly a value tells where its record is."""
    sightings = reader.finder.sightings(value)
    repeats = any(other is not example and value in other.values.get(name, ()) for other in examples)
    rare = sum(not other.values.get(name) for other in examples) / len(examples)
    rivals = sum(sighting.cost <= sightings[0].cost + ANCHOR_SLACK for sighting in sightings)
    short = max(0, 1 - len(value.text) / SHORTEST_ANCHOR)
    is_figure = not value.link and 5 * sum(map(str.isdigit, value.text)) > len(value.text)  # dates and prices recur
    is_side = 0.3 * (value.link is not None) + 0.7 * is_figure + (name in example.lists)
    return 5 * repeats + 3 * rare + min(rivals, 12) / 3 + short + sightings[0].cost / 4 + is_side
