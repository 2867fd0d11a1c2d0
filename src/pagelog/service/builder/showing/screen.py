"""All that the screen shows of an Elog draft, but for its records, which take longer and are asked for apart."""

from __future__ import annotations

from typing import Any

from pagelog.errors import WrapperError
from pagelog.fetch.app_shell import render_hint
from pagelog.learning.discovery import DiscoveredList
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import offers, rules_of
from pagelog.service.builder.editing.concepts import own_concepts
from pagelog.service.builder.editing.conditions import LANDMARKS
from pagelog.service.builder.showing.marks import Marks, marks_of
from pagelog.service.builder.showing.patterns import editor_of, tree_of
from pagelog.service.builder.showing.selection import card_of
from pagelog.service.builder.teaching.clicks import page_lists

ROWS_OFFERED = 2
VALUES_OFFERED = 4


def screen_of(bench: Bench) -> dict[str, Any]:
    state, rules = bench.state, bench.rules
    offered = offers(bench.page) if rules.is_blank and not state.good else []
    mistake = None
    try:
        rules_of(bench.text)
    except WrapperError as error:
        mistake = mistake_of(error)
    panel = {
        "tree": [] if rules.names == [rules.start] else tree_of(bench),
        "editor": editor_of(bench),
        "card": card_of(bench),
        "offers": [_offer(listing) for listing in offered],
        "is_blank": rules.is_blank,
        "is_shell": rules.is_blank and not offered and bool(render_hint(bench.page, bench.shelf.access.settings)),
        "has_list": bool(page_lists(bench)),
        "has_pager": bool(rules.pagers(rules.start)),
        "aim": state.aim,
        "aim_words": LANDMARKS.get(state.aim, ("",))[0],
        "own_concepts": own_concepts(bench),
        "documents": {name: rules.label(name) for name in rules.documents},
        "is_broken": mistake is not None,
    }
    outlines = [Marks("offer").add_nodes(bench.page, (n for nodes in one.nodes for n in nodes)) for one in offered]
    return {
        "panel": panel,
        "page": bench.sample.page,
        "marks": marks_of(bench),
        "offers": list(map(vars, outlines)),
        "text": bench.text,
        "mistake": mistake,
    }


def mistake_of(error: WrapperError) -> dict[str, Any]:
    """Without a line, the mistake is not in the text at hand."""
    reason = error.reason[:1].upper() + error.reason[1:]
    return {"reason": reason, "line": None if error.offset is None else error.line, "column": error.column}


def _offer(listing: DiscoveredList) -> dict[str, Any]:
    names = [column.name for column in listing.plan.columns if column.type != "url"]
    rows = [[row[name] for name in names if isinstance(row.get(name), str)] for row in listing.rows[:ROWS_OFFERED]]
    return {
        "count": len(listing.rows),
        "columns": [column.name for column in listing.plan.columns],
        "rows": [" · ".join(row[:VALUES_OFFERED]) for row in rows],
    }
