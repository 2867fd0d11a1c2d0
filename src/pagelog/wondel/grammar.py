"""WONDEL's grammar: which elements hold which elements and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches

from pagelog.errors import WrapperError
from pagelog.wondel.syntax import SourceLocation
from pagelog.wondel.xmlfiles import XmlElement, elements_in, parse_xml

MAX_NESTING = 50


@dataclass(frozen=True, slots=True)
class TagRule:
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    children: tuple[str, ...] = ()
    takes_text: bool = False  # in place of children


GRAMMAR = {
    "LEAF": TagRule((), ("FILE",), ("ENTITY",)),
    "ENTITY": TagRule(("NAME", "ISLOOP", "ROOT"), (), ("ATTRIBUTE", "ENTITY")),
    "ATTRIBUTE": TagRule(("NAME", "SWITCH"), ("SEPARATOR",), ("SWITCH", "CONCAT"), takes_text=True),
    "SWITCH": TagRule((), ("SEPARATOR",), ("CONCAT",), takes_text=True),
    "CONCAT": TagRule((), ("SEPARATOR",), takes_text=True),
    "NODE": TagRule((), ("FILE",), ("CALLNODE", "CALLLEAF", "COLLECT")),
    "CALLNODE": TagRule(("MODEL", "GENERATED"), ("RECURSIVECONDITION", "PREVIOUSGENERATED", "MAXIMUMRECURSIVEDEPTH")),
    "CALLLEAF": TagRule(("MODEL", "GENERATED"), (), ("WEBPAGE",)),
    "WEBPAGE": TagRule(("TYPE", "INLINE"), takes_text=True),
    "COLLECT": TagRule(("NAME", "ISLOOP"), ("FOREACH",), ("ELEMENT", "COLLECT")),
    "ELEMENT": TagRule(("FILE",), ("MANY",), takes_text=True),
}

_MARKUP = re.compile(
    r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|(?P<tag><[^\s!?/](?:[^>\"']|\"[^\"]*\"|'[^']*')*+>)", re.S
)


@dataclass(frozen=True, slots=True)
class Tag:
    """An element that follows the grammar."""

    name: str
    attributes: dict[str, str]
    text: str
    children: tuple[Tag, ...]
    place: SourceLocation
    end: int  # of its start tag

    def at(self, attribute: str | None) -> SourceLocation:
        """Where an attribute's value starts, or with None the element's content."""
        start = self.place.offset
        if attribute is None:
            return replace(self.place, offset=self.end)
        found = re.search(rf"\s{attribute}\s*=\s*.", self.place.text[start : self.end], re.IGNORECASE)
        return replace(self.place, offset=start + found.end()) if found else self.place

    def choice(self, attribute: str, *choices: str) -> str:
        """An attribute's value, in upper case. If it is left out, it is the first choice."""
        value = self.attributes.get(attribute, choices[0]).strip().upper()
        if value not in choices:
            raise self.at(attribute).error(f"{attribute} must be {either(choices)}")
        return value

    def says_yes(self, attribute: str) -> bool:
        return self.choice(attribute, "NO", "YES") == "YES"


def either(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} or {last}" if most else last


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), 1)
    return f"; did you mean {close[0]}?" if close else ""


def read_tags(text: str, name: str) -> Tag:
    """A document's root. Raises WrapperError at the first place that breaks the grammar."""
    root = parse_xml(text, name)
    # libxml2 knows only the line where a start tag ends, so the tags are found again in the text.
    spans = (match.span() for match in _MARKUP.finditer(text) if match["tag"])
    try:
        return _tag(root, "a WONDEL document", ("LEAF", "NODE"), spans, SourceLocation(name, text, 0), 0)
    except StopIteration:
        raise WrapperError("an entity may not hold elements; write them out", name=name) from None


def _tag(
    element: XmlElement,
    parent: str,
    allowed: tuple[str, ...],
    spans: Iterator[tuple[int, int]],
    file: SourceLocation,
    depth: int,
) -> Tag:
    start, end = next(spans)
    name, place = element.tag.upper(), replace(file, offset=start)
    if name not in allowed:
        wanted = f"{either(allowed)}" if allowed else "no element"
        raise place.error(f"{parent} holds {wanted}, not {element.tag}{suggestion(name, allowed)}")
    if depth > MAX_NESTING:
        raise place.error(f"elements nest deeper than the limit of {MAX_NESTING}")
    rule = GRAMMAR[name]
    children = [_tag(child, name, rule.children, spans, file, depth + 1) for child in elements_in(element)]
    text = "".join([element.text or "", *(child.tail or "" for child in element)])
    attributes = {str(key).upper(): str(value) for key, value in element.items()}
    tag = Tag(name, attributes, text.strip(), tuple(children), place, end)
    _check_attributes(tag, rule)
    _check_content(tag, rule)
    return tag


def _check_attributes(tag: Tag, rule: TagRule) -> None:
    known = rule.required + rule.optional
    for name in tag.attributes:
        if name not in known:
            advice = suggestion(name, known) or f"; it takes {either(known)}"
            raise tag.at(re.escape(name)).error(f"{tag.name} has no attribute {name}{advice}")
    for name in rule.required:
        if name not in tag.attributes:
            raise tag.place.error(f"{tag.name} needs the attribute {name}")


def _check_content(tag: Tag, rule: TagRule) -> None:
    if tag.text and (tag.children or not rule.takes_text):
        beside = " beside elements" if rule.takes_text else ""
        raise tag.place.error(f'{tag.name} cannot hold text{beside}, but it holds "{tag.text.split()[0][:40]}"')
    if rule.children and not rule.takes_text and not tag.children:
        raise tag.place.error(f"{tag.name} needs at least one {either(rule.children)}")
    if rule.takes_text and len({child.name for child in tag.children}) > 1:
        raise tag.place.error(f"{tag.name} holds SWITCH or CONCAT, not both; put the CONCATs inside a SWITCH")
