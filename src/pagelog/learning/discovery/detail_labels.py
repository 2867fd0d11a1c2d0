"""The labelled values of detail pages: in tables, in definition lists and after "Label:", but not in the frame."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pagelog.elog.labels import normalize_label
from pagelog.learning.model import ColumnPlan, RuleBody, call, css
from pagelog.learning.signals.formats import LONGEST_LABEL, LONGEST_TITLE, has_digit
from pagelog.learning.signals.labels import leading_label
from pagelog.learning.signals.sampling import SCAN_LIMIT, TRIES, WIDE_SAMPLE
from pagelog.learning.signals.simple_selectors import APPEARANCE_COST, simple_selectors
from pagelog.learning.synthesis.declarations import infer_type
from pagelog.learning.synthesis.names import snake_case
from pagelog.learning.synthesis.rule_runner import Case, FieldValue
from pagelog.page import Element, Text, text_of
from pagelog.page.order import is_text_run
from pagelog.page.tables import cells_of, rows_of
from pagelog.page.tree import lineage

MOST_LABELS = 60
MOST_WORDS = 4  # before a colon; more are the start of a sentence
GROUP_REACH = 3  # levels from a value up to the block that it shares with the other facts

_NO_LABELS = "script, style, noscript, title, h1, a, button, select, textarea, label[for], pre, code, nav"
_CONTROLS = "input, select, textarea, button"
_FRAME = "nav, dialog, [role=navigation], [role=contentinfo], [role=banner], [role=dialog]"
_MARGIN = ":is(header, footer, #header, #footer, .footer, .site-footer):not(:is(main, article) *, :has(h1))"
_OF_OTHERS = re.compile(
    r"(?<![a-z])(?:related|similar|recommend\w*|upsells?|cross-?sells?|popular|recent\w*|comments?|commentlist|reviews"
    r"|breadcrumbs?|cookies?|newsletter|mini-?cart|cart-drawer)(?![a-z])"
)


@dataclass(frozen=True, slots=True)
class _Label:
    text: str
    is_tagged: bool  # it is a `th` or a `dt`. A colon, a first cell or a class may be something else.
    is_repeated: bool  # several pages show it as a label
    own: list[list[FieldValue]]  # on each page, the values that belong to that page's record

    @property
    def texts(self) -> list[tuple[str, ...]]:
        return [tuple(dict.fromkeys(value.text for value in values)) for values in self.own]

    @property
    def elements(self) -> list[Element]:
        return [value.element for values in self.own for value in values if value.element]


def labelled_columns(pages: Sequence[Case], listing: Case) -> Iterator[ColumnPlan]:
    """A column for each label whose value differs between the pages, or that stands among such labels."""
    labels = [label for label in _labels(pages, listing) if _has_values(label)]
    varying = [label for label in labels if len(pages) == 1 or (label.is_repeated and _varies(label))]
    groups = {_group_of(element) for label in varying for element in label.elements}
    for label in labels[:MOST_LABELS]:
        is_rare = label.is_tagged and not all(label.texts)
        beside = map(_group_of if label.is_repeated or label.is_tagged else _list_of, label.elements)
        is_fact = label in varying or is_rare or not groups.isdisjoint(beside)
        if is_fact and (rule := _rule(label, pages)):
            yield _column(label, rule, pages[0])


def _varies(label: _Label) -> bool:
    return len(set(filter(None, label.texts))) > 1


def _labels(pages: Sequence[Case], listing: Case) -> Iterator[_Label]:
    spellings: dict[str, list[tuple[str, bool, Case]]] = defaultdict(list)
    for page in pages:
        for text, is_tagged in _labels_in(page):
            spellings[normalize_label(text)].append((text, is_tagged, page))
    for found in list(spellings.values())[:WIDE_SAMPLE]:
        rule = RuleBody(call("label", text := found[0][0]))
        read = [page.read(rule) for page in pages]
        everywhere = set.intersection(*({value.text for value in values} for values in read))
        # What every page repeats is the frame's, if the list shows it too or a page has another value besides.
        has_other = len(pages) > 1 and any(value.text not in everywhere for values in read for value in values)
        frame = everywhere if has_other else everywhere & _outside_records(listing, rule)
        own = [_own(values, frame, page) for values, page in zip(read, pages, strict=True)]
        yield _Label(text, any(is_tagged for _, is_tagged, _ in found), len({page for *_, page in found}) > 1, own)


def _outside_records(listing: Case, rule: RuleBody) -> set[str]:
    """A label's value on the list's page, unless it has one for each record."""
    values = listing.read(rule)
    return {value.text for value in values} if len(values) < TRIES else set()


def _labels_in(page: Case) -> Iterator[tuple[str, bool]]:
    document = page.page.document
    for element in document.select("dt, th, td:first-child, [class*=label i]:not(label, a, button)")[:SCAN_LIMIT]:
        text = text_of(element).rstrip(":： ")
        if _is_wording(text) and _names_one_value(element) and not element.closest(_NO_LABELS):
            yield text, element.matches("dt, th:has(+ td)")
    for run in document.descendants:
        if isinstance(run, Text) and (":" in run.data or "：" in run.data) and is_text_run(run):
            # The colon may follow the label's own element.
            before = run.previous_sibling if run.data.lstrip()[0] in ":：" else None
            label = leading_label(" ".join(f"{text_of(before) if before else ''}{run.data}".split()), "")
            is_short = label and len(label.split()) <= MOST_WORDS
            if label and is_short and _is_wording(label) and not lineage(run)[0].closest(_NO_LABELS):
                yield label, False


def _is_wording(text: str) -> bool:
    return 1 < len(text) <= LONGEST_LABEL and text[0].isalpha() and not text.endswith(("?", ".", "!"))


def _names_one_value(element: Element) -> bool:
    """Whether an element names one value. A header over many rows does not, nor the first cell of a wide row."""
    row, table = element.parent, element.closest("table")
    if element.tag not in ("th", "td") or not isinstance(row, Element) or not table:
        return element.tag == "dt" or (not has_digit(element.text) and len(element.text.split()) <= MOST_WORDS)
    cells = cells_of(row)
    if all(cell.tag == "th" for cell in cells):
        return len(cells) > 1 and len(list(rows_of(table))) == 2
    return len(cells) == 2 or (element.tag == "th" and all(cell.tag == "th" for cell in cells[::2]))


def _own(values: Sequence[FieldValue], frame: set[str], page: Case) -> list[FieldValue]:
    """The values of the page's own record. Of those in several places, they are the ones nearest to its heading."""
    around = set(lineage(heading)) if (heading := page.page.document.select_one("h1")) else set()
    by_depth: dict[int, list[FieldValue]] = defaultdict(list)
    for value in values:
        if value.text not in frame and value.element and not _is_foreign(value.element, around):
            by_depth[len(around.intersection(lineage(value.element)))].append(value)
    return by_depth[max(by_depth)] if by_depth else []


