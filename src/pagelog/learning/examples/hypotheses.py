"""Turn a guess at the records into rules, and say how well they explain the examples and the page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

from pagelog.elog.items import Item, Json
from pagelog.elog.minimal import Keep
from pagelog.learning.examples.anchors import Shown
from pagelog.learning.examples.record_boundaries import Layout
from pagelog.learning.examples.record_scores import gains_of, is_lump, sign_of
from pagelog.learning.examples.training_set import Task
from pagelog.learning.model import RuleBody, css
from pagelog.learning.signals.similarity import build_of, lineage, overlap
from pagelog.learning.signals.values import Example, Value
from pagelog.learning.synthesis.field_candidates import Wish, slug_of
from pagelog.learning.synthesis.field_rules import Choice, choose, with_backup
from pagelog.learning.synthesis.field_scoring import MISS_COST
from pagelog.learning.synthesis.field_variants import adapted
from pagelog.learning.synthesis.json_paths import list_ways, trails
from pagelog.learning.synthesis.record_rules import LOST_EXAMPLE_COST, kin_of, refused_among, selector_for, unnested
from pagelog.learning.synthesis.rule_runner import Case, Reader, Refusals, item_of
from pagelog.learning.synthesis.selector_choice import select, spread
from pagelog.learning.synthesis.sibling_runs import Run, container_of
from pagelog.page import Document, Element, Node

BORDERLINE = -0.1  # a would-be record with a greater gain is worth a word if it is left out
UNSIGNED_GAIN = -0.02
SURE_KIN = 0.7  # the fields are first tried on these

COUNT_WEIGHT = 4.0  # how much more a guess is worth for each e-fold of records
SELECTOR_WEIGHT = 0.5
LUMP_COST = 3.0
RUN_COST = 1.0
INHERITED_COST = 3.0  # for each field after the first that stands before the record
SHORTEST_SLUG = 6  # with a hyphen at each end
FIRST_SAMPLE = 12
FULL_SAMPLE = 40
JSON_LISTS_TRIED = 4


@dataclass(frozen=True)
class Fit:
    record: tuple[RuleBody, ...]  # none: each page is one record
    choices: Mapping[str, Choice]
    examples: Mapping[Example, Case]  # each example's record
    records: Sequence[Case]
    score: float = 0.0
    mass: float = 1.0  # the likely records, less the unlikely ones
    borderline: Sequence[Case] = ()  # what is left out, and may be a record
    keep: Keep = "innermost"
    rival_list: bool = False  # the page is one record, but something like it repeats


def choose_fields(task: Task, examples: Mapping[Example, Case], others: Sequence[Case]) -> dict[str, Choice]:
    choices: dict[str, Choice] = {}
    slugs = (
        slug_of(value.text)
        for one in spread(list(examples), 4)
        for values in one.values.values()
        for value in values[:3]
    )
    own_words = {slug for slug in slugs if len(slug) >= SHORTEST_SLUG}
    familiar: set[str | Element] = set()
    links = {name for example in examples for name, values in example.values.items() if values and values[0].link}
    for name in sorted(task.fields, key=lambda name: name in links):
        taken = [choice.rules[0] for choice in choices.values()]
        cases = [replace(case, wanted=_wanted(example, name, case)) for example, case in examples.items()]
        if choice := choose(
            [*cases, *others],
            Wish(name, task.fields[name], task.not_values.get(name, Refusals()), familiar, taken, own_words),
        ):
            choices[name] = choice
            if name not in links and not familiar:
                familiar = {choice.rules[0].path, *choice.judge.elements}
    return {name: choices[name] for name in task.fields if name in choices}


def _wanted(example: Example, name: str, case: Case) -> Sequence[Value] | None:
    """A value that is nowhere on the page cannot tell a good rule from a bad one."""
    values = example.values.get(name)
    if not values or isinstance(case.item, Json | Document):
        return values
    return [value for value in values if case.sightings(value) or case.reader.finder.sightings(value)] or None


def fit_page(task: Task) -> Fit:
    """Each page as one record."""
    cases = {example: Case(task.readers[example.page], example.page.document) for example in task.examples}
    records = [Case(reader, page.document) for page, reader in task.readers.items()]
    choices = choose_fields(task, cases, _sample(records, cases, FIRST_SAMPLE))
    return Fit((), {name: with_backup(adapted(choice, records)) for name, choice in choices.items()}, cases, records)


def fit_list(task: Task, layout: Layout, shown: Sequence[Shown]) -> Fit:
    placed = [(one, scope) for one, scope in zip(shown, layout.scopes, strict=True) if scope is not None]
    examples = {one.example: Case(one.reader, item_of(scope)) for one, scope in placed}
    fit = (
        _fit_runs(task, examples, layout.run, layout.anchor)
        if layout.run
        else _fit_elements(task, examples, layout.anchor)
    )
    lump = LUMP_COST * is_lump(fit.choices.get(layout.anchor))
    return replace(fit, score=fit.score - lump - LOST_EXAMPLE_COST * (1 - len(placed) / len(shown)))


def refit(task: Task, fit: Fit) -> Fit:
    """Choose the fields again, now that the records are known."""
    choices = choose_fields(task, fit.examples, _sample(fit.records, fit.examples, FULL_SAMPLE))
    records = spread(fit.records, 5 * FULL_SAMPLE)
    return replace(fit, choices={name: adapted(choice, records) for name, choice in choices.items()})


def fit_json(task: Task) -> list[Fit]:
    """The lists in JSON that hold the examples."""
    first = max(task.examples, key=lambda example: len(example.values))
    anchor = max((values[0] for values in first.values.values() if values), key=lambda value: len(value.text))
    fits = []
    for way in list_ways(task.readers[first.page], anchor)[:JSON_LISTS_TRIED]:
        records = [
            Case(reader, item) for reader in task.readers.values() for item in reader.items(way, reader.page.document)
        ]
        examples = {example: case for example in task.examples if (case := _holder(example, records))}
        if len({case.item for case in examples.values()}) == len(task.examples):
            choices = choose_fields(task, examples, _sample(records, examples, FIRST_SAMPLE))
            mass = sum(gains_of(dict.fromkeys(records, 1.0), choices, "").values())
            fits.append(Fit((way,), choices, examples, records, _score(task, choices, mass, 0.0), mass))
    return fits


def _holder(example: Example, records: Sequence[Case]) -> Case | None:
    """The JSON record that holds the most of an example's values."""

    def held(case: Case) -> int:
        data = case.item.value if isinstance(case.item, Json) and case.page is example.page else None
        return sum(bool(trails(data, values[0], case.page)) for values in example.values.values() if values)

    best = max(records, key=held, default=None)
    return best if best and held(best) else None


