"""A record rule's conditions: those that say which records its author wants must outlast a redesign."""

from __future__ import annotations

from dataclasses import dataclass

from pagelog.elog import ElogWrapper
from pagelog.elog.printer import print_term
from pagelog.elog.syntax import Atom, Call, Rule, Steps, Tested, Variable

_OF_MARKUP = "contains notcontains before after notbefore notafter above below firstsubtree lastsubtree".split()  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class Filter:
    bare: str  # the rule's body with no conditions
    of_markup: tuple[str, ...]  # the conditions that only ask for tags and classes
    of_content: tuple[str, ...]
    ranges: str  # one that keeps the first few; one that skips a header row is a matter of markup

    @classmethod
    def of(cls, wrapper: ElogWrapper, pattern: str) -> Filter:
        checked = wrapper.checked.rules[pattern][0]
        names = {checked.scope: "S", checked.target: "X"}
        body = [atom for atom in checked.rule.body if atom.name not in checked.parents or atom.negated]
        target = Variable(checked.target)
        steps = next((at for at, atom in enumerate(body, 1) if atom.args[-1:] == (target,)), len(body))
        texts = {atom: _printed(atom, names) for atom in body}
        return cls(
            ", ".join(texts[atom] for atom in body[:steps]),
            tuple(texts[atom] for atom in body[steps:] if _is_of_markup(atom, target)),
            tuple(texts[atom] for atom in body[steps:] if not _is_of_markup(atom, target)),
            _leading_ranges(checked.rule),
        )

    def applied(self, body: str, with_markup: bool = False) -> str:
        return ", ".join([body, *self.of_markup * with_markup, *self.of_content]) + self.ranges


def _is_of_markup(atom: Atom, target: Variable) -> bool:
    if any(isinstance(term, Variable) and term != target for term in atom.args[2:]):
        return False  # another condition goes on from what it finds
    if atom.name == "hasProperty":
        return print_term(atom.args[1]).lstrip(".") != "elementtext"
    has_path = any(isinstance(term, Call | Steps | Tested) for term in atom.args)
    return atom.name in _OF_MARKUP and has_path and "elementtext" not in print_term(atom)


def _printed(atom: Atom, names: dict[str, str]) -> str:
    args = tuple(
        Variable(names.get(term.name, term.name)) if isinstance(term, Variable) else term for term in atom.args
    )
    return print_term(Atom(atom.name, args, atom.negated))


def _leading_ranges(rule: Rule) -> str:
    return next((f" [1, {last}]" for first, last in rule.ranges if first == 1 and last > 0), "")
