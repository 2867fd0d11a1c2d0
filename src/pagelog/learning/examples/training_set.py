"""What is to be learned: the examples, the counter-examples, and a reader for each page."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pagelog.errors import UsageError
from pagelog.learning.examples.reformatted_values import respelt
from pagelog.learning.signals.values import Example, Mark
from pagelog.learning.synthesis.rule_runner import Reader, Refusals
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Node, Page

Examples = Iterable[tuple[Page, Iterable[Mapping[str, object]]]]

EXAMPLES_USED = 40  # more add time, and little else
OTHER_PAGES_USED = 4  # those with no example show what else a rule would give


@dataclass(frozen=True)
class Task:
    examples: Sequence[Example]
    readers: Mapping[Page, Reader]
    not_records: Sequence[Node]
    not_values: Mapping[str, Refusals]

    @classmethod
    def of(
        cls, examples: Examples, not_records: Iterable[Node], not_values: Mapping[str, Iterable[Node | Mark]]
    ) -> Task:
        pages = [_checked(pair) for pair in examples]
        given = [Example.of(record, page) for page, records in pages for record in records]
        distinct = {(one.page, *one.values.items()): one for one in given if any(one.values.values())}
        if not distinct:
            raise UsageError("There is nothing to learn from. Give at least one example record with a value.")
        refusals = {name: Refusals(marks) for name, marks in not_values.items()}
        used = _used(list(distinct.values()))
        shown = dict.fromkeys(example.page for example in used)
        others = spread([page for page, _ in pages if page not in shown], OTHER_PAGES_USED)
        readers = {page: Reader(page) for page in (*shown, *others)}
        return cls([respelt(one, readers[one.page]) for one in used], readers, list(not_records), refusals)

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
    def is_lone(self) -> bool:
        """Whether no page has more than one example."""
        return len({example.page for example in self.examples}) == len(self.examples)


def _checked(pair: object) -> tuple[Page, Iterable[Mapping[str, object]]]:
    match pair:
        case (Page() as page, Mapping() as record):
            return page, [record]
        case (Page() as page, Iterable() as records):
            return page, records
    raise UsageError('Examples come as pairs of a Page and its records, as in [(page, [{"title": "Cup"}])].')


def _used(examples: list[Example]) -> list[Example]:
    """An even sample, with every field in it."""
    used = spread(examples, EXAMPLES_USED)
    covered = {name for example in used for name, values in example.values.items() if values}
    for example in examples:
        if rare := {name for name, values in example.values.items() if values} - covered:
            used.append(example)
            covered |= rare
    return used