def _fit_elements(task: Task, examples: Mapping[Example, Case], anchor: str) -> Fit:
    models: dict[Reader, list[Element]] = {reader: [] for reader in task.readers.values()}
    for case in examples.values():
        models[case.reader] += [case.item] if isinstance(case.item, Element) else []
    every = [model for nodes in models.values() for model in nodes]
    kin = {
        Case(reader, node): kinship
        for reader, nodes in models.items()
        for node, kinship in kin_of(nodes or every, reader.page.document).items()
    }
    sure = [case for case, kinship in kin.items() if kinship >= SURE_KIN]
    choices = choose_fields(task, examples, _sample(sure, examples, FIRST_SAMPLE))
    case_gains = gains_of(kin, choices, anchor)
    gains = {case.item: gain for case, gain in case_gains.items() if isinstance(case.item, Element)}
    gains |= dict.fromkeys(every, 1.0)
    refused = refused_among(task.not_records, gains, every)
    roots: dict[Node, list[Element]] = {reader.page.document: nodes for reader, nodes in models.items()}
    # What a later condition leaves out needs no filter, which might rest on something that other pages lack.
    unsigned = {case.item for case in sign_of(case_gains, choices)[1]}
    cost, selector = selector_for(
        roots, {node: UNSIGNED_GAIN if node in unsigned else gain for node, gain in gains.items()}, refused
    )
    readers = {node: reader for reader in models for node in select(reader.page.document, selector)}
    nodes, keep = unnested(list(readers), gains)
    taken_gains = {Case(readers[node], node): gains.get(node, -1.0) for node in nodes}
    way, records = _with_sign(RuleBody(css(selector)), taken_gains, choices)
    mass = sum(taken_gains[case] for case in records)
    taken = {outer for case in records if isinstance(case.item, Element) for outer in lineage(case.item)} | refused
    near = [case for case, gain in case_gains.items() if gain > BORDERLINE and case.item not in taken]
    return Fit((way,), choices, examples, records, _score(task, choices, mass, cost), mass, near, keep)


def _fit_runs(task: Task, examples: Mapping[Example, Case], run: Run, anchor: str) -> Fit:
    reader = next(iter(examples.values())).reader
    runs = [case.scope for case in examples.values() if case.reader is reader and isinstance(case.scope, tuple)]
    container = RuleBody(container_of(runs, reader.page.document))
    cases = [
        Case(reader, item_of(members))
        for reader in task.readers.values()
        for node in reader.items(container, reader.page.document)
        if isinstance(node, Node)
        for members in run.cut(node)
    ]
    builds = {build_of(case.scope) for case in examples.values()}
    kin = {case: max(overlap(build_of(case.scope), build) for build in builds) for case in cases}
    choices = choose_fields(
        task, examples, _sample([case for case in cases if kin[case] >= SURE_KIN], examples, FIRST_SAMPLE)
    )
    gains = gains_of(kin, choices, anchor)
    way, cases = _with_sign(replace(container, run=(run.path, "_")), gains, choices)
    mass = sum(gains[case] for case in cases)
    return Fit((way,), choices, examples, cases, _score(task, choices, mass, run.cost + RUN_COST), mass)


def _with_sign(
    way: RuleBody, gains: Mapping[Case, float], choices: Mapping[str, Choice]
) -> tuple[RuleBody, list[Case]]:
    path, lacking = sign_of(gains, choices)
    signed = replace(way, conditions=(f"contains(X, {path})",)) if lacking else way
    return signed, [case for case in gains if case not in lacking]


def _sample(cases: Sequence[Case], examples: Mapping[Example, Case], size: int) -> list[Case]:
    taken: set[Item] = {case.item for case in examples.values()}
    return spread([case for case in cases if case.item not in taken], size)


def _score(task: Task, choices: Mapping[str, Choice], mass: float, cost: float) -> float:
    inherited = sum(choice.rules[0].path.startswith("nearest") for choice in choices.values())
    cost = SELECTOR_WEIGHT * cost + INHERITED_COST * max(0, inherited - 1)
    return COUNT_WEIGHT * log(max(mass, 0.5)) - cost - _field_costs(task, choices)


def _field_costs(task: Task, choices: Mapping[str, Choice]) -> float:
    costs = [choices[name].cost if name in choices else 2 * MISS_COST for name in task.fields]
    return float(sum(costs) / len(costs) ** 0.5)
