"""Turn a guess at the records into rules, and score how well they explain the examples and the page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log, sqrt

from pagelog.elog.items import Json
from pagelog.elog.match_filters import Keep
from pagelog.elog.syntax import Term
from pagelog.learning.examples.anchors import LocatedExample
from pagelog.learning.examples.record_boundaries import Boundaries
from pagelog.learning.examples.record_scores import holds_several_records, record_scores
from pagelog.learning.examples.training_set import ExampleRecord, TrainingSet
from pagelog.learning.model import RuleBody
from pagelog.learning.signals.formats import SHORTEST_DISTINCT
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.sampling import FULL_SAMPLE, QUICK_SAMPLE, TRIES, WIDE_SAMPLE, spread
from pagelog.learning.signals.similarity import dice, inner_markup, similar_elements
from pagelog.learning.synthesis.field_candidates import slug_of
from pagelog.learning.synthesis.field_rules import FieldRules, synthesize_field, with_backup
from pagelog.learning.synthesis.field_scoring import FieldScorer
from pagelog.learning.synthesis.field_spec import FieldSpec
from pagelog.learning.synthesis.field_variants import adapted
from pagelog.learning.synthesis.json_paths import list_rules, locate
from pagelog.learning.synthesis.record_rules import excluded_among, synthesize_records, with_guard
from pagelog.learning.synthesis.role_rules import by_role
from pagelog.learning.synthesis.rule_runner import Case, Exclusions
from pagelog.learning.synthesis.selector_choice import MISS_COST
from pagelog.learning.synthesis.sibling_runs import RunStart, container_path
from pagelog.page import Document, Element
from pagelog.page.tree import lineage

BORDERLINE = -0.1  # a candidate record with a higher score is mentioned if it is left out
SURE_SIMILARITY = 0.7  # the fields are first tried on candidates this like the examples

COUNT_WEIGHT = 4.0  # how much more a hypothesis is worth for each e-fold of records
SELECTOR_WEIGHT = 0.5
SEVERAL_RECORDS_COST = 3.0

Fields = Mapping[str, FieldRules]
ExampleCases = Mapping[ExampleRecord, Case]  # each example's record


@dataclass(frozen=True)
class Hypothesis:
    record: tuple[RuleBody, ...]  # with none, each page is one record
    fields: Fields
    examples: ExampleCases
    records: Sequence[Case]
    score: float = 0.0
    support: float = 1.0  # the likely records, less the unlikely ones
    borderline: Sequence[Case] = ()  # what is left out, and may be a record
    keep: Keep = "innermost"
    has_rival_list: bool = False  # the page is one record, but something like it repeats


def page_hypothesis(training: TrainingSet) -> Hypothesis:
    """Each page is one record."""
    examples = {one: Case(training.runners[one.page], one.page.document) for one in training.examples}
    records = [Case(runner, page.document) for page, runner in training.runners.items()]
    fields = _fields(training, examples, records)
    return Hypothesis((), {name: with_backup(adapted(one, records)) for name, one in fields.items()}, examples, records)


def list_hypothesis(training: TrainingSet, boundaries: Boundaries, located: Sequence[LocatedExample]) -> Hypothesis:
    """The records are like the elements or runs that `boundaries` puts around the examples."""
    placed = zip(located, boundaries.scopes, strict=True)
    examples = {one.example: Case.of(one.runner, scope) for one, scope in placed if scope is not None}
    if boundaries.run_start:
        found = _of_runs(training, examples, boundaries.run_start, boundaries.anchor)
    else:
        found = _of_elements(training, examples, boundaries.anchor)
    cost = SEVERAL_RECORDS_COST * holds_several_records(found.fields.get(boundaries.anchor))
    return replace(found, score=found.score - cost - MISS_COST * (1 - len(examples) / len(located)))


def json_hypotheses(training: TrainingSet) -> list[Hypothesis]:
    """One for each list in JSON that holds the examples."""
    first = max(training.examples, key=lambda example: len(example.values))
    anchor = max((values[0] for values in first.values.values() if values), key=lambda value: len(value.text))
    found = []
    for rule in list_rules(training.runners[first.page], anchor)[:TRIES]:
        records = _records_by(rule, training)
        examples = {example: case for example in training.examples if (case := _json_record_of(example, records))}
        if len({case.item for case in examples.values()}) == len(training.examples):
            fields = _fields(training, examples, records)
            support = sum(record_scores(dict.fromkeys(records, 1.0), fields, "").values())
            found.append(
                Hypothesis((rule,), fields, examples, records, _score(training, fields, support, 0.0), support)
            )
    return found


def refitted(training: TrainingSet, hypothesis: Hypothesis) -> Hypothesis:
    """Synthesise the fields again, on a larger sample, now that the records are known."""
    fields = _fields(training, hypothesis.examples, hypothesis.records, FULL_SAMPLE)
    records = spread(hypothesis.records, WIDE_SAMPLE)
    return replace(hypothesis, fields={name: adapted(field, records) for name, field in fields.items()})


def _fields(
    training: TrainingSet, examples: ExampleCases, records: Sequence[Case], sample: int = QUICK_SAMPLE
) -> Fields:
    """The rules of each field that has any. Links come last, since they are best read from the title's element."""
    known = {case.item for case in examples.values()}
    others = spread([case for case in records if case.item not in known], sample)
    values = (value for one in spread(list(examples), 4) for values in one.values.values() for value in values[:3])
    spec = FieldSpec(example_slugs={slug for value in values if len(slug := slug_of(value.text)) >= SHORTEST_DISTINCT})
    links = {name for example in examples for name, values in example.values.items() if values and values[0].link}
    fields: dict[str, FieldRules] = {}
    for name in sorted(training.fields, key=lambda name: name in links):
        cases = [case.expecting(_expected(example, name, case)) for example, case in examples.items()]
        exclusions, taken = training.not_values.get(name, Exclusions()), [field.rules[0] for field in fields.values()]
        spec = replace(spec, name=name, is_list=training.fields[name], exclusions=exclusions, other_rules=taken)
        if field := _field([*cases, *others], spec):
            if name not in links and not fields:
                spec = replace(spec, title_path=field.rules[0].path, title_elements=field.scorer.elements)
            fields[name] = field
    return {name: fields[name] for name in training.fields if name in fields}


