"""Propose the columns that are visible text: whole elements, their lines, and what is left beside their parts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from pagelog.learning.discovery.alignment import Alignment, Slot, is_old, nodes_of
from pagelog.learning.discovery.column_candidates import CandidateColumn
from pagelog.learning.model import RuleBody
from pagelog.learning.signals.formats import MOST_LINES, is_price
from pagelog.learning.signals.sampling import HALF, MOST, NEARLY_ALL, SOME, mostly
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.learning.synthesis.sibling_runs import opening
from pagelog.page import Element, Node, Text, lines_of
from pagelog.page.boxes import EMPHASIS, TEXT, Box
from pagelog.page.selectors import is_identifier
from pagelog.page.text import BLOCKS, CELLS, HEADINGS, text_of_all

_WORDY = re.compile(r"[^\W_]").search


def text_columns(alignment: Alignment) -> Iterator[CandidateColumn]:
    covered: set[Slot | None] = set()
    for slot in alignment.slots:
        if slot.parent in covered or slot in covered:
            covered.add(slot)
        elif slot.texts:
            inner = _inner_slots(slot, alignment)
            columns, parts = _read(slot, inner, alignment)
            covered.update(child for child in inner if child not in parts)
            yield from (column for column in columns if column.values)


def _read(slot: Slot, inner: list[Slot], alignment: Alignment) -> tuple[list[CandidateColumn], list[Slot]]:
    """The slot's own columns, and the inner slots that may give more."""
    whole = CandidateColumn(slot.texts, slot.boxes, is_list=slot.repeats)
    inner = [child for child in inner if child.texts]
    if not inner and (slot.repeats or not _has_steady_lines(slot)):
        return [whole], []
    if _is_split_price(slot, inner) or _is_prose(slot, inner):
        return [whole], []
    if not _has_own_text(slot, alignment):
        is_unit = slot.first.tag in (*HEADINGS, "a") and not any(map(_is_block, inner))
        return [whole] if is_unit or _is_phrase(slot, inner, alignment) else [], inner
    parts = [child for child in inner if _is_part(child, slot)]
    if slot.repeats:
        return [whole], []
    if _has_steady_lines(slot):
        return list(_lines(slot, parts)), parts
    apart = [part for part in parts if _stands_apart(part, slot)]
    apart += [child for child in inner if child not in apart and _is_badge(child, slot, alignment)]
    return [_rest(slot, apart) if apart else whole], parts


def _inner_slots(slot: Slot, alignment: Alignment) -> list[Slot]:
    children = (child for boxes in slot.boxes.values() for box in boxes for child in box.children)
    return list(dict.fromkeys(alignment.slot_of[child] for child in children if child in alignment.slot_of))


def _own_texts(slot: Slot, alignment: Alignment) -> list[str]:
    texts = alignment.tree.texts
    boxes = (box for boxes in slot.boxes.values() for box in boxes if box.start < box.end)
    return [" ".join(texts[child.start] for child in box.children if child.tag == TEXT) for box in boxes]


def _has_own_text(slot: Slot, alignment: Alignment) -> bool:
    """Whether text stands directly in the boxes, and is more than a label or a separator."""
    own = _own_texts(slot, alignment)
    words = [" ".join(re.findall(r"\w+", text)) for text in own if _WORDY(text)]
    wordings = {word.removesuffix("s") for word in words}
    if len(wordings) == 1 and any(map(str.isdigit, words[0])):
        return len(words) == len(own)
    return len(wordings) > 1 and len(words) >= SOME * len(own)


def _is_phrase(slot: Slot, inner: list[Slot], alignment: Alignment) -> bool:
    """Whether the text is one phrase: stressed words in it, or a number with its unit."""
    if any(map(_is_block, inner)):
        return False
    own = [text for text in _own_texts(slot, alignment) if _WORDY(text)]
    is_count = len(inner) == 1 and mostly(re.fullmatch(r"[\d.,]+ ?\w+", text) for text in slot.texts.values())
    return bool(own) and (is_count or all(child.first.tag in EMPHASIS for child in inner)) and not own[0].endswith(":")


def _is_split_price(slot: Slot, inner: list[Slot]) -> bool:
    """Whether it is a price whose sign, whole part or cents have elements of their own."""
    if not mostly(map(is_price, slot.texts.values())) or any(is_old(child.first) for child in inner):
        return False
    return not any(mostly(map(is_price, child.texts.values())) for child in inner)


def _is_prose(slot: Slot, inner: list[Slot]) -> bool:
    """Whether it holds plain paragraphs, more of them in one record than in another."""
    if slot.parent is None or not inner or any(child.first.tag != "p" or child.first.classes for child in inner):
        return False
    return len({sum(child.start < child.end for child in boxes[0].children) for boxes in slot.boxes.values()}) > 1


def _is_block(slot: Slot) -> bool:
    return slot.first.tag in BLOCKS or slot.first.tag in CELLS


