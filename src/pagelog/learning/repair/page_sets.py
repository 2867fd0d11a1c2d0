"""Some pages of a site, sorted into the kinds of page that a wrapper knows, and read by it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from pagelog.elog import ElogWrapper, Instance, Link
from pagelog.elog.syntax import Parameter, String
from pagelog.errors import UsageError
from pagelog.learning.grid import likeness
from pagelog.learning.repair.extracted_records import Cell, Row, RowSet, instances_of, rows_in
from pagelog.learning.repair.page_content import PageContent
from pagelog.learning.repair.wrapper_structure import Pager, RecordKind, WrapperField, WrapperStructure
from pagelog.learning.signals.sampling import FULL_SAMPLE
from pagelog.learning.signals.similarity import dice
from pagelog.page import Page
from pagelog.page.templates import placeholders
from pagelog.page.urls import without_fragment
from pagelog.records.schema import Field, Record
from pagelog.records.wrapper import Found, Wrapper, drive

Pages = Page | Sequence[Page]

UNSEEN_TEMPLATE = 0.6  # the similarity that is assumed when no page of a kind is known
ANY_PARAMETER = "1"  # a parameter mostly fills in an address, which is not fetched here


def _contents_of(pages: Pages) -> list[PageContent]:
    given = [pages] if isinstance(pages, Page) else list(pages) if isinstance(pages, Sequence) else []
    if not given or not all(isinstance(page, Page) for page in given):
        raise UsageError("Give a Page, or a list of Pages with the start page first.")
    return [PageContent(page) for page in given]


def start_page(pages: Pages) -> Page:
    return _contents_of(pages)[0].page


def page_sets(
    wrapper: Wrapper, good: Pages, new: Pages, params: Mapping[str, str] | None, is_sampled: bool = False
) -> tuple[PageSet, PageSet]:
    before, after = _contents_of(good), _contents_of(new)
    if not isinstance(wrapper, ElogWrapper):
        return OntologyPageSet(wrapper, before, params), OntologyPageSet(wrapper, after, params)
    old = ElogPageSet(wrapper, before, params, None, is_sampled)
    return old, ElogPageSet(wrapper, after, params, old, is_sampled)


class PageSet:
    start: PageContent
    tables: dict[RecordKind, RowSet]
    locale: str | None = None


class ElogPageSet(PageSet):
    """A page's kind is told by a link to it; failing that, by what its address and its template are like."""

    def __init__(
        self,
        wrapper: ElogWrapper,
        contents: Sequence[PageContent],
        params: Mapping[str, str] | None,
        earlier: ElogPageSet | None = None,
        is_sampled: bool = False,
    ) -> None:
        self.wrapper, self.contents, self.earlier, self.start = wrapper, contents, earlier, contents[0]
        self.params = dict.fromkeys(_parameters(wrapper), ANY_PARAMETER) | dict(params or {})
        self.locale = wrapper.checked.declared.locale
        self.structure: WrapperStructure = earlier.structure if earlier else WrapperStructure(wrapper)
        self.roots: dict[PageContent, Instance] = {}
        self.addresses: dict[str, str] = {}  # the kind of page at each
        for content in contents:
            self._place(content)
        self.tables = {kind: self._table(kind, is_sampled) for kind in self.structure.kinds}

    def read_by(self, wrapper: ElogWrapper) -> ElogPageSet:
        return ElogPageSet(wrapper, self.contents, self.params, self.earlier)

    def table_by(self, wrapper: ElogWrapper, kind: RecordKind) -> RowSet:
        """What another wrapper with the same patterns reads for one kind of record."""
        contents = self.pages_of(kind.document)
        roots = {content: wrapper.instances(content.page, kind.document, self.params) for content in contents}
        return RowSet(kind, contents, [row for content, root in roots.items() for row in rows_in(kind, content, root)])

    def pages_of(self, document: str) -> list[PageContent]:
        return [content for content, root in self.roots.items() if root.pattern == document]

    def leads(self, pager: Pager, content: PageContent) -> list[str]:
        """The addresses that a pager gives on a page."""
        return [
            link.request.url for found in instances_of(pager.pattern, self.roots[content]) for link in _links(found)
        ]

    def _table(self, kind: RecordKind, is_sampled: bool) -> RowSet:
        contents = self.pages_of(kind.document)
        return RowSet(
            kind,
            contents,
            [row for content in contents for row in rows_in(kind, content, self.roots[content], is_sampled)],
        )

    def _place(self, content: PageContent) -> None:
        url = without_fragment(content.page.url or "")
        known = (self.earlier.addresses if self.earlier else {}) | self.addresses
        document = (known.get(url) or self._likeliest(content, known)) if self.roots else None
        root = self.roots[content] = self.wrapper.instances(content.page, document, self.params)
        if len(self.structure.documents) > 1:
            self.addresses = {link.request.url: link.pattern for link in _links(root)} | self.addresses
            # Saved pages may all have been given one address, which then tells nothing.
            if url and sum(other.page.url == content.page.url for other in self.contents) == 1:
                self.addresses[url] = root.pattern

    def _likeliest(self, content: PageContent, known: Mapping[str, str]) -> str:
        def fitness(document: str) -> float:
            urls = [url for url, sort in known.items() if sort == document][-FULL_SAMPLE:]
            address = max((dice(_url_parts(url), _url_parts(content.page.url or "")) for url in urls), default=0.0)
            templates = [likeness(content.fingerprint, other.fingerprint) for other in self.pages_of(document)]
            # After a redesign, a match may be chance.
            matches = not self.earlier and bool(self.wrapper.instances(content.page, document, self.params).children)
            return address * bool(content.page.url) + max(templates, default=UNSEEN_TEMPLATE) + matches

        documents = self.structure.documents
        return max(documents, key=fitness) if documents[1:] else documents[0]


