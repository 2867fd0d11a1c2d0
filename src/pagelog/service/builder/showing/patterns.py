"""The tree of patterns, and the editor of the one that is open."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pagelog.elog.explanation import rule_words
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.editing import conditions
from pagelog.service.builder.editing.concepts import concept_words
from pagelog.service.builder.editing.patterns import is_key
from pagelog.service.builder.showing.marks import colour_of

TYPES = {
    "text": "Text",
    "integer": "Whole number",
    "number": "Number",
    "money": "Price",
    "date": "Date",
    "datetime": "Date and time",
    "duration": "Duration",
    "url": "Web address",
    "bool": "Yes or no",
    "html": "HTML",
}
COUNTS = {
    "": "As many as found",
    "one": "Exactly one",
    "optional": "One or none",
    "many": "A list, not empty",
    "any": "A list",
}


def tree_of(bench: Bench) -> list[dict[str, Any]]:
    starts = dict.fromkeys(rule.pattern for rule in bench.rules.checked.all_rules if rule.is_start)
    shown: set[str] = set()
    return [row for start in starts for row in _rows(bench, start, 0, shown)]


def _rows(bench: Bench, pattern: str, depth: int, shown: set[str]) -> Iterator[dict[str, Any]]:
    """A pattern with several parents is shown under the first."""
    if pattern not in shown:
        shown.add(pattern)
        yield row_of(bench, pattern) | {"depth": min(depth, 6)}
        for child in bench.rules.children(pattern):
            yield from _rows(bench, child, depth + 1, shown)


def row_of(bench: Bench, pattern: str) -> dict[str, Any]:
    rules, is_document = bench.rules, pattern in bench.rules.documents
    return {
        "name": pattern,
        "label": rules.label(pattern),
        "colour": None if is_document else colour_of(rules, pattern),
        "is_document": is_document,
        "is_record": bench.takes_fields(pattern) and not is_document,
        "is_start": pattern == rules.start,
        "is_pager": pattern in rules.pagers(rules.parent(pattern)) and not is_document,
        "is_key": is_key(bench, pattern),
        "is_hidden": pattern in rules.declared.marked["hide"],
        "type": rules.declared.types.get(pattern, ""),
        "count": rules.declared.counts.get(pattern, ""),
        "tally": _tally(bench, pattern),
    }


def _tally(bench: Bench, pattern: str) -> str:
    """In the shown page, or for a pattern of another kind of page, in the first sample of that kind."""
    rules = bench.rules
    if pattern in rules.documents:
        return ""
    kind = rules.document_of(pattern)
    sample = next((one for one in (bench.sample, *bench.state.samples) if bench.document_of(one) == kind), None)
    if not (sample or bench.reading.matches[pattern]):
        return "–"
    found = (bench.reading if bench.reading.matches[pattern] or not sample else bench.read(sample)).matches
    matches, parents = found[pattern], found[rules.parent(pattern)]
    is_partial = 0 < len(matches) == len({match.parent for match in matches}) < len(parents)
    return f"{len(matches):,} of {len(parents):,}" if is_partial else f"{len(matches):,}"


def editor_of(bench: Bench) -> dict[str, Any] | None:
    if (pattern := bench.state.opened) not in bench.rules.names:
        return None
    rules = [
        {"words": rule_words(rule).split("`"), "is_narrowed": bool(conditions.conditions_of(rule) or rule.rule.ranges)}
        for rule in bench.rules.checked.rules[pattern]
    ]
    return row_of(bench, pattern) | {
        "rules": rules,
        "joiner": "Failing that" if pattern in bench.rules.declared.marked["first"] else "Also",
        "types": TYPES,
        "counts": COUNTS,
        "kinds": {
            group: {kind: words for kind, (words, _) in kinds.items()}
            for group, kinds in (
                ("text", conditions.LANDMARKS),
                ("concept", conditions.CONCEPTS),
                ("amount", conditions.AMOUNTS),
            )
        },
        "concepts": {name: concept_words(name) for name in bench.rules.declared.concepts},
    }
