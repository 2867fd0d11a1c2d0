"""Write the rules for some cards of one markup that a wrapper does not take for records."""

from __future__ import annotations

from collections.abc import Sequence

from pagelog.elog import ElogWrapper, compile_elog, edit
from pagelog.errors import WrapperError
from pagelog.learning.model import RuleBody, css
from pagelog.learning.repair.card_fields import CardField
from pagelog.learning.repair.extracted_records import RowSet
from pagelog.learning.repair.field_search import regexes_of
from pagelog.learning.repair.layout_rules import Layout, merged
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.repair.record_conditions import RecordConditions
from pagelog.learning.repair.rule_replacement import with_field, with_rules_replaced
from pagelog.learning.repair.wrapper_structure import RecordKind
from pagelog.learning.signals.sampling import FULL_SAMPLE
from pagelog.learning.signals.unread_cards import unread_cards
from pagelog.learning.synthesis.selector_candidates import filters_for, is_positional, selectors_for
from pagelog.page import Element


def with_cards(sample: ElogPageSet, old: RowSet, content: PageContent, cards: Sequence[Element]) -> ElogWrapper | None:
    """The sample's wrapper with rules for these cards of one page. `old` holds the records of the good pages."""
    kind, wrapper = old.kind, sample.wrapper
    conditions = RecordConditions.of(wrapper, kind.pattern)
    selector = _selector(sample.tables[kind], content, cards)
    if selector is None or conditions.ranges:  # a range counts one rule's matches, so the cards would be extra
        return None
    body = conditions.applied(RuleBody(css(selector)).atoms())
    only_cards = with_rules_replaced(wrapper, kind.pattern, kind.document, [body])
    layout = _with_fields(ElogPageSet(only_cards, [content], sample.params, sample), old) if only_cards else None
    if layout is None or not _are_named(layout, old, sample.tables[kind].on(content)):
        return None
    text = edit.with_rules(wrapper.source, kind.pattern, kind.document, [body])
    try:
        base = compile_elog(edit.with_directive(text, "first", kind.pattern, None))
    except WrapperError:
        return None
    both = merged(base, Layout(sample), layout, below=kind.pattern, is_exception=True)
    return both if both and _adds_only_cards(sample, layout, both, kind) else None


def _selector(table: RowSet, content: PageContent, cards: Sequence[Element]) -> str | None:
    """A selector for the cards that matches nothing else, in any of the pages. One that names their list is safer."""
    records = ([row.item for row in table.on(each).rows if isinstance(row.item, Element)] for each in table.contents)
    unread = (card for own in records for card in unread_cards(own))
    allowed = {*cards, *(card for card in unread if content.page.document not in card.ancestors)}
    options = [text for _, text in selectors_for(cards[0], content.page.document) if not is_positional(text)]
    options = [text for text in options if text[0] != ">" and all(card.matches(text) for card in cards)][:FULL_SAMPLE]
    strays = {
        text: [found for each in table.contents for found in each.page.document.select(text) if found not in allowed]
        for text in sorted(options, key=lambda text: " " not in text)
    }
    if exact := next((text for text in strays if not strays[text]), None):
        return exact
    filtered = (
        text + test
        for text in sorted(strays, key=lambda text: len(strays[text]))[:1]
        for _, test in filters_for(cards, strays[text])
        if not is_positional(test) and not any(stray.matches("*" + test) for stray in strays[text])
    )
    return next(filtered, None)


def _with_fields(sample: ElogPageSet, old: RowSet) -> Layout | None:
    """Match the fields in the cards. A role reads any markup."""
    kind, wrapper, unread = old.kind, sample.wrapper, []
    if not (cards := sample.tables[kind]).rows:
        return None
    for field in (field for field in kind.fields if not field.role):
        rules = CardField(field, old, cards, sample.locale).rules(regexes_of(wrapper, field))
        if rules is not None and (changed := with_field(wrapper, kind, field, rules)):
            wrapper = changed
        else:
            unread.append(field.pattern)
    return Layout(sample.read_by(wrapper), unread)


def _are_named(layout: Layout, old: RowSet, others: RowSet) -> bool:
    """Whether each card has its key, or else a link or a title, and no other record of the page has the same."""
    keys = [field for field in old.kind.fields if field.is_key]
    cards = layout.sample.tables[old.kind].rows
    for fields in [keys] if keys else [[field] for field in old.names]:
        names = [tuple(frozenset(row.keys(field)) for field in fields) for row in (*cards, *others.rows)]
        is_read = not any(field.pattern in layout.unread for field in fields)
        if is_read and all(all(name) and names.count(name) == 1 for name in names[: len(cards)]):
            return True
    return False


def _adds_only_cards(sample: ElogPageSet, layout: Layout, both: ElogWrapper, kind: RecordKind) -> bool:
    content = layout.sample.start
    wanted = {row.item for each in (sample, layout.sample) for row in each.tables[kind].on(content).rows}
    return {row.item for row in sample.table_by(both, kind).on(content).rows} == wanted
