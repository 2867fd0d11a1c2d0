"""Make one wrapper for a site that shows two layouts: on different pages, or as a few odd cards in one list."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pagelog.elog import ElogWrapper, Instance, Link
from pagelog.learning.repair.card_rules import with_cards
from pagelog.learning.repair.extracted_records import RowSet
from pagelog.learning.repair.layout_rules import Layout, merged
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.signals.unread_cards import markup_of, unread_cards
from pagelog.page import Element, Page
from pagelog.page.urls import without_fragment
from pagelog.records.schema import Record
from pagelog.records.wrapper import Wrapper, drive


def with_both_layouts(
    one: Wrapper,
    one_pages: Sequence[Page],
    other: Wrapper,
    other_pages: Sequence[Page],
    params: Mapping[str, str] | None = None,
) -> Wrapper | None:
    """A wrapper that reads each wrapper's pages just as that one does, or None if there is none to be found.

    The two have the same patterns. Each list of pages has its start page first.
    """
    if not isinstance(one, ElogWrapper) or not isinstance(other, ElogWrapper):
        return None
    if one.checked.rules.keys() != other.checked.rules.keys() or not one_pages or not other_pages:
        return None
    samples = _sample(one, one_pages, params), _sample(other, other_pages, params)
    # A repair that lost a field no longer requires it.
    base = min(one, other, key=lambda each: sum(n in ("one", "many") for n in each.checked.declared.counts.values()))
    both = merged(base, Layout(samples[0]), Layout(samples[1]))
    if both is None or both.schema != base.schema:
        return None
    is_right = all(_results(both, sample) == _results(sample.wrapper, sample) for sample in samples)
    return both if is_right else None


def with_unread_cards(
    wrapper: Wrapper, good: Sequence[Page], page: Page, params: Mapping[str, str] | None = None
) -> Wrapper | None:
    """The wrapper with rules for the page's cards in other markup. A field that is in doubt is null in them.

    None if the page has no such cards, or if what names one of them cannot be read surely.
    """
    if not isinstance(wrapper, ElogWrapper):
        return None
    before = sample = _sample(wrapper, [*good, page], params)
    old, content = _sample(wrapper, good or [page], params), sample.contents[-1]
    for kind in (kind for kind in sample.tables if kind.parent == kind.document):
        for cards in _by_markup(sample.tables[kind].on(content)):
            models = old.tables[kind] if old.tables[kind].filled else before.tables[kind]
            if (wider := with_cards(sample, models, content, cards)) is None:
                return None
            sample = sample.read_by(wider)
    if sample is before or sample.wrapper.schema != wrapper.schema:
        return None
    # `in` uses the iterator up as it goes, so the earlier records must all be there, in their order.
    later = iter(_records(sample.wrapper, before))
    return sample.wrapper if all(record in later for record in _records(wrapper, before)) else None


def _sample(wrapper: ElogWrapper, pages: Sequence[Page], params: Mapping[str, str] | None) -> ElogPageSet:
    return ElogPageSet(wrapper, [PageContent(page) for page in pages], params)


def _by_markup(table: RowSet) -> list[list[Element]]:
    groups: dict[str, list[Element]] = {}
    for card in unread_cards([row.item for row in table.rows if isinstance(row.item, Element)]):
        groups.setdefault(markup_of(card), []).append(card)
    return list(groups.values())


def _results(wrapper: ElogWrapper, sample: ElogPageSet) -> tuple[list[Record], list[list[Link]]]:
    pages = sample.roots.items()
    roots = (wrapper.instances(content.page, root.pattern, sample.params) for content, root in pages)
    return _records(wrapper, sample), [list(_links(root)) for root in roots]


def _records(wrapper: ElogWrapper, sample: ElogPageSet) -> list[Record]:
    """The typed records of each list page, with the fields of the detail pages at hand."""
    pages = {without_fragment(content.page.url or ""): content.page for content in sample.contents}
    starts = sample.pages_of(sample.roots[sample.start].pattern)
    runs = (wrapper.start_on(content.page, sample.params) for content in starts)
    found = (drive(run, lambda request: pages.get(request.url) if request.detail else None) for run in runs)
    return [each.record for records in found for each in records]


def _links(instance: Instance) -> Iterator[Link]:
    for child in instance.children:
        yield from [child.item] if isinstance(child.item, Link) else _links(child)
