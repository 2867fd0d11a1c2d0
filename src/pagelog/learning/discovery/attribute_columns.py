"""Draft the columns that stand in attributes: links, images, machine-readable dates, identifiers and ratings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pagelog.learning.discovery.alignment import RUN, Alignment, Slot
from pagelog.learning.discovery.column_candidates import Draft, mostly, snake_case
from pagelog.learning.model import RuleBody
from pagelog.page import Element

ICON_SIDE = 32  # pixels

_NO_LINK = re.compile(r"\s*(?:#|javascript:|data:|about:|$)", re.I).match
_ACTION = re.compile(r"add[-_]?to|/(?:cart|basket|compare|log-?in|sign-?in|sharer?)\b|wishlist|watchlist", re.I)
_LAZY_SOURCE = re.compile(r"data-(?:[\w-]*src|original|lazy[\w-]*|thumb|image|img)|(?:lazy|_|image-)src|src2")
_IDENTIFIER = re.compile(r"data-((?:product|item|listing|job|post|article)?[-_]?(?:id|sku|asin|isbn|ean|gtin))")
_RATING = re.compile(r"rating|stars?\b", re.I)
_GRADE_IN_WORDS = re.compile(r"\b(?:zero|one|two|three|four|five)$", re.I)
_ELLIPSIS = re.compile(r"\s*(?:\.\.+|…)$")
_BACKGROUND = r"""url\(\s*['"]?([^'")]+)"""


def attribute_drafts(alignment: Alignment) -> Iterator[Draft]:
    for slot in alignment.slots:
        if slot.first.tag != RUN and isinstance(element := slot.first.node, Element):
            drafts = (*_addresses(slot, element), *_stated(slot, element), *_ratings(slot))
            yield from (draft for draft in drafts if draft.values)


def complete(draft: Draft) -> None:
    """Where the page cuts a text short but keeps all of it in an attribute, read that first."""
    cut = {at: text[: end.start()] for at, text in draft.values.items() if (end := _ELLIPSIS.search(text))}
    if not cut or draft.many or draft.way != RuleBody() or draft.without:
        return
    for boxes in (draft.boxes, {at: [boxes[0].parent or boxes[0]] for at, boxes in draft.boxes.items()}):
        for name in ("title", "aria-label"):
            whole = _values(Slot(None, boxes=boxes), name)
            agree = (text.startswith(cut.get(at, draft.values.get(at, ""))) for at, text in whole.items())
            if mostly(agree) and any(len(whole.get(at, "")) > len(draft.values[at]) for at in cut):
                draft.values, draft.boxes = draft.values | whole, boxes
                draft.way, draft.fallback = RuleBody(attribute=name), RuleBody()
                return


def _values(slot: Slot, name: str) -> dict[int, str]:
    nodes = {at: boxes[0].node for at, boxes in slot.boxes.items()}
    values = {at: node.attr(name) for at, node in nodes.items() if isinstance(node, Element)}
    return {at: " ".join(value.split()) for at, value in values.items() if value and not value.isspace()}


def _addresses(slot: Slot, element: Element) -> Iterator[Draft]:
    if element.tag == "a":
        links = {at: href for at, href in _values(slot, "href").items() if not _NO_LINK(href)}
        is_action = mostly(_ACTION.search(href.partition("?")[0][-40:]) for href in links.values())
        if len(links) * 2 >= len(slot.boxes) and not is_action:
            yield Draft(links, slot.boxes, RuleBody(attribute="href"), "link", many=slot.repeats)
    elif element.tag == "img":
        if not mostly((_is_icon(boxes[0].element) for boxes in slot.boxes.values()), 0.5):
            yield _image(slot)
    elif element.tag in ("audio", "video", "source") and element.attr("src"):
        yield Draft(_values(slot, "src"), slot.boxes, RuleBody(attribute="src"), "link", name="media")
    if "url(" in (element.attr("style") or ""):
        styles = _values(slot, "style").items()
        images = {at: found[1] for at, style in styles if (found := re.search(_BACKGROUND, style))}
        yield Draft(images, slot.boxes, RuleBody(attribute="style", regex=_BACKGROUND, group=1), "image")


def _is_icon(image: Element) -> bool:
    sides = (image.attr(side) or "" for side in ("width", "height"))
    return any(re.fullmatch(r"\d\d?", side) and 1 < int(side) <= ICON_SIDE for side in sides)


def _image(slot: Slot) -> Draft:
    """A lazily loaded image has a placeholder in `src`, and its address in another attribute."""
    nodes = [boxes[0].node for boxes in slot.boxes.values()]
    names = dict.fromkeys(name for node in nodes if isinstance(node, Element) for name in node.attrs)
    plain = {at: value for at, value in _values(slot, "src").items() if not _NO_LINK(value)}
    for name in filter(_LAZY_SOURCE.fullmatch, names):
        lazy = {at: value for at, value in _values(slot, name).items() if re.search("[./]", value)}
        shown = {plain[at] for at in lazy if at in plain}
        if len(shown) < len(set(lazy.values())):
            fallback = RuleBody(attribute="src", regex="^(?!data:).+") if len(lazy) < len(nodes) else None
            return Draft(plain | lazy, slot.boxes, RuleBody(attribute=name), "image", fallback=fallback)
    for name in ("srcset", "data-srcset"):
        if len(set(plain.values())) < 2 and (sets := _values(slot, name)):
            first = {at: value.split()[0].rstrip(",") for at, value in sets.items()}
            return Draft(first, slot.boxes, RuleBody(attribute=name, regex=r"^\s*(\S*[^\s,])", group=1), "image")
    return Draft(plain, slot.boxes, RuleBody(attribute="src"), "image")


def _stated(slot: Slot, element: Element) -> Iterator[Draft]:
    """Values that the page states for programs."""
    if slot.repeats:
        return
    if element.attr("datetime"):
        yield Draft(_values(slot, "datetime"), slot.boxes, RuleBody(attribute="datetime"))
    elif element.attr("content") and (name := element.attr("itemprop")) and name != "position":
        yield Draft(_values(slot, "content"), slot.boxes, RuleBody(attribute="content"), name=snake_case(name))
    if slot.parent is None or slot.parent.parent is None:
        for match in filter(None, map(_IDENTIFIER.fullmatch, element.attrs)):
            draft = Draft(_values(slot, match[0]), slot.boxes, RuleBody(attribute=match[0]), name=snake_case(match[1]))
            if draft.values and draft.variety > 0.9 and draft.length > 2:
                yield draft


def _ratings(slot: Slot) -> Iterator[Draft]:
    """Stars have no text: their number is in a label or a class."""
    if slot.texts or slot.repeats or not _RATING.search(" ".join(slot.first.classes)):
        return
    for name in ("data-rating", "aria-label", "title", "alt"):
        if mostly(re.search(r"\d", value) for value in _values(slot, name).values()):
            yield Draft(_values(slot, name), slot.boxes, RuleBody(attribute=name), name="rating")
            return
    classes = _values(slot, "class")
    grade = r"\w+$" if mostly(map(_GRADE_IN_WORDS.search, classes.values())) else r"\d[\d._-]*$"
    grades = {at: found[0] for at, names in classes.items() if (found := re.search(grade, names))}
    yield Draft(grades, slot.boxes, RuleBody(attribute="class", regex=grade), name="rating")


def alt_drafts(alignment: Alignment) -> Iterator[Draft]:
    """What a gallery's images say of themselves."""
    for slot in alignment.slots:
        if slot.first.tag == "img" and (values := _values(slot, "alt")):
            yield Draft(values, slot.boxes, RuleBody(attribute="alt"))
