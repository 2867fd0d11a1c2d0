"""Locate the examples in their pages. An example's anchor is the value that best tells where its record is."""

from __future__ import annotations

from dataclasses import dataclass

from pagelog.learning.examples.training_set import ExampleRecord, TrainingSet
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.occurrences import Occurrence, likeliest
from pagelog.learning.synthesis.rule_runner import RuleRunner
from pagelog.page.tree import Scope

ANCHOR_SLACK = 1.0  # occurrences that cost this much more than the best are no rivals
SHORTEST_ANCHOR = 8  # a shorter value is likelier to be there by chance


@dataclass(frozen=True, slots=True, eq=False)
class LocatedExample:
    example: ExampleRecord
    runner: RuleRunner
    values: tuple[tuple[str, ExampleValue], ...]  # each field that the page holds, the best anchor first

    def occurrences(self, name: str | None = None) -> list[Occurrence]:
        """Those of the named field if the example has it, else of its anchor."""
        value = next((value for field, value in self.values if field == name), self.values[0][1])
        return self.runner.search.occurrences(value)

    def held(self, scope: Scope) -> int:
        """How many of its fields a scope holds."""
        return sum(bool(self.runner.search.occurrences(value, scope)) for _, value in self.values)


def located_examples(training: TrainingSet) -> list[LocatedExample]:
    """The examples that have a value on their page."""
    found = []
    for example in training.examples:
        runner = training.runners[example.page]
        firsts = {
            name: next(filter(runner.search.occurrences, values), None) for name, values in example.values.items()
        }
        if present := [(name, value) for name, value in firsts.items() if value]:
            present.sort(key=lambda pair: _ambiguity(pair[0], pair[1], example, training))
            found.append(LocatedExample(example, runner, tuple(present)))
    return found


def _ambiguity(name: str, value: ExampleValue, example: ExampleRecord, training: TrainingSet) -> float:
    """How poorly a value tells where its record is."""
    occurrences, examples = training.runners[example.page].search.occurrences(value), training.examples
    repeats = any(other is not example and value in other.values.get(name, ()) for other in examples)
    rare = sum(not other.values.get(name) for other in examples) / len(examples)
    rivals = len(likeliest(occurrences, ANCHOR_SLACK))
    short = max(0, 1 - len(value.text) / SHORTEST_ANCHOR)
    is_figure = not value.link and 5 * sum(map(str.isdigit, value.text)) > len(value.text)  # dates and prices recur
    is_side = 0.3 * (value.link is not None) + 0.7 * is_figure + (name in example.lists)
    return 5 * repeats + 3 * rare + min(rivals, 12) / 3 + short + occurrences[0].cost / 4 + is_side
