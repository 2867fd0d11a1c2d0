"""From a page to its lists: rank the candidates, and draw up a plan for each of the best."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pagelog.elog import ElogWrapper
from pagelog.learning.discovery.alignment import Alignment, nodes_between
from pagelog.learning.discovery.column_choice import choose_columns
from pagelog.learning.discovery.field_rules import field_ways, link_in_title
from pagelog.learning.discovery.json_lists import script_lists
from pagelog.learning.discovery.labelled_columns import section_drafts, without_header
from pagelog.learning.discovery.list_plan import Listing, settle
from pagelog.learning.discovery.list_ranking import Candidate, about_one_thing, rank
from pagelog.learning.discovery.record_rules import best_named, record_way
from pagelog.learning.discovery.spans import Span, are_runs
from pagelog.learning.model import ColumnPlan, Plan
from pagelog.learning.synthesis.pagination import next_page
from pagelog.learning.synthesis.selector_choice import spread
from pagelog.page import Element, Page
from pagelog.page.boxes import BoxTree
from pagelog.records.hints import Hints

LISTS = 5
RECORDS_ALIGNED = 30
# Scores are log-odds against the page having no list.
SURE = 4.0  # with such a list in the markup, the page's scripts are not read
FAINTEST = -6.0
NEAR_RIVAL = 3.0  # a candidate this close to the best is offered even if it covers the same text
RIVALS = 2
LARGEST_SCRAP = 3
SAME_TEXT = 0.5
SAME_RECORDS = 0.95


def discover(page: Page) -> list[ElogWrapper]:
    """A wrapper for each of the page's lists, the main list first. None, if the page has no list."""
    return [listing.plan.wrapper() for listing in find_lists(page)]


def find_lists(page: Page, limit: int = LISTS, minor: bool = False) -> list[Listing]:
    """The page's lists, best first. With `minor`, also those of a page that has no main list."""
    tree, hints = page.index.boxes, Hints(page)
    is_json = page.is_json
    candidates = rank(page, tree)
    best = candidates[0].score if candidates else FAINTEST
    in_scripts = script_lists(page, is_json, about_one_thing(page, tree)) if is_json or best < SURE else []
    options: list[Candidate | Listing] = [*_distinct(candidates), *in_scripts]
    found: list[Listing] = []
    for option in sorted(options, key=lambda option: -option.score)[: 2 * LISTS]:
        if option.score < (found[-1].score if len(found) == limit else FAINTEST if found or minor else 0):
            break
        listing = settle(page, hints, _drawn_up(page, tree, option) if isinstance(option, Candidate) else option)
        if listing and not _is_scrap(listing) and all(listing.rows != other.rows for other in found):
            found = sorted([*found, listing], key=lambda each: -each.score)[:limit]
    if not found or (found[0].score < 0 and not minor):
        return []
    following = next_page(page, [node for nodes in found[0].nodes for node in nodes[:1] if isinstance(node, Element)])
    return [replace(listing, plan=replace(listing.plan, next_page=following)) for listing in found]


def _is_scrap(listing: Listing) -> bool:
    """A few unlinked bits of text, such as the numbers in "showing 1 to 20 of 900"."""
    is_linked = any(column.type == "url" for column in listing.plan.columns)
    return listing.score < 0 and len(listing.rows) <= LARGEST_SCRAP and not is_linked


def _distinct(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """The candidates that are another list, or a near rival's cut of the main one."""
    covered: list[set[int]] = []
    cuts: list[set[Span]] = []  # of the main list
    for candidate in candidates:
        if candidate.score < FAINTEST or len(covered) == 2 * LISTS:
            return
        leaves = {at for span in candidate.spans for at in range(span[0].start, span[-1].end)}
        shared = [len(leaves & other) > SAME_TEXT * min(len(leaves), len(other)) for other in covered]
        if not any(shared):
            covered.append(leaves)
            cuts = cuts or [set(candidate.spans)]
            yield candidate
        elif shared[0] and len(cuts) <= RIVALS and candidate.score > max(0, candidates[0].score - NEAR_RIVAL):
            spans = set(candidate.spans)
            if all(len(spans & cut) < SAME_RECORDS * len(spans | cut) for cut in cuts):
                cuts.append(spans)
                yield candidate


def _drawn_up(page: Page, tree: BoxTree, candidate: Candidate) -> Listing:
    spans = without_header(best_named(candidate.spans))
    alignment = Alignment(tree, spread(spans, RECORDS_ALIGNED), are_runs(spans))
    columns: list[ColumnPlan] = []
    for draft in choose_columns(alignment, list(section_drafts(page, alignment, spans))):
        title = next((column for column in columns if column.name == "title"), None)
        if rules := link_in_title(draft, title, alignment) or field_ways(draft, alignment):
            columns.append(
                ColumnPlan(
                    draft.name, rules, None if draft.kind == "text" else "url", "any" if draft.many else "optional"
                )
            )
    plan = Plan((record_way(page, tree, spans, columns),), tuple(columns))
    return Listing(plan, tuple(map(nodes_between, spans)), (), candidate.score)
