"""Align the parts of a list's records: a slot holds the same part of each record, whatever else the record has."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pagelog.learning.discovery.spans import BoxSpan
from pagelog.learning.signals.sampling import MOST
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.page import Element, Node, text_of
from pagelog.page.boxes import EMPHASIS, TEXT, Box
from pagelog.page.text import CELLS, text_of_all
from pagelog.roles.old_price import is_marked_old

RUN = "#run"
BOXES_READ = 600  # of one record
LARGEST_MEMBER = 3  # leaves, in a value of a repeated field


@dataclass(eq=False)
class Slot:
    parent: Slot | None
    repeats: bool = False  # it has any number of boxes in a record
    boxes: dict[int, list[Box]] = field(default_factory=dict)  # by the record's place in the sample

    @property
    def first(self) -> Box:
        return next(iter(self.boxes.values()))[0]

    @cached_property
    def texts(self) -> dict[int, str]:
        return {at: text for at, boxes in self.boxes.items() if (text := ", ".join(filter(None, map(text_in, boxes))))}


class Alignment:
    """The slots of some records, outermost first. The first slot holds the records themselves."""

    def __init__(self, runner: RuleRunner, spans: Sequence[BoxSpan], is_run: bool) -> None:
        self.runner, self.tree, self.count = runner, runner.page.index.boxes, len(spans)
        self.records = [_as_run(span) if is_run else span[0] for span in spans]
        self.cases = [Case.of(runner, nodes_of(box) if is_run else box.node) for box in self.records]
        self.slot_of: dict[Box, Slot] = {}
        self._slots: dict[Hashable, Slot] = {"": Slot(None)}
        inner = [_elements_in(record) for record in self.records]
        self._holders, self._naming = _count_classes(inner)
        for at, record in enumerate(self.records):
            self._put(self._slots[""], at, record)
        self._align({box: at for at, boxes in enumerate(inner) for box in boxes})
        self.slots = list(self._slots.values())

    def _align(self, record_of: dict[Box, int]) -> None:
        level = self.records
        while level := [child for box in level for child in box.children if child in record_of]:
            kinds: dict[Hashable, dict[Box, list[Box]]] = defaultdict(lambda: defaultdict(list))
            for box in level:
                holder = box.parent if box.parent and box.parent in self.slot_of else self.records[record_of[box]]
                kinds[self._kind(box, self.slot_of[holder])][holder].append(box)
            for kind, families in kinds.items():
                repeats = self._is_repeated(list(families.values()))
                for holder, boxes in families.items():
                    parent = self.slot_of[holder]
                    for nth, box in enumerate(boxes):
                        new = Slot(parent, repeats or parent.repeats)
                        self._put(self._slots.setdefault((kind, 0 if repeats else nth), new), record_of[box], box)

    def _put(self, slot: Slot, at: int, box: Box) -> None:
        self.slot_of[box] = slot
        if slot.repeats or at not in slot.boxes:
            slot.boxes.setdefault(at, []).append(box)

    def _kind(self, box: Box, parent: Slot) -> Hashable:
        if box.tag in CELLS and isinstance(box.node, Element):
            return parent, self.runner.evaluation.columns.of(box.node).start
        # A class that few of its kind have (sale, tag-python) marks a variant or a value, and not another part.
        most = max((self._holders[box.tag, name] for name in box.classes), default=0)
        usual = [name for name in box.classes if self._holders[box.tag, name] > max(1, most / 2)]
        names = [name for name in usual if (box.tag, name) in self._naming]
        if names and not parent.repeats:
            return box.tag, max(names, key=lambda name: self._holders[box.tag, name]), is_old(box)
        role = box.node.attr("itemprop") or box.node.attr("data-testid") if isinstance(box.node, Element) else None
        return parent, box.tag, frozenset(usual), role and re.sub(r"\d", "", role), is_old(box)

    def _is_repeated(self, families: list[list[Box]]) -> bool:
        """Whether these siblings are a list of values, such as tags, and not a few fields that are marked up alike."""
        counts, box = Counter(map(len, families)), families[0][0]
        if len(counts) < 2 or box.tag in EMPHASIS or box.tag in CELLS or box.tag in ("br", "tr"):
            return False
        members = [member for family in families for member in family if member.start < member.end]
        if any(member.end - member.start > LARGEST_MEMBER for member in members):
            return False
        is_named = isinstance(box.node, Element) and bool(meaningful_classes(box.node))
        is_varied = len(counts) > 2 or min(counts) == 1
        if counts[1] >= MOST * len(families):
            return False
        if box.tag == "p":
            return len(counts) > 2
        shapes = {self.tree.shape(member.start, member.end) for member in members}
        return len(shapes) == 1 and is_varied and (is_named or box.tag in ("li", "dd") or len(counts) > 2)


def nodes_of(box: Box) -> tuple[Node, ...]:
    """The box's node, or a run's members with the blanks between them."""
    return nodes_between(box.children) if box.tag == RUN else (box.node,)


def nodes_between(span: Sequence[Box]) -> tuple[Node, ...]:
    nodes = [span[0].node]
    while nodes[-1] != span[-1].node and (following := nodes[-1].next_sibling) is not None:
        nodes.append(following)
    return tuple(nodes)


def text_in(box: Box) -> str:
    return text_of_all(nodes_of(box)) if box.tag == RUN else text_of(box.node)


def is_old(box: Box) -> bool:
    return box.tag != RUN and isinstance(box.node, Element) and is_marked_old(box.node)


def within(box: Box, record: Box) -> Iterator[Box]:
    """The box and its ancestors, up to its record."""
    yield box
    for outer in box.ancestors() if box is not record else ():
        if record.tag == RUN and outer is record.children[0].parent:
            return
        yield outer
        if outer is record:
            return


def _as_run(span: BoxSpan) -> Box:
    run = Box(span[0].node, RUN, None, span[0].start)
    run.children, run.end = list(span), span[-1].end
    return run


def _elements_in(record: Box) -> list[Box]:
    found = [record]
    for box in found:
        if len(found) < BOXES_READ:
            found += [child for child in box.children[:BOXES_READ] if child.tag != TEXT]
    return found[1:]


def _count_classes(records: list[list[Box]]) -> tuple[Counter[tuple[str, str]], set[tuple[str, str]]]:
    """How many records have each class, and the classes that name one part of a record."""
    holders: Counter[tuple[str, str]] = Counter()
    twice: set[tuple[str, str]] = set()
    for boxes in records:
        counts = Counter((box.tag, name) for box in boxes for name in box.classes)
        holders.update(counts.keys())
        twice.update(name for name, count in counts.items() if count > 1)
    return holders, holders.keys() - twice
