"""A page read as XML. `Page.document` is always the HTML tree, which wrappers without `subxml` rely on."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from html.entities import html5
from typing import TYPE_CHECKING, Any, NamedTuple

from pagelog.errors import PageError
from pagelog.page.text import text_of_html
from pagelog.page.urls import resolve

if TYPE_CHECKING:
    from lxml.etree import _Element

ATOM, RDF = "http://www.w3.org/2005/Atom", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_RSS_1 = "http://purl.org/rss/1.0/"
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
# A path may use these prefixes, whichever ones the document has chosen.
_PREFIXES = {
    "atom": ATOM,
    "rdf": RDF,
    "dc": "http://purl.org/dc/elements/1.1/",
    "content": "http://purl.org/rss/1.0/modules/content/",
    "media": "http://search.yahoo.com/mrss/",
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
}
_LINKS = frozenset({"href", "src", "url", "link", "loc"})  # attributes and elements

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_MARKS |= {b"<\0?\0": "utf-16-le", b"\0<\0?": "utf-16-be"}
_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""").match
_PROLOG = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+"
_ROOT = re.compile(rf"{_PROLOG}(?:<!DOCTYPE\s+|<)([\w.:-]+)", re.DOTALL | re.IGNORECASE).match
_DECLARES_ENTITIES = re.compile(rf"{_PROLOG}<!DOCTYPE[^\[>]*+\[.*?<!ENTITY", re.DOTALL).match
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?!#|amp;|lt;|gt;)(\w+;)?", re.DOTALL)
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")
_PREFIX = re.compile(r"([A-Za-z_][\w.-]*):(?!:)")


class XmlMatch(NamedTuple):
    text: str
    element: _Element | None = None  # None for an attribute or another string


def root_name(source: str) -> str:
    """The name of a source's first element, without its prefix, or "" if it does not begin as markup."""
    found = _ROOT(source)
    return found[1].rpartition(":")[2] if found else ""


def parse_xml(data: bytes | str, charset: str | None) -> _Element:
    """The root element, with the document's own namespace taken off its names. Nothing is fetched or expanded."""
    from lxml import etree

    text = (data if isinstance(data, str) else _decoded(data, charset)).lstrip("\ufeff \t\r\n")
    if root_name(text).lower() in ("", "html"):
        raise PageError("It is not XML: it may be a block page or an error.")
    if _DECLARES_ENTITIES(text):
        raise PageError("Its XML declares entities, which are not read.")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(_mended(text).encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(f"Its XML is cut off or malformed: {error.msg}.") from None
    for namespace in {root.nsmap.get(None), etree.QName(root).namespace, _RSS_1} - {None, RDF}:
        for element in root.iter(f"{{{namespace}}}*"):
            element.tag = element.tag.rpartition("}")[2]
    return root


def _decoded(data: bytes, charset: str | None) -> str:
    """Decode by the byte order mark, else the HTTP header, the declaration or UTF-8: the first that fits the bytes."""
    import turbohtml.detect  # noqa: F401  # registers the whatwg-* codecs

    marked = [name for mark, name in _MARKS.items() if data.startswith(mark)]
    declared = found[1].decode() if (found := _ENCODING(data)) else None
    names = marked or [name for name in (charset, declared, "utf-8") if name]
    for name in names:
        try:
            # As in browsers, Latin-1 means Windows-1252, which has quotes and the euro sign.
            is_latin = codecs.lookup(name).name == "iso8859-1"
            return data.decode("whatwg-windows-1252" if is_latin else name)
        except (LookupError, UnicodeError):
            continue
    raise PageError(f"Its XML is cut off or malformed: the bytes are not {names[0]}.")


def _mended(text: str) -> str:
    """Put right the slips that lose nothing: HTML's entities, a bare `&`, and control characters."""

    def escaped(found: re.Match[str]) -> str:
        if found[0][0] == "<":
            return found[0]
        known = html5.get(found[1] or "")
        return "".join(f"&#{ord(char)};" for char in known) if known else f"&amp;{found[1] or ''}"

    return _AMPERSAND.sub(escaped, _CONTROLS.sub(" ", text))


def xml_path(expression: str) -> Callable[[_Element], list[XmlMatch]]:
    """Compile an XPath expression. It raises a ValueError if it is invalid, here or when it is used."""
    from lxml import etree

    used = {prefix: f"undeclared:{prefix}" for prefix in _PREFIX.findall(expression) if prefix != "xml"}

    def find(element: _Element) -> list[XmlMatch]:
        known = {prefix: uri for prefix, uri in element.nsmap.items() if prefix} | _PREFIXES if used else {}
        namespaces = {prefix: known.get(prefix, otherwise) for prefix, otherwise in used.items()}
        try:
            result: Any = etree.XPathElementEvaluator(element, namespaces=namespaces, regexp=False)(expression)
        except etree.XPathError as error:
            raise ValueError(f"invalid XPath {expression}: {error}.") from None
        return [_match(each) for each in (result if isinstance(result, list) else [result])]

    find(etree.Element("empty"))
    return find


def _match(result: Any) -> XmlMatch:
    if isinstance(getattr(result, "tag", None), str):
        text = _text(result)
        return XmlMatch(_based(result, text) if result.tag in _LINKS else text, result)
    if getattr(result, "attrname", None) in _LINKS:
        return XmlMatch(_based(result.getparent(), str(result)))
    return XmlMatch(str(result).lower().removesuffix(".0") if isinstance(result, bool | float) else str(result))


def _text(element: Any) -> str:
    """An element's text. Atom's `type` says that it is markup, of which the visible text is meant."""
    from lxml import etree

    if len(element) and (element.get("type") == "xhtml" or element.tag == "description"):
        for inner in element.iterdescendants("{*}*"):
            inner.tag = inner.tag.rpartition("}")[2]
        return text_of_html(
            etree.tostring(element, encoding="unicode", method="html", with_tail=False).partition(">")[2]
        )
    text = "".join(element.itertext()).strip()
    return text_of_html(text) if element.get("type") in ("html", "text/html") else text


def _based(element: _Element, link: str) -> str:
    """A link resolved against each `xml:base` around it. It may still be relative to the page."""
    for holder in (element, *element.iterancestors()):
        if link and (base := holder.get(_XML_BASE)):
            link = _joined(base, link)
    return link


def _joined(base: str, link: str) -> str:
    if base.startswith(("http://", "https://", "/")):
        return resolve(base, link)
    # Joining two relative links would drop their leading `..` steps.
    is_relative = not re.match(r"/|[a-zA-Z][\w+.-]*:", link)
    return (base if link[0] in "?#" else base[: base.rfind("/") + 1]) + link if is_relative else link
