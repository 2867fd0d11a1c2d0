"""The `role("...")` path: finds a product's price, stock and so on by their meaning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, cast

from pagelog.elog.errors import unknown_name
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import ROLE, Item, Json, Region, Span
from pagelog.elog.syntax import Call, Rule, String
from pagelog.page import Document, Node
from pagelog.records.values import Unreadable, to_text
from pagelog.roles import ROLE_TYPES, TEXT_ROLES, VARIANTS
from pagelog.roles.main_text import heading, main_text

if TYPE_CHECKING:
    from pagelog.roles.reader import RoleReader, RoleScope

PRODUCT = "product"
_OF_VARIANTS = ROLE + VARIANTS


def role_finder(role: String) -> Finder:
    """Compile a role. Its match is a span that holds the typed value, or the Unreadable that says why there is none."""
    if (name := role.value) == VARIANTS:
        return _variants
    if name == PRODUCT:
        return _product
    if name in TEXT_ROLES:
        return partial(_text_role, name)
    if name not in ROLE_TYPES:
        raise unknown_name("role", name, (*ROLE_TYPES, *TEXT_ROLES, VARIANTS, PRODUCT), role.at)
    part = ROLE + name

    def find(evaluation: Evaluation, item: Item) -> list[Span]:
        if (scope := _scope(item)) is None:
            return []
        try:
            found = _reader(evaluation, item).read(name, scope)
        except Unreadable as doubt:
            return [Span(doubt.text, 0, len(doubt.text), item, part, doubt)]
        if found is None:
            return []
        text = found.text or to_text(found.value)
        return [Span(text, 0, len(text), item if found.node is None else found.node, part, found.value)]

    return find


def text_finder(find: Finder) -> Finder:
    """Compile `text(PATH)`. Its one match is the text of all the path's matches, with their paragraphs as lines."""

    def found(evaluation: Evaluation, scope: Item) -> list[Span]:
        items = find(evaluation, scope)
        nodes = {item for item in items if isinstance(item, Node)}
        outermost = (item for item in items if not isinstance(item, Node) or nodes.isdisjoint(item.ancestors))
        return _text_span("text", "\n".join(line for item in outermost for line in evaluation.lines(item)), scope)

    return found


def _text_role(name: str, evaluation: Evaluation, item: Item) -> list[Span]:
    if not isinstance(item, Node | Region):
        return []
    nodes = (item,) if isinstance(item, Node) else item.nodes
    read = main_text if name == "text" else heading
    return _text_span(name, read(evaluation.page, nodes, evaluation.skipped(item)), item)


def _text_span(name: str, text: str, owner: Item) -> list[Span]:
    return [Span(text, 0, len(text), owner, ROLE + name, text)] if text else []


def role_of(rules: Iterable[Rule]) -> str | None:
    """The role that every one of these rules gives, if there is one."""
    roles = set(map(_role_given, rules))
    return roles.pop() if len(roles) == 1 else None


def uses_roles(rules: Iterable[Rule]) -> bool:
    return any(call.name in ("role", "text") for call in _calls(rules))


def reads_main_text(rules: Iterable[Rule]) -> bool:
    """Whether any of the rules has `role("text")`, and so can read a PDF."""
    arguments = (call.args[0] for call in _calls(rules) if call.name == "role")
    return any(isinstance(name, String) and name.value == "text" for name in arguments)


def _calls(rules: Iterable[Rule]) -> Iterator[Call]:
    return (term for rule in rules for atom in rule.body for term in atom.walk() if isinstance(term, Call))


def _role_given(rule: Rule) -> str | None:
    for atom in rule.body:
        match atom.name, atom.args:
            case "subelem", (_, Call("role", (String(name),)), target) if target == rule.head.args[1]:
                return name
            case "subelem", (_, Call("text", _), target) if target == rule.head.args[1]:
                return "text"
    return None


def _product(evaluation: Evaluation, item: Item) -> list[Span]:
    """The title of a page that is about one product."""
    from pagelog.roles.product_page import is_product_page

    is_product = isinstance(item, Document) and is_product_page(evaluation.page)
    return role_finder(String("title"))(evaluation, item) if is_product else []


def _variants(evaluation: Evaluation, item: Item) -> list[Span]:
    if not isinstance(item, Node | Region):
        return []
    variants = _reader(evaluation, item).variants(item.nodes if isinstance(item, Region) else item)
    titles = [found.text if (found := variant.read("title")) else "" for variant in variants]
    # Consecutive pieces of one text keep their order, and none counts as nested in another.
    text, spans, start = "\n".join(f"{title} " for title in titles), [], 0
    for variant, title in zip(variants, titles, strict=True):
        spans.append(Span(text, start, start + len(title) + 1, item, _OF_VARIANTS, variant))
        start = spans[-1].end + 1
    return spans


def _scope(item: Item) -> RoleScope | None:
    if isinstance(item, Node):
        return item
    if isinstance(item, Json):
        return item.value if isinstance(item.value, dict) else None
    if isinstance(item, Region):
        return item.nodes if item.element is None else item.element
    return cast("RoleScope", item.value) if isinstance(item, Span) and item.part == _OF_VARIANTS else None


def _reader(evaluation: Evaluation, item: Item) -> RoleReader:
    skip = item.skip if isinstance(item, Region) else None
    reader: RoleReader | None = evaluation.role_readers.get(skip or None)
    if reader is None:
        from pagelog.roles.reader import RoleReader  # wrappers without roles do not load the models

        reader = RoleReader(evaluation.page, evaluation.hints, evaluation.skipped(item))
        evaluation.role_readers[skip or None] = reader
    return reader
