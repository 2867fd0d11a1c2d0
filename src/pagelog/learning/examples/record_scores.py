"""Score each candidate record by its similarity to the examples, in its markup and in what its fields give."""

import re
from collections import Counter
from collections.abc import Mapping

from pagelog.learning.model import RuleBody
from pagelog.learning.signals.formats import looks_like_link
from pagelog.learning.signals.sampling import HALF, SOME
from pagelog.learning.signals.similarity import SAME, local_markup
from pagelog.learning.synthesis.field_rules import FieldRules
from pagelog.learning.synthesis.rule_runner import Case, FieldValue
from pagelog.page import Element
from pagelog.page.folding import fold_value
from pagelog.page.tree import lineage

# It is a record if the similarity of its markup and the quality of its values, mixed, pass a threshold.
MARKUP_WEIGHT = 0.55
THRESHOLD = 0.64
MARGIN = 0.12  # this far from the threshold, it is sure
LEAST_SIMILARITY = (THRESHOLD - MARGIN - (1 - MARKUP_WEIGHT)) / MARKUP_WEIGHT
ABSENT_FIELD = 0.3
FILLER_SCORE = -0.6  # of what is marked up like a record, but is empty, a header or a caption

Values = Mapping[str, list[FieldValue]]


def record_scores(
    similarities: Mapping[Case, float], fields: Mapping[str, FieldRules], anchor: str
) -> dict[Case, float]:
    """From -1 for what is surely no record, to 1 for what surely is."""
    rows = {
        case: {name: field.read(case) for name, field in fields.items()}
        for case, similarity in similarities.items()
        if similarity >= LEAST_SIMILARITY
    }
    scores = {case: _score(row, similarities[case], fields, anchor) for case, row in rows.items()}
    likely = {case: row for case, row in rows.items() if scores[case] > 0}
    captions, headings = _captions(likely, fields), _headings(likely, fields)
    for case, row in rows.items():
        if (
            _is_filler(row, captions if similarities[case] < SAME else set())
            or case.item in headings
            or _is_header(case, row, fields)
        ):
            scores[case] = min(scores[case], FILLER_SCORE)
    return dict.fromkeys(similarities, -1.0) | scores | dict.fromkeys(_nested_duplicates(likely, scores, anchor), -1.0)


def score_by_similarity(similarity: float) -> float:
    return max(-1.0, min(1.0, (similarity - THRESHOLD) / MARGIN))


def holds_several_records(anchor: FieldRules | None) -> bool:
    """Whether each example's record holds several different values of the anchor field."""
    if anchor is None or not (rule := anchor.rules[0]).pick or rule.regex:
        return False
    matches = (
        [value for value in case.read(RuleBody(rule.path, attribute=rule.attribute)) if value.element]
        for case in anchor.scorer.examples
    )
    return all(
        len({value.text for value in values}) > len({local_markup(value.element) for value in values if value.element})
        and len({value.element.parent for value in values if value.element}) > 1
        for values in matches
    )


def _score(row: Values, similarity: float, fields: Mapping[str, FieldRules], anchor: str) -> float:
    qualities = [
        max(0.0, fields[name].scorer.quality(values)) if values else ABSENT_FIELD * (name != anchor)
        for name, values in row.items()
    ]
    belief = MARKUP_WEIGHT * similarity + (1 - MARKUP_WEIGHT) * sum(qualities) / max(1, len(qualities))
    return score_by_similarity(belief)


def _captions(rows: Mapping[Case, Values], fields: Mapping[str, FieldRules]) -> set[str]:
    captions = set()
    for name, field in fields.items():
        counts = Counter(value.text for row in rows.values() for value in row[name][:1])
        shown = {fold_value(text) for text in field.scorer.texts}
        for text, count in counts.most_common(1):
            others_differ = len(counts) - 1 >= HALF * (counts.total() - count)
            if (
                count >= max(3, SOME * counts.total())
                and others_differ
                and fold_value(text) not in shown
                and not _has_strict_form(text)
            ):
                captions.add(text)
    return captions


def _is_filler(row: Values, captions: set[str]) -> bool:
    texts = [value.text for values in row.values() for value in values]
    is_caption = any(text in captions for text in texts) and all(
        text in captions or looks_like_link(text) for text in texts
    )
    return is_caption or not texts


def _headings(rows: Mapping[Case, Values], fields: Mapping[str, FieldRules]) -> set[Element]:
    """The elements that hold a value which the records after them inherit."""
    names = [name for name, field in fields.items() if all(rule.function == "nearest" for rule in field.rules)]
    sources = {value.element for row in rows.values() for name in names for value in row[name] if value.element}
    return {outer for source in sources for outer in lineage(source)}


def _is_header(case: Case, row: Values, fields: Mapping[str, FieldRules]) -> bool:
    """Whether it is a table's first row, with words wherever the examples have figures or links."""
    if not isinstance(case.item, Element) or not case.item.matches("tr:first-child"):
        return False
    strict = [name for name, field in fields.items() if all(map(_has_strict_form, field.scorer.texts))]
    return bool(strict) and not any(_has_strict_form(value.text) for name in strict for value in row[name])


def _has_strict_form(text: str) -> bool:
    return bool(re.search(r"\d", text)) or looks_like_link(text)


def _nested_duplicates(rows: Mapping[Case, Values], scores: Mapping[Case, float], anchor: str) -> list[Case]:
    """Of elements that hold each other and give the same record, all but the likeliest."""
    owners: dict[Element | None, list[Case]] = {}
    for case, row in rows.items():
        element = next((value.element for value in row.get(anchor, ())), None)
        if element is not None and case.item in lineage(element):
            owners.setdefault(element, []).append(case)
    return [case for cases in owners.values() for case in cases if case is not max(cases[::-1], key=scores.__getitem__)]
