"""Some pages of a site, sorted into the kinds of page that a wrapper knows, and read by it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from pagelog.elog import ElogWrapper, Instance, Link
from pagelog.elog.syntax import Parameter, String
from pagelog.errors import UsageError
from pagelog.learning.grid import likeness
from pagelog.learning.repair.extracted_records import Cell, Row, Table, instances_of, rows_in
from pagelog.learning.repair.page_content import View
from pagelog.learning.repair.wrapper_structure import Anatomy, Pager, Part, Slot
from pagelog.learning.signals.similarity import overlap
from pagelog.page import Page
from pagelog.page.templates import placeholders
from pagelog.page.urls import without_fragment
from pagelog.records.schema import Field, Record
from pagelog.records.wrapper import Found, Wrapper

Pages = Page | Sequence[Page]

ADDRESSES_COMPARED = 20
UNSEEN_TEMPLATE = 0.6  # how like a kind of page we take one to be, while we have none of that kind
ANY_PARAMETER = "1"  # a parameter mostly fills in an address, which is not fetched here


def _views_of(pages: Pages) -> list[View]:
    given = [pages] if isinstance(pages, Page) else list(pages) if isinstance(pages, Sequence) else []
    if not given or not all(isinstance(page, Page) for page in given):
        raise UsageError("Give a Page, or a list of Pages with the start page first.")
    return [View(page) for page in given]


def samples_of(
    wrapper: Wrapper, good: Pages, new: Pages, params: Mapping[str, str] | None, is_glance: bool = False
) -> tuple[Sample, Sample]:
    before, after = _views_of(good), _views_of(new)
    if not isinstance(wrapper, ElogWrapper):
        return OntologySample(wrapper, before, params), OntologySample(wrapper, after, params)
    old = ElogSample(wrapper, before, params, None, is_glance)
    return old, ElogSample(wrapper, after, params, old, is_glance)


class Sample:
    start: View
    tables: dict[Part, Table]
    locale: str | None = None


class ElogSample(Sample):
    """A page's kind is told by a link to it; failing that, by what its address and its template are like."""

    def __init__(
        self,
        wrapper: ElogWrapper,
        views: Sequence[View],
        params: Mapping[str, str] | None,
        earlier: ElogSample | None = None,
        is_glance: bool = False,
    ) -> None:
        self.wrapper, self.views, self.earlier, self.start = wrapper, views, earlier, views[0]
        self.params = dict.fromkeys(_parameters(wrapper), ANY_PARAMETER) | dict(params or {})
        self.locale = wrapper.checked.declared.locale
        self.anatomy: Anatomy = earlier.anatomy if earlier else Anatomy(wrapper)
        self.roots: dict[View, Instance] = {}
        self.addresses: dict[str, str] = {}  # the kind of page at each
        for view in views:
            self._place(view)
        self.tables = {part: self._table(part, is_glance) for part in self.anatomy.parts}

    def read_by(self, wrapper: ElogWrapper) -> ElogSample:
        return ElogSample(wrapper, self.views, self.params, self.earlier)

    def table_by(self, wrapper: ElogWrapper, part: Part) -> Table:
        """What another wrapper of the same build reads from one part's pages."""
        views = self.pages_of(part.document)
        roots = {view: wrapper.instances(view.page, part.document, self.params) for view in views}
        return Table(part, views, [row for view, root in roots.items() for row in rows_in(part, view, root)])

    def pages_of(self, document: str) -> list[View]:
        return [view for view, root in self.roots.items() if root.pattern == document]

    def leads(self, pager: Pager, view: View) -> list[str]:
        """The addresses that a pager gives on a page."""
        return [link.request.url for found in instances_of(pager.pattern, self.roots[view]) for link in _links(found)]

    def _table(self, part: Part, is_glance: bool) -> Table:
        views = self.pages_of(part.document)
        return Table(part, views, [row for view in views for row in rows_in(part, view, self.roots[view], is_glance)])

    def _place(self, view: View) -> None:
        url = without_fragment(view.page.url or "")
        known = (self.earlier.addresses if self.earlier else {}) | self.addresses
        document = (known.get(url) or self._likeliest(view, known)) if self.roots else None
        root = self.roots[view] = self.wrapper.instances(view.page, document, self.params)
        if len(self.anatomy.documents) > 1:
            self.addresses = {link.request.url: link.pattern for link in _links(root)} | self.addresses
            # Saved pages may all have been given one address, which then tells nothing.
            if url and sum(other.page.url == view.page.url for other in self.views) == 1:
                self.addresses[url] = root.pattern

    def _likeliest(self, view: View, known: Mapping[str, str]) -> str:
        def fitness(document: str) -> float:
            urls = [url for url, kind in known.items() if kind == document][-ADDRESSES_COMPARED:]
            address = max((overlap(_build_of(url), _build_of(view.page.url or "")) for url in urls), default=0.0)
            templates = [likeness(view.fingerprint, other.fingerprint) for other in self.pages_of(document)]
            # After a redesign, a match may be chance.
            matches = not self.earlier and bool(self.wrapper.instances(view.page, document, self.params).children)
            return address * bool(view.page.url) + max(templates, default=UNSEEN_TEMPLATE) + matches

        documents = self.anatomy.documents
        return max(documents, key=fitness) if documents[1:] else documents[0]


