"""Numbers a page's nodes in document order. The numbering is built on first use."""

from __future__ import annotations

from itertools import count

from turbohtml import Document, Element, Node, Text

from pagelog.page.text import UNSEEN

_NEVER_SHOWN = UNSEEN | {"base", "link", "meta"}


class Order:
    """Nodes numbered in document order. A subtree has the numbers from its `start` up to its `end`, exclusive."""

    def __init__(self, document: Document) -> None:
        self.nodes: list[Node] = [document, *document.descendants]
        self.start: dict[Node, int] = dict(zip(self.nodes, count()))
        self.end = _Ends(self.start)

    def extent(self, first: Node, last: Node | None = None) -> range:
        """The numbers of a node and all that it holds, or of the siblings from `first` to `last`."""
        return range(self.start[first], self.end[first if last is None else last])


class _Ends(dict[Node, int]):
    """The number just past each node's subtree, computed when it is first asked for."""

    def __init__(self, start: dict[Node, int]) -> None:
        self._start = start

    def __missing__(self, node: Node) -> int:
        closed = [node]  # these all end at the same place
        while (following := node.next_sibling) is None and node.parent is not None and node.parent not in self:
            closed.append(node := node.parent)
        if following is not None:
            end = self._start[following]
        else:
            end = len(self._start) if node.parent is None else self[node.parent]
        self.update(dict.fromkeys(closed, end))
        return end


def is_text_run(node: Node) -> bool:
    """Whether a node is a non-blank run of text, outside unseen elements such as scripts."""
    if not isinstance(node, Text) or not node.data.strip():
        return False
    return not (isinstance(node.parent, Element) and node.parent.tag in UNSEEN)


def is_leaf(node: Node) -> bool:
    """Whether a node is a non-blank run of text, or an empty element that may be shown, such as an image."""
    if isinstance(node, Element):
        return node.tag not in _NEVER_SHOWN and node.select_one("*") is None and not node.text.strip()
    return is_text_run(node)
