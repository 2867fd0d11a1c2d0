"""What is to be learned from: the example records, the counter-examples, and a rule runner for each page."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pagelog.errors import UsageError
from pagelog.learning.examples.reformatted_values import in_page_spelling
from pagelog.learning.signals.marks import ExampleValue, Mark
from pagelog.learning.signals.sampling import TRIES, spread
from pagelog.learning.synthesis.rule_runner import Exclusions, RuleRunner
from pagelog.page import Node, Page

Examples = Iterable[tuple[Page, Iterable[Mapping[str, object]]]]

EXAMPLES_USED = 40  # more add time, and little else


@dataclass(frozen=True, slots=True, eq=False)
class ExampleRecord:
    """One record. A field that it does not name is unknown; one with no values is known to be absent."""

    page: Page
    values: Mapping[str, tuple[ExampleValue, ...]]
    lists: frozenset[str]  # the fields that were given as lists

    @classmethod
    def of(cls, record: Mapping[str, object], page: Page) -> ExampleRecord:
        if not isinstance(record, Mapping):
            raise UsageError(f"An example is a mapping of field names to values, not {record!r:.60}.")
        values, lists = {}, set()
        for name, given in record.items():
            if not str(name).strip():
                raise UsageError(f"The field with the value {given!r:.60} needs a name.")
            parts = given if isinstance(given, list | tuple) else [given]
            if any(isinstance(part, Mapping | list | tuple) for part in parts):
                raise UsageError(f"The field {name!r} holds an object. Give each of its parts as a field of its own.")
            found = (ExampleValue.of(part, page) for part in parts if part is not None)
            values[str(name)] = tuple(value for value in found if value.folded or value.mark)
            if parts is given:
                lists.add(str(name))
        return cls(page, values, frozenset(lists))

    def as_on_page(self, runner: RuleRunner) -> ExampleRecord:
        return ExampleRecord(self.page, in_page_spelling(self.values, runner), self.lists)


@dataclass(frozen=True)
class TrainingSet:
    examples: Sequence[ExampleRecord]
    runners: Mapping[Page, RuleRunner]
    not_records: Sequence[Node]
    not_values: Mapping[str, Exclusions]

    @classmethod
    def of(
        cls, examples: Examples, not_records: Iterable[Node], not_values: Mapping[str, Iterable[Node | Mark]]
    ) -> TrainingSet:
        pages = [_checked(pair) for pair in examples]
        given = [ExampleRecord.of(record, page) for page, records in pages for record in records]
        distinct = {(one.page, *one.values.items()): one for one in given if any(one.values.values())}
        if not distinct:
            raise UsageError("There is nothing to learn from. Give at least one example record with a value.")
        exclusions = {name: Exclusions(marks) for name, marks in not_values.items()}
        used = _sampled(list(distinct.values()))
        with_examples = dict.fromkeys(example.page for example in used)
        others = spread([page for page, _ in pages if page not in with_examples], TRIES)
        runners = {page: RuleRunner(page) for page in (*with_examples, *others)}
        return cls([one.as_on_page(runners[one.page]) for one in used], runners, list(not_records), exclusions)

    @cached_property
    def fields(self) -> dict[str, bool]:
        """Each field that has a value, and whether it is a list."""
        fullest_first = sorted(self.examples, key=lambda example: -len(example.values))
        names = dict.fromkeys(name for example in fullest_first for name in example.values)
        return {
            name: any(name in example.lists for example in self.examples)
            for name in names
            if any(example.values.get(name) for example in self.examples)
        }

    @property
    def has_one_per_page(self) -> bool:
        """Whether no page has more than one example."""
        return len({example.page for example in self.examples}) == len(self.examples)


def _checked(pair: object) -> tuple[Page, Iterable[Mapping[str, object]]]:
    match pair:
        case (Page() as page, Mapping() as record):
            return page, [record]
        case (Page() as page, Iterable() as records):
            return page, records
    raise UsageError('Examples come as pairs of a Page and its records, as in [(page, [{"title": "Cup"}])].')


def _sampled(examples: list[ExampleRecord]) -> list[ExampleRecord]:
    """An even sample, with every field in it."""
    used = spread(examples, EXAMPLES_USED)
    covered = {name for example in used for name, values in example.values.items() if values}
    for example in examples:
        if rare := {name for name, values in example.values.items() if values} - covered:
            used.append(example)
            covered |= rare
    return used
