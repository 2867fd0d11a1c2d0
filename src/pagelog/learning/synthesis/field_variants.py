"""Adapt a field's rules to what other records have and no example shows: sales, badges, lazily loaded images."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.model import RuleBody, css, without
from pagelog.learning.signals.formats import LAZY_SOURCES, LONGEST_VALUE, has_digit, is_no_address
from pagelog.learning.signals.simple_selectors import meaningful_classes
from pagelog.learning.synthesis.field_rules import FieldRules
from pagelog.learning.synthesis.role_rules import with_role
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.page import Element, text_of
from pagelog.page.folding import fold_value
from pagelog.roles.old_price import old_price_parts, old_price_selector

_HIGHLIGHT = re.compile(r"(?i)high|hl|match|keyword|search|query|term|hit|mark|bold|currency|symbol|unit")


def adapted(field: FieldRules, records: Sequence[Case]) -> FieldRules:
    """The field with its rules adapted to these records, if they still give the examples."""
    if by_role := with_role(field, records):
        return by_role
    first, *others = field.rules
    if first.attribute:
        rules = _with_lazy_source(first, records)
    elif first.selector and not field.scorer.spec.is_list:
        rules = [_without_extras(first, field, records)]
    else:
        return field
    changed = replace(field, rules=tuple(dict.fromkeys([*rules, *others])))
    return changed if len(changed.misses) <= len(field.misses) else field


def _with_lazy_source(rule: RuleBody, records: Sequence[Case]) -> list[RuleBody]:
    """A page may load its first images at once, and keep the others' addresses in another attribute."""
    if rule.attribute == "src":
        lazy = (rule._replace(attribute=name) for name in LAZY_SOURCES)
        return [
            *[one for one in lazy if any(case.read(one) not in ([], case.read(rule)) for case in records)][:1],
            rule,
        ]
    eager = rule._replace(attribute="src")
    loaded = (found.text for case in records if not case.read(rule) for found in case.read(eager))
    return [rule, eager] if rule.attribute in LAZY_SOURCES and not all(map(is_no_address, loaded)) else [rule]


def _without_extras(rule: RuleBody, field: FieldRules, records: Sequence[Case]) -> RuleBody:
    whole = RuleBody(rule.path, pick=rule.pick)
    elements = [found.element for case in records for found in case.read(whole) if found.element]
    old = [] if field.scorer.wants_old_price else [part for element in elements for part in _old_prices(element)]
    examples = fold_value("".join(field.scorer.texts))
    badges = Counter(badge for element in elements for badge in _badges(element))
    names = {name for (name, text), count in badges.items() if count > 1 and fold_value(text) not in examples}
    names.update(map(old_price_selector, old))
    return rule._replace(path=without(rule.path, css(", ".join(sorted(names))))) if names else rule


def _old_prices(element: Element) -> list[Element]:
    return [part for part in old_price_parts(element) if has_digit(part.text) and text_of(part) != text_of(element)]


def _is_highlight(child: Element, name: str) -> bool:
    """A search marks its words wherever they stand, with the text's own spaces around them."""
    beside = [node.text for node in (child.previous_sibling, child.next_sibling) if node is not None]
    return bool(_HIGHLIGHT.search(name)) and any(text != text.strip() for text in beside)


def _badges(element: Element) -> list[tuple[str, str]]:
    """The selector and text of each short, classed child at an end of the element's text, such as "New"."""
    found = []
    for child in element.select(":scope > :is(span, small, sup, div)[class]"):
        whole, text, classes = text_of(element), text_of(child), meaningful_classes(child)
        is_at_end = whole.startswith(text) or whole.endswith(text)
        is_word = re.fullmatch(r"\D*[^\W\d]{3}\D*", text) and len(text) <= min(LONGEST_VALUE, len(whole) / 2)
        if classes and is_at_end and is_word and not _is_highlight(child, classes[0]):
            found.append(("." + classes[0], text))
    return found