def _is_foreign(element: Element, around_heading: set[Element]) -> bool:
    if element.closest(_FRAME) or element.closest(_MARGIN) or element.select_one(_CONTROLS):
        return True
    blocks = (outer for outer in lineage(element)[1:] if outer not in around_heading and outer.tag != "body")
    return any(_OF_OTHERS.search(f"{outer.attr('class')} {outer.attr('id')}".lower()) for outer in blocks)


def _has_values(label: _Label) -> bool:
    """Whether each page has at most one value, or one term's several definitions. Longer ones are prose."""
    texts = [text for some in label.texts for text in some]
    if not texts or (not label.is_tagged and max(map(len, texts)) > LONGEST_TITLE):
        return False
    lists = (values for values, some in zip(label.own, label.texts, strict=True) if len(some) > 1)
    return all(_are_of_one_term([value.element for value in values]) for values in lists)


def _are_of_one_term(elements: Sequence[Element | None]) -> bool:
    return all(one and one.tag == "dd" for one in elements) and len({one.parent for one in elements if one}) == 1


def _list_of(element: Element) -> Element | None:
    return next((outer for outer in lineage(element)[: GROUP_REACH + 1] if outer.tag in ("table", "dl", "ul")), None)


def _group_of(element: Element) -> Element:
    """The block of facts that a value stands in: its table or list, or else the first that holds more than it."""
    outers = lineage(element)[: GROUP_REACH + 1]
    fuller = (outer for outer in outers if len(re.findall("[:：]", outer.text)) > 1 or len(outer.select("* > *")) > 4)
    return _list_of(element) or next(fuller, outers[-1])


def _rule(label: _Label, pages: Sequence[Case]) -> RuleBody | None:
    """The label's rule. Where the frame or other records have that label too, it is confined to the record's block."""
    outers = [outer for outer in lineage(label.elements[0]) if outer.tag not in ("body", "html")]
    blocks = [None, *(css(selector) for outer in reversed(outers) for selector in _selectors(outer))]
    rules = (RuleBody(call("label", label.text), within=block) for block in blocks)
    wanted = list(map(set, label.texts))
    return next((rule for rule in rules if [{one.text for one in page.read(rule)} for page in pages] == wanted), None)


def _selectors(element: Element) -> list[str]:
    tags = [element.tag] if element.tag in ("main", "article", "aside", "dl", "table") else []
    return [*tags, *(one.text for one in simple_selectors(element)[:TRIES] if one.cost < APPEARANCE_COST)]


def _column(label: _Label, rule: RuleBody, page: Case) -> ColumnPlan:
    name, texts = snake_case(label.text), [text for some in label.texts for text in some]
    if any(len(some) > 1 for some in label.texts):
        return ColumnPlan(name, (rule,), None, "any")
    # A few values do not show that the next one is typed too, and people write prices in many ways.
    type = infer_type(name, [rule], texts, page.runner.evaluation.hints) if len(texts) >= TRIES else "text"
    is_plain = type == "text" or (type == "money" and page.runner.product_odds <= 0)
    return ColumnPlan(name, (rule,), None if is_plain else type, "optional")
