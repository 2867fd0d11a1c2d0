"""Weigh the guesses at what a record is: an element, a run of siblings, a JSON object or the whole page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.examples.anchors import Shown, shown_examples
from pagelog.learning.examples.hypotheses import Fit, fit_json, fit_list, fit_page, refit
from pagelog.learning.examples.record_boundaries import layouts
from pagelog.learning.examples.training_set import Task
from pagelog.learning.signals.occurrences import SCRIPT_COST

ANCHORS_TRIED = 3
LAYOUTS_TRIED = 8
# With one example on each page, there is a list only if it has this many likely records on each.
# Several pages speak against a list, and several fields for one.
SHORTEST_LIST = {(False, True): 1.8, (False, False): 2.5, (True, True): 2.5, (True, False): 7.5}


def best_fit(task: Task) -> Fit:
    shown = shown_examples(task.examples, task.readers)
    is_data = any(page.is_json for page in task.readers)
    fits = fit_json(task) if is_data or not shown or any(map(_is_in_script, shown)) else []
    if shown and not is_data:
        fits += _lone_fits(task, shown) if task.is_lone else _list_fits(task, shown)
    best = max(fits, key=lambda fit: fit.score, default=None)
    if best is None or (task.is_lone and not _is_list(task, best)):
        return replace(
            fit_page(task), rival_list=bool(best and _is_complete(task, best) and best.mass > len(task.readers))
        )
    return refit(task, best)


def _list_fits(task: Task, shown: Sequence[Shown]) -> list[Fit]:
    """Another field is tried as the anchor for as long as no guess is plainly right."""
    fits: dict[object, Fit] = {}
    for rank in range(min(ANCHORS_TRIED, len(task.fields))):
        fresh = [layout for layout in layouts(shown, rank) if layout.scopes not in fits]
        fits |= {layout.scopes: fit_list(task, layout, shown) for layout in fresh[:LAYOUTS_TRIED]}
        best = max(fits.values(), key=lambda fit: fit.score, default=None)
        if best and _is_complete(task, best) and not best.record[0].run and best.mass > len(shown):
            break
    return list(fits.values())


def _lone_fits(task: Task, shown: Sequence[Shown]) -> list[Fit]:
    """A page's main heading belongs to the page, and so do values that no repeated part holds."""
    first = shown[0]
    sightings = [found for _, value in first.values for found in first.reader.finder.sightings(value)]
    has_title = any(found.whole and not found.attribute and found.element.closest("h1") for found in sightings)
    if has_title and len(first.reader.page.document.select("h1")) < SHORTEST_LIST[False, False]:
        return []
    likely = [layout for layout in layouts(shown) if None not in layout.scopes and (len(shown) == 1 or not layout.run)]
    return [fit_list(task, layout, shown) for layout in likely[:LAYOUTS_TRIED]]


def _is_complete(task: Task, fit: Fit) -> bool:
    has_all = len(fit.choices) == len(task.fields) and len(fit.examples) == len(task.examples)
    return has_all and not any(choice.misses for choice in fit.choices.values())


def _is_in_script(one: Shown) -> bool:
    return any(one.reader.finder.sightings(value)[0].cost >= SCRIPT_COST for _, value in one.values)


def _is_list(task: Task, fit: Fit) -> bool:
    """Whether an example that stands alone on its page is one of many."""
    shortest = SHORTEST_LIST[len(task.examples) > 1, len(task.fields) > 1]
    return _is_complete(task, fit) and fit.mass / len(task.readers) >= shortest
