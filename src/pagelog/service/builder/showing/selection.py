"""The selection, and what can be done with it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pagelog.learning.signals.formats import leads_to_page
from pagelog.page import Element, text_of
from pagelog.page.tree import lineage
from pagelog.page.urls import URL_ATTRIBUTES
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import rules_of
from pagelog.service.builder.showing.patterns import row_of
from pagelog.service.builder.teaching import clicks, links, places

LONGEST_TEXT = 140
LONGEST_CHOICE = 40
MOST_CHOICES = 20
_WORDS = {"href": "Link address", "src": "Image address", "alt": "Image description", "title": "Tooltip"}
_OF_NO_USE = frozenset({"style", "width", "height", "target", "rel", "tabindex", "role", "loading", "align"})


def card_of(bench: Bench) -> dict[str, Any] | None:
    if not (selection := bench.state.selection):
        return None
    place, rules = selection.place, bench.rules
    record, link = clicks.record_at(bench, place), places.link_at(bench.page, place)
    parent = record.pattern if record else bench.reading.document
    is_link = link is not None and leads_to_page(link.attr("href") or "")
    is_known = selection.pattern in rules.names
    has_list = bool(clicks.page_lists(bench))
    others = [name for name in _older(bench, rules.fields(parent)) if name != selection.pattern]
    return {
        "text": _clipped(places.text_at(bench.page, place), LONGEST_TEXT),
        "pattern": row_of(bench, selection.pattern) if is_known else None,
        "is_new": is_known and not selection.afresh,
        "record": rules.label(record.pattern) if record else "",
        "has_list": has_list,
        "is_link": is_link,
        "may_be_next": is_link and (not record or len(bench.reading.matches[parent]) < 2 or not selection.pattern),
        "lacks_link": link is not None and is_link and not links.link_field(bench, link, parent),
        "may_be_own": record is not None
        and selection.before is not None
        and parent not in rules_of(selection.before.text).names,
        "ways": {way: clicks.resized(bench, way) is not None for way in ("narrower", "wider", "earlier", "later")},
        "sources": dict(list(_sources(bench, link))[:MOST_CHOICES]),
        "source": f"{place.node} {place.attribute or ''}".strip(),
        "fields": {name: rules.label(name) for name in others},
        "alike": clicks.most_alike(bench, others, place) if not selection.afresh else None,
        "may_split": record is None or record.parent is bench.reading.root,
    }


def _older(bench: Bench, names: list[str]) -> list[str]:
    """Those that were there before the selection made anything."""
    before = rules_of((bench.selection.before or bench.work).text)
    return [name for name in names if name in before.names and not bench.takes_fields(name)]


def _sources(bench: Bench, link: Element | None) -> Iterator[tuple[str, str]]:
    """The text and the attributes of the selection, of its link, and of its first image."""
    place, start = bench.selection.place, bench.page.order.start
    node = places.node_at(bench.page, place.node)
    if place.last:
        return
    words = text_of(node)
    origin = places.node_at(bench.page, bench.selection.origin)
    if words or (place.attribute and (words := text_of(node := origin))):
        yield str(start[node]), f"Text: {_clipped(words, LONGEST_CHOICE)}"
    for element in dict.fromkeys(filter(None, (lineage(node)[0], link, node.select_one("img")))):
        for name in sorted(element.attrs, key=lambda name: name not in URL_ATTRIBUTES):
            value = " ".join((element.attr(name) or "").split())
            if value and name not in _OF_NO_USE and not name.startswith("on"):
                yield f"{start[element]} {name}", f"{_WORDS.get(name, name)}: {_clipped(value, LONGEST_CHOICE)}"


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
