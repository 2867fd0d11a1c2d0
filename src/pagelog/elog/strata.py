"""Stratification: the order in which to evaluate the patterns that other rules refer to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from pagelog.elog.checker import Checked, CheckedRule
from pagelog.elog.errors import ElogError
from pagelog.elog.syntax import Atom, Variable


@dataclass(frozen=True)
class Stratum:
    """Patterns that depend on each other, and on none of a later stratum."""

    patterns: tuple[str, ...]
    recursive: bool
    self_referring: frozenset[int]  # the rules that refer to the stratum other than as their parent


def references(rule: CheckedRule) -> Iterator[tuple[Atom, bool]]:
    """A rule's pattern references, and whether each is under a negation."""
    for literal in rule.body:
        for part in literal.walk():
            if "either" in part.modes:
                yield part.atom, part.atom.negated or part is not literal


def reachable(starts: Iterable[str], following: Callable[[str], Iterable[str]]) -> dict[str, None]:
    """Return the names that can be reached from `starts` in one or more steps."""
    found: dict[str, None] = {}
    stack = list(starts)
    while stack:
        fresh = [name for name in following(stack.pop()) if name not in found]
        found.update(dict.fromkeys(fresh))
        stack += fresh
    return found


def strata_of(checked: Checked, document: str, inside: dict[str, None]) -> list[Stratum]:
    """Return one document pattern's strata, in the order of evaluation.

    `inside` names the patterns of its pages, with the document patterns that they lead to.
    """

    def rules(pattern: str) -> list[CheckedRule]:
        here = {document} | {name for name in inside if checked.kinds[name] != "document"}
        return [rule for rule in checked.rules[pattern] if here.intersection(rule.parents)]

    def needs(pattern: str) -> list[str]:
        names = [n for rule in rules(pattern) for n in (*rule.parents, *(atom.name for atom, _ in references(rule)))]
        return [name for name in names if name in inside and checked.kinds[name] != "document"]

    referred = [atom.name for pattern in inside for rule in rules(pattern) for atom, _ in references(rule)]
    referred = [name for name in referred if name in inside and checked.kinds[name] != "document"]
    below = {pattern: reachable([pattern], needs) for pattern in (*referred, *reachable(referred, needs))}
    strata = {}
    for pattern in sorted(below, key=lambda pattern: len(below[pattern].keys() | {pattern})):
        group = tuple(sorted({pattern, *(other for other in below[pattern] if pattern in below[other])}))
        inward = [rule for name in group for rule in rules(name) if _refers_into(rule, group, checked)]
        strata[group] = Stratum(group, pattern in below[pattern], frozenset(rule.number for rule in inward))
    return list(strata.values())


def _refers_into(rule: CheckedRule, group: tuple[str, ...], checked: Checked) -> bool:
    inward = [(atom, negative) for atom, negative in references(rule) if atom.name in group]
    for atom, negative in inward:
        if negative:
            raise ElogError(f"`{rule.pattern}` depends on its own negation, through `{atom.name}`.", atom.at)
        is_parent = atom.args[1] == Variable(rule.scope)
        if not is_parent and (rule.rule.ranges or rule.pattern in checked.declared.marked["first"]):
            raise ElogError(
                f"a range or @first cannot count `{rule.pattern}`, since it refers to itself here.", atom.at
            )
    return any(atom.args[1] != Variable(rule.scope) for atom, _ in inward)


def check_references(checked: Checked, insides: dict[str, dict[str, None]]) -> None:
    """Refuse a rule that refers to a pattern of another page."""
    for rule in checked.all_rules:
        homes = [
            (document, inside)
            for document, inside in insides.items()
            if any(p == document or (p in inside and checked.kinds[p] != "document") for p in rule.parents)
        ]
        for atom, _ in references(rule):
            if checked.kinds[atom.name] == "document":
                near = any(atom.name == document for document, _ in homes) and not isinstance(atom.args[0], Variable)
            else:
                near = any(atom.name in inside for _, inside in homes)
            if not near:
                raise ElogError("this reaches into another page, and a rule can refer only to its own.", atom.at)
        for part in (part for literal in rule.on_arrival for part in literal.walk() if "either" in part.modes):
            raise ElogError("a condition on a document cannot refer to a pattern.", part.atom.at)
