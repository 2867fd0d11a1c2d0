"""Adapt a field's rules to what other records have and no example shows: badges, old prices, images not yet loaded."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.model import RuleBody, css
from pagelog.learning.signals.simple_selectors import is_identifier, meaningful_classes
from pagelog.learning.synthesis.field_rules import Choice
from pagelog.learning.synthesis.rule_runner import Case, selector_of
from pagelog.page import Element, text_of
from pagelog.page.folding import fold_value
from pagelog.roles.old_price import is_old_price_class, old_price_parts

LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy")
LONGEST_BADGE = 30
FEWEST_BADGES = 2

_HIGHLIGHT = re.compile(r"(?i)high|hl|match|keyword|search|query|term|hit|mark|bold|currency|symbol|unit")


def adapted(choice: Choice, records: Sequence[Case]) -> Choice:
    """The choice with its rules adapted, if they still give the examples."""
    first, *others = choice.rules
    if first.attribute:
        rules = _with_lazy_source(first, records)
    elif selector_of(first.path) and not choice.judge.is_list:
        rules = [_without_extras(first, choice, records)]
    else:
        return choice
    changed = replace(choice, rules=tuple(dict.fromkeys([*rules, *others])))
    return changed if len(changed.misses) <= len(choice.misses) else choice


def _with_lazy_source(way: RuleBody, records: Sequence[Case]) -> list[RuleBody]:
    """A page may load its first images at once, and keep the others' addresses in another attribute."""
    if way.attribute == "src":
        lazy = [replace(way, attribute=name) for name in LAZY_SOURCES]
        return [*[one for one in lazy if any(case.read(one) not in ([], case.read(way)) for case in records)][:1], way]
    eager = replace(way, attribute="src")
    loaded = (hit.text for case in records if not case.read(way) for hit in case.read(eager))
    return (
        [way, eager] if way.attribute in LAZY_SOURCES and any(not url.startswith("data:") for url in loaded) else [way]
    )


def _without_extras(way: RuleBody, choice: Choice, records: Sequence[Case]) -> RuleBody:
    elements = [hit.element for case in records for hit in case.read(RuleBody(way.path, pick=way.pick)) if hit.element]
    names = (
        set()
        if choice.judge.is_old_price
        else {_name_of_struck(part) for node in elements for part in _old_values(node)}
    )
    examples = fold_value("".join(choice.judge.texts))
    badges = Counter(badge for element in elements for badge in _badges(element))
    names |= {
        name for (name, text), count in badges.items() if count >= FEWEST_BADGES and fold_value(text) not in examples
    }
    return replace(way, path=f"without({way.path}, {css(', '.join(sorted(names)))})") if names else way


def _old_values(element: Element) -> list[Element]:
    return [
        part for part in old_price_parts(element) if re.search(r"\d", part.text) and text_of(part) != text_of(element)
    ]


def _name_of_struck(element: Element) -> str:
    if element.tag in ("del", "s", "strike"):
        return element.tag
    classes = [
        name for name in (element.attr("class") or "").split() if is_identifier(name) and is_old_price_class(name)
    ]
    return "." + classes[0] if classes else "[style*=line-through]"


def _is_highlight(child: Element, name: str) -> bool:
    """A search marks its words wherever they stand, with the text's own spaces around them."""
    beside = [node.text for node in (child.previous_sibling, child.next_sibling) if node is not None]
    return bool(_HIGHLIGHT.search(name)) and any(text != text.strip() for text in beside)


def _badges(element: Element) -> list[tuple[str, str]]:
    """The selector and text of each short, classed child at an end of the element's text, such as "New"."""
    whole, found = text_of(element), []
    for child in element.select(":scope > :is(span, small, sup, div)[class]"):
        text, classes = text_of(child), meaningful_classes(child)
        is_at_end = whole.startswith(text) or whole.endswith(text)
        is_word = re.fullmatch(r"\D*[^\W\d]{3}\D*", text) and len(text) <= min(LONGEST_BADGE, len(whole) / 2)
        if classes and is_at_end and is_word and not _is_highlight(child, classes[0]):
            found.append(("." + classes[0], text))
    return found
