"""A page's tree as data, from which the browser builds a harmless copy.

The copy is built node by node and never parsed, so each node keeps its number whatever the markup was. It has no
script, link, form or frame, and its styles and images have the server's addresses.
"""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote

from pagelog.learning.signals.formats import LAZY_SOURCES
from pagelog.page import Comment, Document, Element, Page, Text
from pagelog.page.urls import resolve

MAX_DEPTH = 400  # browsers flatten what nests deeper, too
# Rewriting adds the base URL to each URL in a style sheet, so these two limit how much it can grow.
LONGEST_ADDRESS = 2000
MOST_ADDRESSES = 10_000
LINK = "data-pagelog-link"

_OMITTED_TAGS = frozenset(
    """animate animatemotion animatetransform applet base discard embed fencedframe frame iframe link meta noembed
    object param portal script set source template title track""".split()  # noqa: SIM905
)
_CONTROLS = ("button", "input", "select", "summary", "textarea")
_RENAMED = {"form": "div", "frameset": "body", "noframes": "div"}
_OMITTED_ATTRIBUTES = re.compile(
    r"""on.*|(.*:)?href|src.*|imagesrcset|action|form.*|ping|target|download|attributionsrc|is|name|nonce|integrity
    |crossorigin|autofocus|autoplay|accesskey|tabindex|contenteditable|draggable|disabled|inert|popover.*|command.*
    |interest.*|usemap|loading|manifest|xmlns.*|data-pagelog.*""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(r"[A-Za-z][\w.-]*(:[\w.-]+)?", re.ASCII)
_CSS_REFERENCE = re.compile(
    r"""url\(\s*+(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s"'()]*+))\s*+\)|@import\s*+(?:"([^"\n]*+)"|'([^'\n]*+)')"""
    r"|(:(?:any-)?link\b)",
    re.IGNORECASE,
)


def asset_url(prefix: str, base: str | None, href: str) -> str:
    """The server's address for a style sheet, an image or a font."""
    href = href.strip()
    if not href or href[0] == "#" or href[:5].lower() == "data:":
        return href
    url, mark, fragment = resolve(base or ("https://" if href.startswith("//") else None), href).partition("#")
    if len(url) > LONGEST_ADDRESS:
        return "data:,"
    return f"{prefix}?u={quote(url, safe='', errors='replace')}{mark}{quote(fragment, errors='replace')}"


def rewrite_css(css: str, prefix: str, base: str | None) -> str:
    """Point a style sheet's URLs at the server. The frame's policy blocks any URL that this misses."""

    def rewritten(found: re.Match[str]) -> str:
        if found[6]:
            return f"[{LINK}]"
        address = asset_url(prefix, base, next(part for part in found.groups() if part is not None))
        if not address.startswith(prefix):
            return found[0]
        return f'{"@import " * found[0].startswith("@")}url("{address}")'

    return _CSS_REFERENCE.sub(rewritten, css, MOST_ADDRESSES)


def page_copy(page: Page, prefix: str) -> dict[str, Any]:
    """A page's doctype and nodes. Each node is null, [parent, text] or [parent, tag, attributes, namespace]."""
    start, nodes = page.order.start, page.order.nodes
    entries: list[list[Any] | None] = []
    hosts: dict[int, tuple[int, int]] = {0: (0, 0)}  # for a node with children: the copy that gets them, and its depth
    for number, node in enumerate(nodes):
        parent, entry = node.parent, None
        if parent is not None and (host := hosts.get(start[parent])):
            if isinstance(node, Text):
                is_style = isinstance(parent, Element) and parent.tag == "style"
                entry = [host[0], rewrite_css(node.data, prefix, page.base) if is_style else node.data]
            elif isinstance(node, Element):
                entry = [host[0], *_element(node, page, prefix)]
                if entry[1] != "template":
                    hosts[number] = (number, host[1] + 1) if host[1] < MAX_DEPTH else host
        entries.append(entry)
    doctypes = (node.html for node in page.document if not isinstance(node, Element | Comment | Document))
    return {"doctype": next(doctypes, ""), "nodes": entries}


def _element(element: Element, page: Page, prefix: str) -> tuple[str, dict[str, str], str]:
    """An element's tag, attributes and namespace. An omitted one becomes a template, so `:nth-child` still holds."""
    tag = element.tag
    is_sheet = tag == "link" and (element.attr("rel") or "").lower().split() == ["stylesheet"]
    if tag.lower() in _OMITTED_TAGS and not is_sheet:
        return "template", {}, "html"
    attributes = {}
    for name in element.attrs:
        if _NAME.fullmatch(name) and not _OMITTED_ATTRIBUTES.fullmatch(name):
            value = element.attr(name) or ""
            if name == "style":
                value = rewrite_css(value, prefix, page.base)
            attributes[name] = asset_url(prefix, page.base, value) if name in ("background", "poster") else value
    attributes |= _addresses(element, page, prefix)
    if tag in _CONTROLS:
        attributes["tabindex"] = "-1"  # so that the Tab key skips the page's controls
    is_plain = _NAME.fullmatch(tag) and ":" not in tag
    return _RENAMED.get(tag, tag) if is_plain else "span", attributes, element.namespace.name.lower()


def _addresses(element: Element, page: Page, prefix: str) -> dict[str, str]:
    href = element.attr("href") or element.attr("xlink:href")
    if element.tag in ("img", "input"):
        widest = (element.attr("srcset") or "").split()[:1]
        sources = [*map(element.attr, (*LAZY_SOURCES, "src")), *widest]
        shown = next(filter(None, sources), None)
        return {"src": asset_url(prefix, page.base, shown)} if shown else {}
    if element.tag in ("link", "use", "image") and href:
        return {"href": asset_url(prefix, page.base, href)}
    return {LINK: ""} if element.tag == "a" and href is not None else {}
