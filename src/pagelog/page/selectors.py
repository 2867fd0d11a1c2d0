"""CSS selectors and XPath expressions, checked before they meet a page."""

import re

import turbohtml
from turbohtml import XPathString

_EMPTY = turbohtml.parse("")
_IDENTIFIER = re.compile(r"-?[^\W\d][\w-]*")
_CSS_TOKEN = re.compile(r"""\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""", re.DOTALL)


def alternatives(selector: str) -> list[str]:
    """The parts of a selector list. One that starts with `>` gets its `:scope`."""
    parts, depth = [""], 0
    for token in _CSS_TOKEN.findall(selector) if "," in selector else [selector]:
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [f":scope {part}" if part.startswith(">") else part for part in map(str.strip, parts)]


def select(scope: turbohtml.Node, selector: str) -> list[turbohtml.Element]:
    """The matches of a selector whose parts may start with `>`."""
    return scope.select(", ".join(alternatives(selector)))


def is_identifier(name: str) -> bool:
    """Whether CSS takes the name as it stands."""
    return bool(_IDENTIFIER.fullmatch(name))


def css_mistake(selector: str) -> str | None:
    try:
        select(_EMPTY, selector)
    except ValueError as error:
        hint = " Select the element; subatt reads an attribute." if re.search("::(text|attr)", selector) else ""
        return f"{error}.{hint}"
    return None


def xpath_mistake(expression: str) -> str | None:
    try:
        _EMPTY.xpath(expression)
    except (ValueError, TypeError) as error:
        return f"invalid XPath: {error}."
    return None


def holder_of(result: object) -> turbohtml.Element | None:
    """The element whose text or attribute an XPath's result is, if it was asked for with `smart_strings`."""
    if not isinstance(result, XPathString):
        return None
    holder = result.getparent()
    return holder.parent if result.is_tail and isinstance(holder.parent, turbohtml.Element) else holder


def attribute_of(result: object) -> str | None:
    return result.attrname if isinstance(result, XPathString) else None