def _is_part(child: Slot, slot: Slot) -> bool:
    """Whether an element within text is a field, and not a stressed word or a link in passing."""
    if _is_block(child) or is_old(child.first) or _has_own_line(child):
        return True
    if len(child.texts) < HALF * len(slot.texts):
        return False
    if child.first.tag in ("a", "time"):
        return True
    is_named = bool(meaningful_classes(child.first.element))
    is_varied = len({text.lower() for text in child.texts.values()}) * 2 > len(child.texts)
    return _keeps_to_an_edge(child, slot) or (is_named and is_varied and not child.repeats)


def _is_badge(child: Slot, slot: Slot, alignment: Alignment) -> bool:
    """Whether it is a badge that begins some titles, such as "New listing". A stressed word has a space after it."""
    pairs = [(boxes[0], slot.boxes[at][0]) for at, boxes in child.boxes.items() if at in slot.boxes]
    if len(set(child.texts.values())) > 1 or child.repeats or not child.first.classes:
        return False
    if not all(inner.start == outer.start and inner.end < outer.end for inner, outer in pairs):
        return False
    following = (alignment.tree.leaves[inner.end].node for inner, _ in pairs)
    return mostly((isinstance(node, Text) and node.data[:1].isupper() for node in following), 0.5)


def _keeps_to_an_edge(part: Slot, slot: Slot) -> bool:
    """Whether nearly every record has the part, at the same end of its text."""
    pairs = [(boxes[0], slot.boxes[at][0]) for at, boxes in part.boxes.items() if at in slot.boxes]
    starts = mostly((inner.start == outer.start for inner, outer in pairs), NEARLY_ALL)
    ends = mostly((inner.end == outer.end for inner, outer in pairs), NEARLY_ALL)
    return (starts or ends) and len(part.texts) >= NEARLY_ALL * len(slot.texts)


def _has_own_line(slot: Slot) -> bool:
    return mostly(_fills_line(box) for boxes in slot.boxes.values() for box in boxes)


def _fills_line(box: Box) -> bool:
    siblings = box.parent.children if box.parent else []
    beside = [siblings[at] for at in (box.place - 1, box.place + 1) if 0 <= at < len(siblings)]
    return bool(beside) and all(sibling.tag in BLOCKS for sibling in beside)


def _stands_apart(part: Slot, slot: Slot) -> bool:
    """Whether the text beside a part is a value without it."""
    return _is_block(part) or is_old(part.first) or _has_own_line(part) or _keeps_to_an_edge(part, slot)


def _lines_in(slot: Slot, without: str = "") -> dict[int, list[str]]:
    lines = {at: lines_of(*nodes_of(box), skip=_matching(box, without)) for at, (box, *_) in slot.boxes.items()}
    return {at: each for at, each in lines.items() if each}


def _has_steady_lines(slot: Slot) -> bool:
    if slot.first.href or slot.first.in_heading:
        return False
    counts = Counter(map(len, _lines_in(slot).values()))
    usual, count = counts.most_common(1)[0]
    return 1 < usual <= MOST_LINES and count >= MOST * counts.total()


def _lines(slot: Slot, parts: list[Slot]) -> Iterator[CandidateColumn]:
    inline = [part for part in parts if not _is_block(part) and not _has_own_line(part) and _stands_apart(part, slot)]
    without = _selector_of(inline)
    if not (lines := _lines_in(slot, without)):
        return
    count = Counter(map(len, lines.values())).most_common(1)[0][0]
    for number in range(count):
        if number and _mismatches(lines, number - count, count) < _mismatches(lines, number, count):
            number -= count
        values = {at: each[number] for at, each in lines.items() if -len(each) < number < len(each)}
        if not any(mostly(value in part.texts.get(at, "") for at, value in values.items()) for part in parts):
            yield CandidateColumn(values, slot.boxes, RuleBody(line=number + (number >= 0)), without=without)


def _mismatches(lines: dict[int, list[str]], number: int, count: int) -> int:
    """Count the records with extra lines in which this line begins unlike it does in the usual records."""
    usual = {opening(each[number]) for each in lines.values() if len(each) == count}
    return sum(opening(each[number]) not in usual for each in lines.values() if len(each) > count)


def _rest(slot: Slot, parts: list[Slot]) -> CandidateColumn:
    """The slot's text without the parts that are columns themselves."""
    without = _selector_of(parts)
    texts = {at: text_of_all(nodes_of(box), _matching(box, without)) for at, (box, *_) in slot.boxes.items()}
    return CandidateColumn({at: text for at, text in texts.items() if _WORDY(text)}, slot.boxes, without=without)


def _selector_of(parts: list[Slot]) -> str:
    return ", ".join(dict.fromkeys("> " + _child_selector(part) for part in parts))


def _child_selector(slot: Slot) -> str:
    boxes = [box for boxes in slot.boxes.values() for box in boxes]
    names = meaningful_classes(slot.first.element)
    shared = [name for name in [*names, *slot.first.classes] if is_identifier(name)]
    shared = [name for name in shared if all(name in box.classes for box in boxes)]
    return (slot.first.tag if is_identifier(slot.first.tag) else "*") + "".join(f".{name}" for name in shared[:1])


def _matching(box: Box, children: str) -> set[Node]:
    """The box's children that a selector from `_selector_of` gives."""
    nodes = (child.node for child in box.children if children)
    return {node for node in nodes if isinstance(node, Element) and node.matches(children.replace("> ", ""))}
