"""Any page as well-formed XML, with absolute URLs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from turbohtml import Comment, Element, Node, Text

from pagelog.page.page import Page
from pagelog.page.urls import URL_ATTRIBUTES

_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_NAME = re.compile("[^A-Za-z0-9_.\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff-]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_VALUE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def to_xml(page: Page, textflow: bool = False) -> str:
    """Serialise a page. With `textflow`, names are in upper case and non-blank text is put in TEXTFLOW elements."""
    page.refuse_pdf()
    parts = ['<?xml version="1.0" encoding="UTF-8"?>\n']
    stack: list[tuple[Iterator[Node], str]] = [(iter(page.document), "\n")]
    while stack:
        for node in stack[-1][0]:
            if isinstance(node, Element):
                name = _name(node.tag, textflow)
                parts.append(f"<{name}{_attributes(node, page, textflow)}{'>' if len(node) else '/>'}")
                stack.append((iter(node), f"</{name}>" if len(node) else ""))
                break
            if isinstance(node, Text):
                text = node.data.translate(_IN_TEXT)
                parts.append(f"<TEXTFLOW>{text}</TEXTFLOW>" if textflow and text.strip() else text)
            elif isinstance(node, Comment):
                parts.append(f"<!--{re.sub('-(?=-|$)', '- ', node.data)}-->")
        else:
            parts.append(stack.pop()[1])
    return xml_text("".join(parts))


def xml_text(text: str) -> str:
    """Replace the characters that XML cannot hold even when escaped, such as control characters, with U+FFFD."""
    return _FORBIDDEN.sub("\ufffd", text)


def _attributes(element: Element, page: Page, upper: bool) -> str:
    # HTML has no namespaces, and a stray xmlns would put every element out of a plain XPath's reach.
    values: dict[str, str] = {}
    for name in element.attrs:
        value = element.attr(name) or ""
        if name in URL_ATTRIBUTES:
            value = page.base or value if element.tag == "base" else page.absolute(value)
        if name.partition(":")[0] != "xmlns":
            values.setdefault(_name(name, upper), value)
    return "".join(f' {name}="{value.translate(_IN_VALUE)}"' for name, value in values.items())


def _name(name: str, upper: bool) -> str:
    name = _NOT_IN_NAME.sub("_", name.upper() if upper else name)
    return f"_{name}" if name[0] in "0123456789.-" else name
