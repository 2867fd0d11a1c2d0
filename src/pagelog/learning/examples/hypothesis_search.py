"""Decide what a record is: an element, a run of siblings, a JSON object or the whole page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pagelog.learning.examples.anchors import LocatedExample, located_examples
from pagelog.learning.examples.hypotheses import Hypothesis, json_hypotheses, list_hypothesis, page_hypothesis, refitted
from pagelog.learning.examples.record_boundaries import possible_boundaries
from pagelog.learning.examples.training_set import TrainingSet
from pagelog.learning.signals.occurrences import SCRIPT_COST
from pagelog.learning.signals.sampling import MODELS, TRIES

# With one example on each page, there is a list only if it has this many likely records on each.
# The keys say whether there are several pages, which speak against a list, and several fields, which speak for one.
SHORTEST_LIST = {(False, True): 1.8, (False, False): 2.5, (True, True): 2.5, (True, False): 7.5}


def best_hypothesis(training: TrainingSet) -> Hypothesis:
    located = located_examples(training)
    is_json = any(page.is_json for page in training.runners)
    found = json_hypotheses(training) if is_json or not located or any(map(_is_in_script, located)) else []
    if located and not is_json:
        found += (_from_one_per_page if training.has_one_per_page else _from_several)(training, located)
    best = max(found, key=lambda hypothesis: hypothesis.score, default=None)
    if best is None or (training.has_one_per_page and not _is_list(training, best)):
        has_rival = bool(best and is_complete(training, best) and best.support > len(training.runners))
        return replace(page_hypothesis(training), has_rival_list=has_rival)
    return refitted(training, best)


def _from_several(training: TrainingSet, located: Sequence[LocatedExample]) -> list[Hypothesis]:
    """Another field is tried as the anchor for as long as no hypothesis is plainly right."""
    found: dict[object, Hypothesis] = {}
    for rank in range(min(TRIES, len(training.fields))):
        fresh = [each for each in possible_boundaries(located, rank) if each.scopes not in found]
        found |= {each.scopes: list_hypothesis(training, each, located) for each in fresh[:MODELS]}
        best = max(found.values(), key=lambda hypothesis: hypothesis.score, default=None)
        if best and is_complete(training, best) and not best.record[0].run and best.support > len(located):
            break
    return list(found.values())


def _from_one_per_page(training: TrainingSet, located: Sequence[LocatedExample]) -> list[Hypothesis]:
    """An example that includes the page's main heading is the page's own record, and in no list."""
    first = located[0]
    occurrences = [found for _, value in first.values for found in first.runner.search.occurrences(value)]
    has_title = any(found.whole and not found.attribute and found.element.closest("h1") for found in occurrences)
    if has_title and len(first.runner.page.document.select("h1")) < SHORTEST_LIST[False, False]:
        return []
    whole = (each for each in possible_boundaries(located) if None not in each.scopes)
    likely = [each for each in whole if len(located) == 1 or not each.run_start]
    return [list_hypothesis(training, each, located) for each in likely[:MODELS]]


def is_complete(training: TrainingSet, hypothesis: Hypothesis) -> bool:
    has_all = len(hypothesis.fields) == len(training.fields) and len(hypothesis.examples) == len(training.examples)
    return has_all and not any(field.misses for field in hypothesis.fields.values())


def _is_in_script(one: LocatedExample) -> bool:
    return any(one.runner.search.occurrences(value)[0].cost >= SCRIPT_COST for _, value in one.values)


def _is_list(training: TrainingSet, hypothesis: Hypothesis) -> bool:
    """Whether an example that stands alone on its page is one of many."""
    shortest = SHORTEST_LIST[len(training.examples) > 1, len(training.fields) > 1]
    return is_complete(training, hypothesis) and hypothesis.support / len(training.runners) >= shortest
