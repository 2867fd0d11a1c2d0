"""How surely each would-be record is one, by its kinship to the examples and by what its fields give."""

import re
from collections import Counter
from collections.abc import Mapping

from pagelog.learning.model import RuleBody
from pagelog.learning.signals.similarity import lineage, setting_of
from pagelog.learning.signals.values import looks_like_link
from pagelog.learning.synthesis.field_rules import Choice
from pagelog.learning.synthesis.rule_runner import Case, Hit, selector_of
from pagelog.page import Element
from pagelog.page.folding import fold_value

# It is a record if its kinship and its fields' quality, mixed, pass a threshold.
KINSHIP_WEIGHT = 0.55
THRESHOLD = 0.64
MARGIN = 0.12  # this far from the threshold, it is sure
LEAST_KINSHIP = (THRESHOLD - MARGIN - (1 - KINSHIP_WEIGHT)) / KINSHIP_WEIGHT
ABSENT_FIELD = 0.3
FILLER_GAIN = -0.6  # of what is built like a record, but is empty, a header or a caption
FIXED_SHARE = 0.3  # a text that fills this much of a field, in which the other values differ, is a caption
DIFFERING_SHARE = 0.5
SAME_BUILD = 0.9  # with this kinship, a repeated text is data

Row = Mapping[str, list[Hit]]


def gains_of(kin: Mapping[Case, float], choices: Mapping[str, Choice], anchor: str) -> dict[Case, float]:
    """From -1 for what is surely no record, to 1 for what surely is."""
    rows = {
        case: {name: choice.read(case) for name, choice in choices.items()}
        for case, kinship in kin.items()
        if kinship >= LEAST_KINSHIP
    }
    gains = {case: _gain(row, kin[case], choices, anchor) for case, row in rows.items()}
    likely = {case: row for case, row in rows.items() if gains[case] > 0}
    fixed, headings = _fixed_texts(likely, choices), _headings(likely, choices)
    for case, row in rows.items():
        if (
            _is_filler(row, fixed if kin[case] < SAME_BUILD else set())
            or case.item in headings
            or _is_header(case, row, choices)
        ):
            gains[case] = min(gains[case], FILLER_GAIN)
    return dict.fromkeys(kin, -1.0) | gains | dict.fromkeys(_doubles(likely, gains, anchor), -1.0)


def sign_of(gains: Mapping[Case, float], choices: Mapping[str, Choice]) -> tuple[str, set[Case]]:
    """A path that every likely record has, and the cases that lack it.

    Only the first field and the first link are trusted to be in the records of other pages too.
    """
    rules = [choice.rules[0] for choice in choices.values()]
    for way in [*rules[:1], *[way for way in rules if way.attribute == "href"][:1]]:
        lacking = {case for case in gains if not case.matches(RuleBody(way.path))} if selector_of(way.path) else set()
        if lacking and all(gains[case] <= 0 for case in lacking):
            return way.path, lacking
    return "", set()


def is_lump(anchor: Choice | None) -> bool:
    """Whether each example's record holds several of what should tell it from the others."""
    if anchor is None or not (way := anchor.rules[0]).pick or way.regex:
        return False
    matches = (
        [hit for hit in case.read(RuleBody(way.path, way.attribute)) if hit.element] for case in anchor.judge.examples
    )
    return all(
        len({hit.text for hit in hits}) > len({setting_of(hit.element) for hit in hits if hit.element})
        and len({hit.element.parent for hit in hits if hit.element}) > 1
        for hits in matches
    )


def _gain(row: Row, kinship: float, choices: Mapping[str, Choice], anchor: str) -> float:
    qualities = [
        max(0.0, choices[name].judge.quality(hits)) if hits else ABSENT_FIELD * (name != anchor)
        for name, hits in row.items()
    ]
    belief = KINSHIP_WEIGHT * kinship + (1 - KINSHIP_WEIGHT) * sum(qualities) / max(1, len(qualities))
    return max(-1.0, min(1.0, (belief - THRESHOLD) / MARGIN))


def _fixed_texts(rows: Mapping[Case, Row], choices: Mapping[str, Choice]) -> set[str]:
    fixed = set()
    for name, choice in choices.items():
        counts = Counter(hit.text for row in rows.values() for hit in row[name][:1])
        shown = {fold_value(text) for text in choice.judge.texts}
        for text, count in counts.most_common(1):
            others_differ = len(counts) - 1 >= DIFFERING_SHARE * (counts.total() - count)
            if (
                count >= max(3, FIXED_SHARE * counts.total())
                and others_differ
                and fold_value(text) not in shown
                and not _is_strict(text)
            ):
                fixed.add(text)
    return fixed


def _is_filler(row: Row, fixed: set[str]) -> bool:
    texts = [hit.text for hits in row.values() for hit in hits]
    is_caption = any(text in fixed for text in texts) and all(text in fixed or looks_like_link(text) for text in texts)
    return is_caption or not texts


def _headings(rows: Mapping[Case, Row], choices: Mapping[str, Choice]) -> set[Element]:
    """The elements that hold a value which the records after them inherit."""
    names = [name for name, choice in choices.items() if all(way.path.startswith("nearest") for way in choice.rules)]
    sources = {hit.element for row in rows.values() for name in names for hit in row[name] if hit.element}
    return {outer for source in sources for outer in lineage(source)}


def _is_header(case: Case, row: Row, choices: Mapping[str, Choice]) -> bool:
    """A table's first row, with words wherever the examples have figures or links."""
    if not isinstance(case.item, Element) or not case.item.matches("tr:first-child"):
        return False
    strict = [name for name, choice in choices.items() if all(map(_is_strict, choice.judge.texts))]
    return bool(strict) and not any(_is_strict(hit.text) for name in strict for hit in row[name])


def _is_strict(text: str) -> bool:
    return bool(re.search(r"\d", text)) or looks_like_link(text)


def _doubles(rows: Mapping[Case, Row], gains: Mapping[Case, float], anchor: str) -> list[Case]:
    """Of elements that hold each other and give the same record, all but the likeliest."""
    owners: dict[Element | None, list[Case]] = {}
    for case, row in rows.items():
        element = next((hit.element for hit in row.get(anchor, ())), None)
        if element is not None and case.item in lineage(element):
            owners.setdefault(element, []).append(case)
    return [case for cases in owners.values() for case in cases if case is not max(cases[::-1], key=gains.__getitem__)]
