"""Small questions about where a node stands in its tree."""

from collections.abc import Sequence

from turbohtml import Element, Node

from pagelog.page.selectors import is_identifier

Scope = Node | tuple[Node, ...]  # a node, or a run of siblings


def lineage(node: Node) -> list[Element]:
    """The node, if it is an element, and its ancestors, innermost first."""
    return [element for element in (node, *node.ancestors) if isinstance(element, Element)]


def is_inside(node: Node, scope: Scope) -> bool:
    """Whether a path from the scope can reach the node. A run's members count as its children."""
    if isinstance(scope, tuple):
        return any(outer in scope for outer in (node, *node.ancestors))
    return any(outer == scope for outer in node.ancestors)


def tag_selector(element: Element) -> str:
    """The element's tag as a selector. Broken markup gives tags that CSS cannot name."""
    return element.tag if is_identifier(element.tag) else "*"


def tag_path(elements: Sequence[Element]) -> str:
    """A selector of child steps through these elements, which come innermost first."""
    return " > ".join(map(tag_selector, reversed(elements)))
