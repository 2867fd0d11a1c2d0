"""A record rule's conditions: those that say which records its author wants must outlast a redesign."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from pagelog.elog import ElogWrapper
from pagelog.elog.printer import print_term
from pagelog.elog.syntax import Atom, Call, Rule, Steps, Term, Tested, Variable

_TEXT = "elementtext"
_NOT_SELECTOR = re.compile(r"(?<=[\w\])*]):not\((?:[^()]|\([^()]*\))*\)")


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
        body = [_renamed(atom, names) for atom in checked.rule.body if atom.name not in checked.parents or atom.negated]
        last = next((at for at, atom in enumerate(body) if atom.args[-1:] == (Variable("X"),)), len(body) - 1)
        step, *tests = _without_text_tests(body[last])
        conditions = [*tests, *body[last + 1 :]]
        return cls(
            ", ".join(map(print_term, [*body[:last], step])),
            tuple(print_term(atom) for atom in conditions if _is_of_markup(atom)),
            tuple(print_term(atom) for atom in conditions if not _is_of_markup(atom)),
            _leading_ranges(checked.rule),
        )

    def applied(self, body: str, with_markup: bool = False) -> str:
        return ", ".join([body, *self.of_markup * with_markup, *self.of_content]) + self.ranges

    def loosened(self) -> str | None:
        """The body without what may rightly turn every record away. None if it has no such part."""
        kept = [condition for condition in self.of_markup if not condition.startswith("not")]
        body = ", ".join([_NOT_SELECTOR.sub("", self.bare), *kept]) + self.ranges
        return body if body != self.applied(self.bare, with_markup=True) else None


def _without_text_tests(step: Atom) -> list[Atom]:
    """The step, and then its path's tests of the text, as conditions of their own."""
    path = step.args[1] if step.name == "subelem" else None
    if not isinstance(path, Tested):
        return [step]
    others = tuple(test for test in path.tests if test.name != _TEXT)
    plain: Term = replace(path, tests=others) if others else path.path
    texts = [(Variable("X"), Steps((_TEXT,)), test.value) for test in path.tests if test.name == _TEXT]
    return [replace(step, args=(step.args[0], plain, step.args[2])), *(Atom("hasProperty", args) for args in texts)]


def _is_of_markup(atom: Atom) -> bool:
    if _TEXT in print_term(atom) or any(isinstance(term, Variable) and term.name not in "SX" for term in atom.args):
        return False  # the latter: another condition goes on from what it finds
    return any(isinstance(term, Call | Steps | Tested) for term in atom.args)


def _renamed(atom: Atom, names: dict[str, str]) -> Atom:
    args = (Variable(names.get(term.name, term.name)) if isinstance(term, Variable) else term for term in atom.args)
    return replace(atom, args=tuple(args))


def _leading_ranges(rule: Rule) -> str:
    return next((f" [1, {last}]" for first, last in rule.ranges if first == 1 and last > 0), "")
