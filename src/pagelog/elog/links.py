"""Document rules: from a link, a template or a form to the page that is wanted."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from pagelog.elog.evaluation import Bindings, Evaluation
from pagelog.elog.items import Item, Link, Region
from pagelog.elog.syntax import Atom, Binding, Call, Listing, Number, Pair, Parameter, String, Term, Variable
from pagelog.errors import UsageError
from pagelog.page import Element, Node
from pagelog.page.forms import submission
from pagelog.page.templates import fill, placeholders
from pagelog.page.urls import without_fragment
from pagelog.records.wrapper import Request

Requester = Callable[[Evaluation, Bindings], Request | None]
_Text = Callable[[Evaluation, Bindings], str]

_NO_PAGES = ("javascript:", "mailto:", "tel:")
_REMEMBERED = 50_000  # records of a counter's pages; past that, only its first page's and the latest are kept


@dataclass(eq=False)
class Series:
    """A counter's pages. Each is asked for when the one before it has given something new."""

    request_for: Callable[[int], Request | None]
    number: int
    step: int
    last: int | None
    _first: frozenset[int] | None = None
    _known: set[int] = field(default_factory=set)

    def is_new(self, marks: set[int]) -> bool:
        """Whether a page, given by its records' hashes, has any that no earlier page had."""
        self._first = frozenset(marks) if self._first is None else self._first
        new = not marks <= self._known
        self._known = (self._known if len(self._known) < _REMEMBERED else set(self._first)) | marks
        return new

    def following(self, link: Link) -> Link | None:
        self.number += self.step
        ended = self.last is not None and (self.number - self.last) * self.step > 0
        request = None if ended else self.request_for(self.number)
        if request is None:
            return None
        return Link(link.pattern, Request(request.url, request.form, speculative=True), link.rule, self)


def requester(atom: Atom) -> Requester:
    address = atom.args[0].value if isinstance(atom.args[0], Binding) else atom.args[0]
    match atom.name, address:
        case "getDocumentOfHref", Variable(name):
            return lambda evaluation, bindings: _request(evaluation, _href(evaluation, bindings[name]))
        case "submitForm", Variable(name):
            fields = _fields(atom.args[1])
            return lambda evaluation, bindings: _submit(evaluation, bindings[name], fields(evaluation, bindings))
        case _, Call("post", (target, listing)):
            url, fields = _text(target, encode=True), _fields(listing)
            return lambda evaluation, bindings: _request(
                evaluation, url(evaluation, bindings), tuple(fields(evaluation, bindings))
            )
        case _, Call(_, (template,)):
            address = template
    url = _text(address, encode=True)
    return lambda evaluation, bindings: _request(evaluation, url(evaluation, bindings))


def needs_source(atom: Atom) -> bool:
    """Whether a start rule's address is the source, or is relative to it."""
    address = next(part for part in atom.walk() if isinstance(part, String | Parameter))
    return address.name == "1" if isinstance(address, Parameter) else "://" not in address.value


def whole_number(term: Term, evaluation: Evaluation) -> int:
    if isinstance(term, Number):
        return int(term.value)
    assert isinstance(term, Parameter)
    try:
        return int(evaluation.parameter(term.name))
    except ValueError:
        raise UsageError(f"The parameter {term.name} must be a whole number.") from None


def _text(term: Term, encode: bool) -> _Text:
    match term:
        case Variable(name):
            return lambda evaluation, bindings: evaluation.text(bindings[name]).strip()
        case Parameter(name):
            return lambda evaluation, _: evaluation.parameter(name)
        case Number(number):
            return lambda *_: str(number)
    assert isinstance(term, String)
    names = [name for name in placeholders(term.value) if name[0].isupper()]
    return lambda evaluation, bindings: fill(
        term.value, {**evaluation.params, **{name: evaluation.text(bindings[name]).strip() for name in names}}, encode
    )


def _fields(listing: Term) -> Callable[[Evaluation, Bindings], list[tuple[str, str]]]:
    assert isinstance(listing, Listing)
    texts = [(pair.name, _text(pair.value, encode=False)) for pair in listing.members if isinstance(pair, Pair)]
    return lambda evaluation, bindings: [(name, text(evaluation, bindings)) for name, text in texts]


def _request(
    evaluation: Evaluation, href: str | None, form: tuple[tuple[str, str], ...] | None = None
) -> Request | None:
    """None for a link that leads to no page. The fetcher refuses, and reports, a scheme that it does not follow."""
    if href is None or (form is None and (href.strip()[:1] in ("", "#") or href.strip().lower().startswith(_NO_PAGES))):
        return None
    url = _with_query(evaluation.page.url or "", href) if href.startswith("&") else evaluation.page.absolute(href)
    return Request(without_fragment(url), form)


def _with_query(url: str, added: str) -> str:
    """`&page=2` keeps the rest of the query, where `?page=2` would drop it."""
    path, _, query = without_fragment(url).partition("?")
    replaced = {name for name, _ in parse_qsl(added, keep_blank_values=True)}
    kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] not in replaced]
    return f"{path}?{'&'.join([*kept, added[1:]])}"


def _elements(item: Item) -> Iterable[Node]:
    if isinstance(item, Region):
        return (item.element,) if item.element else item.nodes
    return (item,) if isinstance(item, Node) else ()


def _href(evaluation: Evaluation, item: Item) -> str | None:
    return link_of(evaluation, item, ("href", "src"))


def link_of(evaluation: Evaluation, item: Item, attributes: tuple[str, ...]) -> str | None:
    """A tree's own link, else the only one inside it, else that of the anchor around it."""
    for name in attributes:
        if own := evaluation.attribute(item, name):
            return own
    nodes = _elements(item)
    inner = {
        anchor.attr("href") for node in nodes for anchor in (node.closest("a[href]"), *node.select("a[href]")) if anchor
    }
    return inner.pop() if len(inner) == 1 else None


def _submit(evaluation: Evaluation, item: Item, fields: list[tuple[str, str]]) -> Request | None:
    if not isinstance(item, Element) or not (sent := submission(evaluation.page, item, fields)):
        return None
    url, form, posts = sent
    return Request(url, tuple(form)) if posts else Request(f"{url.partition('?')[0]}?{urlencode(form)}")
