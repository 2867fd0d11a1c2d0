"""Conditions and ranges, added to every rule of a pattern from a form."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from pagelog.elog import quote
from pagelog.elog.checker import CheckedRule
from pagelog.elog.edit import rule_from, rules_for, with_changed, without
from pagelog.elog.predicates import EXTRACTIONS, FETCHES
from pagelog.elog.printer import escape_regex
from pagelog.elog.syntax import Atom, Rule, Variable
from pagelog.errors import UsageError
from pagelog.service.builder.bench.bench import Bench

# In Elog, before(S, X, P) says that P comes before X. The form speaks of X, which then comes after P.
LANDMARKS = {
    "contains": ("contains", "contains({X}, {path})"),
    "lacks": ("does not contain", "notcontains({X}, {path})"),
    "after": ("comes after", "before({S}, {X}, {path})"),
    "right-after": ("comes right after", "before({S}, {X}, {path}, 0, 0)"),
    "not-after": ("does not come after", "notbefore({S}, {X}, {path})"),
    "before": ("comes before", "after({S}, {X}, {path})"),
    "right-before": ("comes right before", "after({S}, {X}, {path}, 0, 0)"),
    "not-before": ("does not come before", "notafter({S}, {X}, {path})"),
}
CONCEPTS = {
    "is": ("is", "{concept}({X})"),
    "is-not": ("is not", "not {concept}({X})"),
    "holds": ("mentions", 'contains({X}, "\\var[{Y}]"), {concept}({Y})'),
}
AMOUNTS = {"below": ("is less than", "{X} < {value}"), "above": ("is more than", "{X} > {value}")}
RANGE = "range"


def add_condition(
    bench: Bench, kind: str, text: str = "", concept: str = "", amount: str = "", first: int = 1, last: int = 1
) -> None:
    pattern = bench.opened
    if kind == RANGE:
        ranges = rule_from(f"subelem(S, .p, X) [{first}, {last}]").ranges
        bench.change(text=with_changed(bench.text, rules_for(bench.text, pattern), lambda r: replace(r, ranges=ranges)))
    elif kind in CONCEPTS and concept in bench.rules.declared.concepts:
        require(bench, pattern, CONCEPTS[kind][1], concept=concept)
    elif kind in AMOUNTS and (amount := amount.strip()):
        is_number = amount.removeprefix("-").replace(".", "", 1).isdecimal()
        require(bench, pattern, AMOUNTS[kind][1], value=amount if is_number else quote(amount))
    elif kind in LANDMARKS and text.strip():
        add_landmark(bench, pattern, kind, text)
    else:
        raise UsageError("Fill in what the condition is about.")


def add_landmark(bench: Bench, pattern: str, kind: str, words: str, path: str = "") -> None:
    """A landmark is an element's path, or words. Beside a string, only its own text can be searched."""
    regex = r"\s+".join(map(escape_regex, words.split()))
    is_inner, is_string = kind in ("contains", "lacks"), bench.rules.checked.kinds[pattern] == "string"
    if is_string and not regex:
        raise UsageError(f"{bench.rules.label(pattern)} is a piece of text, so its conditions are about words.")
    if is_string or (is_inner and not path):
        path = quote(f"(?i){regex}" if is_inner else rf"(?i)\s*{regex}\s*")
    require(
        bench, pattern, LANDMARKS[kind][1], path=path or f"(.content, [(elementtext, {quote(f'(?i).*{regex}.*')})])"
    )


def require(bench: Bench, pattern: str, form: str, **values: str) -> None:
    """Add a condition to a pattern's rules, with each rule's own variables."""

    def narrowed(rule: Rule) -> Rule:
        used = {term.name for atom in rule.body for term in atom.walk() if isinstance(term, Variable)}
        scope, target = (term.name for term in rule.head.args if isinstance(term, Variable))
        spare = next(name for number in count(1) if (name := f"Y{number}") not in used)
        added = rule_from(form.format(S=scope, X=target, Y=spare, **values)).body[1:]
        return replace(rule, body=rule.body + tuple(atom for atom in added if atom not in rule.body))

    bench.change(text=with_changed(bench.text, rules_for(bench.text, pattern), narrowed))


def conditions_of(rule: CheckedRule) -> list[Atom]:
    """The atoms that only narrow what the rule finds."""
    finding = (*EXTRACTIONS, *FETCHES, "counter", *rule.parents, rule.narrows)
    return [atom for atom in rule.rule.body if atom.negated or atom.name not in finding]


def loosen(bench: Bench, rule: int) -> None:
    """Take away a rule's conditions and ranges."""
    for one in bench.rules.checked.rules[bench.opened][rule : rule + 1]:
        body = tuple(atom for atom in one.rule.body if atom not in conditions_of(one))
        loose = replace(one.rule, body=body, ranges=())
        bench.change(text=with_changed(bench.text, [one.rule], {one.rule: loose}.__getitem__))


def remove_rule(bench: Bench, rule: int) -> None:
    rules = rules_for(bench.text, bench.opened)
    if len(rules) > 1:
        bench.change(text=without(bench.text, rules[rule : rule + 1]))