def _links(instance: Instance) -> Iterator[Link]:
    for child in instance.children:
        yield from [child.item] if isinstance(child.item, Link) else _links(child)


def _url_parts(url: str) -> set[object]:
    path, _, query = url.partition("?")
    steps = re.sub(r"\d+", "0", path).split("/")[3:]
    return {len(steps), *enumerate(steps), *(pair.partition("=")[0] for pair in query.split("&") if pair)}


def _parameters(wrapper: ElogWrapper) -> Iterator[str]:
    for term in (term for rule in wrapper.program.rules for atom in rule.body for term in atom.walk()):
        if isinstance(term, Parameter) and term.name != "1":
            yield term.name
        elif isinstance(term, String):
            yield from placeholders(term.value)


class OntologyPageSet(PageSet):
    """An ontology is run over the pages at hand. It tells its values, but not where they stand."""

    def __init__(self, wrapper: Wrapper, contents: Sequence[PageContent], params: Mapping[str, str] | None) -> None:
        self.start, self._contents, self._wrapper = contents[0], contents, wrapper
        self._params = dict.fromkeys(placeholders(wrapper.source), ANY_PARAMETER) | dict(params or {})
        self.tables = {}
        for sort in wrapper.schema.kinds:
            leaves = dict(_leaves(sort, ()))
            kind = RecordKind("", sort.name, "", tuple(leaves.values()))
            own = [found for found in self._found if wrapper.schema.kind_of(found.record) is sort]
            self.tables[kind] = RowSet(kind, [self.start], [self._row(found, leaves) for found in own])

    @cached_property
    def _found(self) -> list[Found]:
        pages = {without_fragment(content.page.url or ""): content.page for content in self._contents[1:]}
        run = self._wrapper.start_on(self.start.page, self._params, raw=True)
        return drive(run, lambda request: pages.get(request.url))

    def _row(self, found: Found, leaves: Mapping[tuple[str, ...], WrapperField]) -> Row:
        cells = {
            field: tuple(Cell.of(self.start, field, text, None, None) for text in _values(found.record, path))
            for path, field in leaves.items()
            if not found.unknown.intersection(path[:1])
        }
        return Row(self.start, None, cells)


def _leaves(outer: Field, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], WrapperField]]:
    """Each plain field with its path. An inner object's field may occur any number of times in a record."""
    for inner in outer.fields:
        own = (*path, inner.name)
        name = ".".join(own)
        if inner.fields:
            yield from _leaves(inner, own)
        elif not inner.recurs:
            yield (
                own,
                WrapperField(name, name, inner.type, "any" if path else inner.count, name in outer.key and not path),
            )


def _values(value: Record | list[object] | object, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, list):
        yield from (text for member in value for text in _values(member, path))
    elif isinstance(value, dict):
        yield from _values(value.get(path[0]), path[1:]) if path else ()
    elif value is not None and (text := str(value)):
        yield text
