"""The visible text of nodes, as one string or as lines."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable

import turbohtml
from turbohtml import Document, Element, Node, Text

UNSEEN = frozenset({"head", "iframe", "noembed", "noframes", "script", "style", "template", "title"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th"})
BLOCKS = frozenset(
    """address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup option p pre section
    summary table tbody textarea tfoot thead tr ul""".split()  # noqa: SIM905
)

_NOT_PLAIN = ",".join([*sorted(UNSEEN | CELLS | BLOCKS), "[hidden]", "[style*=none i]"])
_NO_DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.IGNORECASE).search
_LINE_END = "\0"  # the parser leaves no NUL in a page's text


def text_of(node: Node) -> str:
    """The visible text, white space collapsed. An unseen element, such as a script, gives its own text."""
    if node.select_one(_NOT_PLAIN) is None:
        return " ".join(node.text.split())
    return " ".join(_flow((node,), (), " ").split())


def text_of_html(markup: str) -> str:
    """The visible text of a piece of HTML."""
    return text_of(turbohtml.parse(markup, positions=False))


def text_of_all(nodes: Iterable[Node], skip: Container[Node] = ()) -> str:
    """The visible text of siblings, without the nodes in `skip`."""
    return " ".join(_flow(nodes, skip, " ").split())


def lines_of(*nodes: Node, skip: Container[Node] = (), shown: Container[Node] = ()) -> list[str]:
    """The non-blank lines that a browser would show, if it wrapped none. Elements in `shown` count though hidden."""
    lines = (" ".join(line.split()) for line in _flow(nodes, skip, _LINE_END, shown).split(_LINE_END))
    return [line for line in lines if line]


def is_hidden(element: Element) -> bool:
    """Whether the markup itself hides an element. Style sheets are not read."""
    if element.tag in UNSEEN or element.attr("hidden") not in (None, "until-found"):
        return True
    return bool((style := element.attr("style")) and _NO_DISPLAY(style))


def _flow(nodes: Iterable[Node], skip: Container[Node], line_end: str, shown: Container[Node] = ()) -> str:
    # A stack, since pages may nest deeper than Python can recurse.
    roots = list(nodes)
    chosen = roots[0] if len(roots) == 1 else None
    parts: list[str] = []
    stack = [(iter(roots), "")]
    around = roots[0].parent if roots and line_end == _LINE_END else None
    # Inside <pre>, a line end in the source is shown as one.
    depth_of_pre = int(isinstance(around, Element) and around.closest("pre") is not None)
    while stack:
        for node in stack[-1][0]:
            if skip and node in skip:
                continue
            if isinstance(node, Text):
                parts.append(node.data.replace("\n", line_end) if depth_of_pre else node.data)
            elif isinstance(node, Document):
                stack.append((iter(node), ""))
                break
            elif isinstance(node, Element) and (node == chosen or not is_hidden(node) or node in shown):
                tag = node.tag
                edge = line_end if tag in BLOCKS else " " if tag in CELLS else ""
                parts.append(edge)
                stack.append((iter(node), edge))
                if tag == "pre" and not depth_of_pre:
                    depth_of_pre = len(stack)
                break
        else:
            if depth_of_pre == len(stack):
                depth_of_pre = 0
            parts.append(stack.pop()[1])
    return "".join(parts)
