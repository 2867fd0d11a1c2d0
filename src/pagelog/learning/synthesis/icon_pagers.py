"""Find the next link of a pager whose links are unlabelled icons, by where their addresses lead.

A rule cannot read its page's address. So it knows the link by its place and its icon, and the last page by the
pager's counter, as in "Page 3 of 3".
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pagelog.elog.printer import escape_regex
from pagelog.elog.syntax import Atom, Steps, String, Variable
from pagelog.learning.model import RuleBody, css, with_text
from pagelog.learning.signals.formats import LONGEST_LABEL
from pagelog.learning.signals.labels import REACH
from pagelog.learning.signals.simple_selectors import attribute_test, compound_selectors
from pagelog.learning.synthesis.page_numbers import NumberChange, number_change
from pagelog.page import Element, Page, text_of
from pagelog.page.selectors import is_identifier
from pagelog.page.tree import lineage

_COUNTER = re.compile(r"\D*(\d+)(?:\s*[-–]\s*\d+)?\D+(\d+)\D*")  # "Page 2 of 3", or "21–40 of 55"
_COUNTER_AT_END = r"(.*\D)?(\d+)\D+\2\D*"
_ICON_ATTRIBUTES = ("href", "src", "data-icon", "class", "d")
_LONGEST_ICON_NAME = 80


def next_icon(page: Page, icons: Sequence[Element], record_count: int) -> Element | None:
    """The icon that leads to the page's own address with its number or offset one step on."""
    changes = ((icon, _change(page, icon)) for icon in icons)
    onward = {icon: change.other or 0 for icon, change in changes if change and _is_step_on(change, icon, record_count)}
    return min(onward, key=onward.__getitem__, default=None)


def icon_rule(page: Page, icon: Element) -> RuleBody | None:
    """The rule for an icon that leads to the next page."""
    if (change := _change(page, icon)) is None:
        return None
    counted = _counted_pager(icon)
    condition = _not_at_end(counted) if counted else _not_to_first(icon, change)
    for selector in _selectors(icon):
        if {found.attr("href") for found in page.document.select(selector)} == {icon.attr("href")}:
            return RuleBody(css(selector), conditions=(condition,), pick=1)
    return None


def _change(page: Page, icon: Element) -> NumberChange | None:
    return number_change(page.url or "", page.absolute(icon.attr("href") or ""))


def _is_step_on(change: NumberChange, icon: Element, record_count: int) -> bool:
    if change.other is None or change.goes_back:
        return False
    if change.kind == "offset":
        return change.other - (change.own or 0) >= max(2, record_count)
    pager = _counted_pager(icon)
    shown = int(found[1]) if pager and (found := _COUNTER.fullmatch(text_of(pager))) else None
    own = 1 if change.own is None else change.own
    # Such a number may as well be a product's or a view's, unless the pager shows it too.
    is_page = change.kind == "page" or shown == own or (change.name == "p" and record_count > 1)
    return is_page and change.other == own + 1


def _counted_pager(icon: Element) -> Element | None:
    """The element around an icon whose only text is a counter that has not reached its end."""
    texts = ((outer, text_of(outer)) for outer in lineage(icon)[1:REACH])
    outer, text = next(((outer, text) for outer, text in texts if any(map(str.isalnum, text))), (None, ""))
    counter = _COUNTER.fullmatch(text) if len(text) <= LONGEST_LABEL else None
    return outer if counter and int(counter[1]) < int(counter[2]) else None


def _selectors(icon: Element) -> Iterator[str]:
    """Selectors that name the pager by more and more of the elements around it."""
    entry = icon.parent if isinstance(icon.parent, Element) and icon.parent.tag == "li" else icon
    later = sum(isinstance(node, Element) for node in entry.next_siblings)
    place = f":nth-last-child({later + 1})" if later else ":last-child"
    own = (_name(icon) + place if entry == icon else f"{entry.tag}{place} > {_name(icon)}") + _icon_test(icon)
    for count in range(1, REACH + 1):
        yield " > ".join([*map(_name, reversed(lineage(entry)[1 : count + 1])), own])


def _not_at_end(pager: Element) -> Atom:
    return Atom("notcontains", (Variable("S"), with_text(css(_name(pager)), _COUNTER_AT_END)))


def _not_to_first(icon: Element, change: NumberChange) -> Atom:
    """On the last of two pages, the way back may stand where the way on did, and would give the first page again."""
    name = re.findall(r"[^\W\d_]*[\W_]*$", change.name)[0]
    before = escape_regex(name) + "=" * (f"{name}=" in (icon.attr("href") or ""))
    least = "[1-9]" if change.other == 1 else r"([2-9]|[1-9]\d)"
    return Atom("hasProperty", (Variable("X"), Steps(("href",)), String(f".*{before}{least}.*")))


def _name(element: Element) -> str:
    """A generated class is better than none here, since a pager's tags are common."""
    named = [text for _, text in compound_selectors(element)[1:]]
    classes = (f"{element.tag}.{name}" for name in (element.attr("class") or "").split() if is_identifier(name))
    return next(iter(named), None) or next(classes, element.tag)


def _icon_test(icon: Element) -> str:
    """What the link draws. The innermost element is the likeliest to differ from the previous link's."""
    for inner in reversed(list(islice(icon.iter_elements(), REACH))):
        for name in _ICON_ATTRIBUTES:
            if 0 < len(value := inner.attr(name) or "") <= _LONGEST_ICON_NAME:
                return f":has({attribute_test(name, '=', value)})"
    return ""