def _field(cases: Sequence[Case], spec: FieldSpec) -> FieldRules | None:
    """A role may give examples that no selector does, such as a reduced price and a plain one."""
    field = synthesize_field(cases, spec)
    return field if field and not field.misses else by_role(FieldScorer(cases, spec)) or field


def _expected(example: ExampleRecord, name: str, case: Case) -> Sequence[ExampleValue] | None:
    """A value that is nowhere on the page cannot tell a good rule from a bad one, so it counts as unknown."""
    values = example.values.get(name)
    if not values or isinstance(case.item, Json | Document):
        return values
    search = case.runner.search
    return [one for one in values if one.truth is not None or case.occurrences(one) or search.occurrences(one)] or None


def _records_by(rule: RuleBody, training: TrainingSet) -> list[Case]:
    return [
        Case(runner, item) for page, runner in training.runners.items() for item in runner.items(rule, page.document)
    ]


def _json_record_of(example: ExampleRecord, records: Sequence[Case]) -> Case | None:
    """The JSON record that holds the most of an example's values."""

    def held(case: Case) -> int:
        data = case.item.value if isinstance(case.item, Json) and case.page is example.page else None
        return sum(bool(locate(data, values[0], case.page)) for values in example.values.values() if values)

    best = max(records, key=held, default=None)
    return best if best and held(best) else None


def _of_elements(training: TrainingSet, examples: ExampleCases, anchor: str) -> Hypothesis:
    models = {
        Case(runner, page.document): [
            c.item for c in examples.values() if c.page is page and isinstance(c.item, Element)
        ]
        for page, runner in training.runners.items()
    }
    every = [model for nodes in models.values() for model in nodes]
    candidates = {
        node: (Case(root.runner, node), similarity)
        for root, nodes in models.items()
        for node, similarity in similar_elements(nodes or every, root.page.document).items()
    }
    fields, scores = _scored(training, examples, dict(candidates.values()), anchor)
    scores |= {case: 1.0 for case in scores if case.item in every}
    excluded = excluded_among(training.not_records, candidates, every)
    found = synthesize_records(models, scores, _guards(fields), excluded)
    support = sum(found.records.values())
    taken = {
        outer for case in found.records if isinstance(case.item, Element) for outer in lineage(case.item)
    } | excluded
    borderline = [case for case, score in scores.items() if score > BORDERLINE and case.item not in taken]
    score = _score(training, fields, support, found.cost)
    return Hypothesis((found.rule,), fields, examples, list(found.records), score, support, borderline, found.keep)


def _of_runs(training: TrainingSet, examples: ExampleCases, start: RunStart, anchor: str) -> Hypothesis:
    page = next(iter(examples)).page
    runs = [case.scope for case in examples.values() if case.page is page and isinstance(case.scope, tuple)]
    rule = RuleBody(container_path(runs, page.document), run=start.path)
    models = {inner_markup(case.scope) for case in examples.values()}
    markups = {case: inner_markup(case.scope) for case in _records_by(rule, training)}
    similarities = {case: max(dice(markup, model) for model in models) for case, markup in markups.items()}
    fields, scores = _scored(training, examples, similarities, anchor)
    rule, scores = with_guard(rule, scores, _guards(fields))
    support = sum(scores.values())
    score = _score(training, fields, support, start.cost)
    return Hypothesis((rule,), fields, examples, list(scores), score, support)


def _scored(
    training: TrainingSet, examples: ExampleCases, similarities: Mapping[Case, float], anchor: str
) -> tuple[Fields, dict[Case, float]]:
    """The fields, from the candidates that are most like the examples, and each candidate's score by them."""
    fields = _fields(training, examples, [case for case in similarities if similarities[case] >= SURE_SIMILARITY])
    return fields, record_scores(similarities, fields, anchor)


def _guards(fields: Fields) -> list[Term]:
    """Only the first field and the first link are trusted to be in the records of other pages too."""
    rules = [field.rules[0] for field in fields.values()]
    trusted = [*rules[:1], *[rule for rule in rules if rule.attribute == "href"][:1]]
    return [rule.path for rule in trusted if rule.path and rule.selector]


def _score(training: TrainingSet, fields: Fields, support: float, record_cost: float) -> float:
    costs = [fields[name].cost if name in fields else 2 * MISS_COST for name in training.fields]
    cost = SELECTOR_WEIGHT * record_cost + sum(costs) / sqrt(len(costs))
    return COUNT_WEIGHT * log(max(support, 0.5)) - cost
