"""Compiles paths to the HTML parser's native selectors."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from pagelog.elog import labels
from pagelog.elog.declared_paths import declared_finder
from pagelog.elog.errors import ElogError
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Region, Span, node_of
from pagelog.elog.role_paths import role_finder, text_finder
from pagelog.elog.strings import Definition
from pagelog.elog.syntax import ANY_LEVELS, Call, Steps, String, Term, TestedPath
from pagelog.errors import WrapperError
from pagelog.page import Document, Element, Node, Text
from pagelog.page.order import is_text_run
from pagelog.page.selectors import alternatives, attribute_of, css_mistake, holder_of, xpath_mistake
from pagelog.records.concepts import Concept

CONTENT = "content"
_TOKEN_LISTS = ("class", "rel")
_MAX_ROW_STEPS = 6  # each doubles the selector


class Paths:
    """Compiles the paths of one rule.

    `concepts` gives the concept of each `\\var`, and `removes` says whether the program has a @remove.
    """

    def __init__(self, concepts: Mapping[str, Concept], removes: bool) -> None:
        self.concepts, self.removes = concepts, removes

    def finder(self, path: Term, any_depth: bool = False) -> Finder:
        """Compile a path to a finder that returns its matches in document order."""
        match path:
            case TestedPath(inner, tests):
                find = self.finder(inner, any_depth)
                for test in tests:
                    find = _passing(find, self.test(test.name, test.value))
                return find
            case Steps(names):
                find = _with_regions(_steps((ANY_LEVELS, *names) if any_depth else names, path.at))
            case Call("css", (String(selector) as text,)):
                if reason := css_mistake(selector):
                    raise ElogError(reason, text.at)
                find = _css(", ".join(alternatives(selector)))
            case Call("xpath", (String(expression) as text,)):
                if reason := xpath_mistake(expression):
                    raise ElogError(reason, text.at)
                find = _xpath(expression)
            case Call("label", (String(label),)):
                find = labels.values_after(_with_regions(labels.named(label)), label)
            case Call("column", (String(header),)):
                find = labels.under_header(header)
            case Call("role", (String() as role,)):
                find = role_finder(role)
            case Call("text", (inner,)):
                find = text_finder(self.finder(inner, any_depth))
            case Call("declared", (String() as property,)):
                find = declared_finder(property)
            case Call("nearest", (inner,)):
                find = labels.nearest(self.finder(inner, any_depth=True))
            case Call("without", (inner, unwanted)):
                find = _without(self.finder(inner, any_depth), self.finder(unwanted, any_depth=True))
            case _:
                raise ElogError('expected a path, as in .*.td or css("td.price").', path.at)
        return _passing(find, _is_kept) if self.removes else find

    def test(self, name: str, value: Term) -> Callable[[Evaluation, Item], bool]:
        name, fits = name.lower(), Definition(value, self.concepts).fits

        def passes(evaluation: Evaluation, item: Item) -> bool:
            text = evaluation.attribute(item, name)
            if text is None:
                return False
            return fits(evaluation, text.strip()) or (
                name in _TOKEN_LISTS and any(fits(evaluation, token) for token in text.split())
            )

        return passes


def native_selector(path: Term) -> str | None:
    """Return the CSS selector that is equivalent to a path, if there is one."""
    match path:
        case Call("css", (String(selector),)):
            return ", ".join(alternatives(selector))
        case Steps(names) if names[-1] not in (CONTENT, ANY_LEVELS):
            return _selector(names, from_document=False)
    return None


def _is_kept(evaluation: Evaluation, item: Item) -> bool:
    return (item.nodes[0] if isinstance(item, Region) else item) not in evaluation.removed


def _passing(find: Finder, test: Callable[[Evaluation, Item], bool]) -> Finder:
    return lambda evaluation, scope: [item for item in find(evaluation, scope) if test(evaluation, item)]


def _css(selector: str) -> Finder:
    in_run = _with_regions(lambda _, parent: parent.select(selector))
    return lambda evaluation, scope: scope.select(selector) if type(scope) is Element else in_run(evaluation, scope)


def _with_regions(find: Callable[[Evaluation, Node], list[Item] | list[Element]]) -> Finder:
    """Extend a search in a node to runs of siblings. Their parent is searched once, and the matches shared out."""

    def found(evaluation: Evaluation, scope: Item) -> list[Item] | list[Element]:
        if isinstance(scope, Node):
            return find(evaluation, scope)
        if not isinstance(scope, Region):
            return []
        items = [item for member in scope.nodes for item in by_member(evaluation, member.parent).get(member, ())]
        return [_excluding(item, scope.skip) for item in items if item not in scope.skip] if scope.skip else items

    def by_member(evaluation: Evaluation, parent: Node | None) -> dict[Node | None, list[Item]]:
        matches: dict[Node | None, list[Item]] | None = evaluation.cache.get((find, parent))
        if matches is None:
            matches = evaluation.cache[find, parent] = {}
            for item in find(evaluation, parent) if parent is not None else ():
                node = node_of(item)
                while node is not None and node.parent != parent:
                    node = node.parent
                matches.setdefault(node, []).append(item)
        return matches

    return found


def _excluding(item: Item, skip: frozenset[Node]) -> Item:
    """Return the item with the nodes in `skip` left out."""
    if isinstance(item, Region):
        return item._replace(skip=item.skip | skip) if skip else item
    if isinstance(item, Element) and not skip.isdisjoint(item.descendants):
        return Region(tuple(item), skip, element=item)
    return item


def _steps(names: tuple[str, ...], at: int) -> Callable[[Evaluation, Node], list[Item]]:
    wants_text = names[-1] == CONTENT
    names = names[:-1] if wants_text else names
    if CONTENT in names:
        raise ElogError(f"`{CONTENT}` is text, so it can only be a path's last step.", at)
    if names.count("tr") > _MAX_ROW_STEPS:
        raise ElogError(f"a path has at most {_MAX_ROW_STEPS} `tr` steps. Skip levels with `*`.", at)
    itself = all(name == ANY_LEVELS for name in names)
    from_element, from_document = (_selector(names, document) for document in (False, True))

    def find(_: Evaluation, scope: Node) -> list[Item]:
        document = isinstance(scope, Document)
        selector = from_document if document else from_element
        found: list[Item] = [scope] if itself and not document else []
        if selector:
            found += scope.select(selector)
        if not wants_text:
            return found
        owners = set(found)
        return [
            node for node in scope.descendants if type(node) is Text and node.parent in owners and is_text_run(node)
        ]

    return find


def _selector(names: tuple[str, ...], from_document: bool) -> str:
    if not names:
        return "body" if from_document else ""
    selector, deep = "" if from_document else ":scope", False
    for name in names:
        tag = name.replace(":", "\\:")
        if name == ANY_LEVELS:
            deep = True
            continue
        if deep:
            selector = f"{selector} {tag}"
        elif not selector:
            selector = f"{tag}:is(:root, :root > *, :root > body > *)"
        elif name == "tr":
            selector = f":is({selector}, {selector} > :is(tbody, thead, tfoot)) > tr"
        else:
            selector = f"{selector} > {tag}"
        deep = False
    return (f"{selector}, {selector} *" if selector else "*") if deep else selector


def _xpath(expression: str) -> Finder:
    def from_node(evaluation: Evaluation, node: Node) -> list[Item]:
        try:
            result = node.xpath(expression, smart_strings=True)
        except (ValueError, TypeError) as error:
            raise WrapperError(f"invalid XPath {expression}: {error}.") from None
        if not isinstance(result, list):
            result = [str(result).lower().removesuffix(".0") if isinstance(result, bool | float) else result]
        return [
            _xpath_string(item, node, number) if isinstance(item, str) else item
            for number, item in enumerate(result)
            if not evaluation.removed or holder_of(item) not in evaluation.removed
        ]

    def find(evaluation: Evaluation, scope: Item) -> list[Item]:
        if not isinstance(scope, Region):
            return from_node(evaluation, scope) if isinstance(scope, Node) else []
        if expression.strip() == ".":
            return [scope]
        nodes = (scope.element,) if scope.element else scope.nodes
        items = dict.fromkeys(item for node in nodes for item in from_node(evaluation, node))
        return [_excluding(item, scope.skip) for item in items if item not in scope.skip] if scope.skip else list(items)

    return find


def _xpath_string(text: str, scope: Node, number: int) -> Span:
    """Wrap an XPath's string result. An attribute becomes the same item that `subatt` gives, so `@href` is a link."""
    name = attribute_of(text)
    return Span(str(text), 0, len(text), holder_of(text) if name else scope, name or number)


def _without(find: Finder, unwanted: Finder) -> Finder:
    return lambda evaluation, scope: [
        _excluding(item, skip) if (skip := whole_trees(unwanted(evaluation, item))) else item
        for item in find(evaluation, scope)
    ]


def whole_trees(items: list[Item]) -> frozenset[Node]:
    """Return the items' nodes and all their descendants."""
    nodes: set[Node] = set()
    for item in items:
        for node in item.nodes if isinstance(item, Region) else (item,):
            if isinstance(node, Node) and node not in nodes:
                nodes.update((node, *node.descendants))
    return frozenset(nodes)