def _links(instance: Instance) -> Iterator[Link]:
    for child in instance.children:
        yield from [child.item] if isinstance(child.item, Link) else _links(child)


def _build_of(url: str) -> set[object]:
    path, _, query = url.partition("?")
    steps = re.sub(r"\d+", "0", path).split("/")[3:]
    return {len(steps), *enumerate(steps), *(pair.partition("=")[0] for pair in query.split("&") if pair)}


def _parameters(wrapper: ElogWrapper) -> Iterator[str]:
    for term in (term for rule in wrapper.program.rules for atom in rule.body for term in atom.walk()):
        if isinstance(term, Parameter) and term.name != "1":
            yield term.name
        elif isinstance(term, String):
            yield from placeholders(term.value)


class OntologySample(Sample):
    """An ontology is run over the pages at hand. It tells its values, but not where they stand."""

    def __init__(self, wrapper: Wrapper, views: Sequence[View], params: Mapping[str, str] | None) -> None:
        self.start, self._views, self._wrapper = views[0], views, wrapper
        self._params = dict.fromkeys(placeholders(wrapper.source), ANY_PARAMETER) | dict(params or {})
        self.tables = {}
        for kind in wrapper.schema.kinds:
            leaves = dict(_leaves(kind, ()))
            part = Part("", kind.name, "", tuple(leaves.values()))
            own = [found for found in self._found if wrapper.schema.kind_of(found.record) is kind]
            self.tables[part] = Table(part, [self.start], [self._row(found, leaves) for found in own])

    @cached_property
    def _found(self) -> list[Found]:
        pages = {without_fragment(view.page.url or ""): view.page for view in self._views[1:]}
        run = self._wrapper.start_on(self.start.page, self._params, raw=True)
        while requests := run.wanted():
            for request in requests:
                if page := pages.get(request.url):
                    run.feed(request, page)
                else:
                    run.skip(request)
        return run.records()

    def _row(self, found: Found, leaves: Mapping[tuple[str, ...], Slot]) -> Row:
        cells = {
            slot: tuple(Cell.of(self.start, slot, text, None, None) for text in _values(found.record, path))
            for path, slot in leaves.items()
            if not found.unknown.intersection(path[:1])
        }
        return Row(self.start, None, cells)


def _leaves(field: Field, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Slot]]:
    """The count of an inner object's field says nothing of how many a record has."""
    for inner in field.fields:
        own = (*path, inner.name)
        name = ".".join(own)
        if inner.fields:
            yield from _leaves(inner, own)
        elif not inner.recurs:
            yield own, Slot(name, name, inner.type, "any" if path else inner.count, name in field.key and not path)


def _values(value: Record | list[object] | object, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list):
        yield from (text for member in value for text in _values(member, path))
    elif isinstance(value, dict):
        yield from _values(value.get(path[0]), path[1:]) if path else ()
    elif value is not None and (text := str(value)):
        yield text
