"""Split a record rule into its steps and its conditions. Those that choose among records must outlast a repair."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pagelog.elog import ElogWrapper
from pagelog.elog.printer import print_body
from pagelog.elog.syntax import Atom, Call, PairTerm, Steps, Term, TestedPath, Variable
from pagelog.learning.model import argument_of, css

_TEXT = Steps(("elementtext",))
_NOT_SELECTOR = re.compile(r"(?<=[\w\])*]):not\((?:[^()]|\([^()]*\))*\)")


@dataclass(frozen=True, slots=True)
class RecordConditions:
    steps: tuple[Atom, ...]  # the rule's body with no conditions
    of_markup: tuple[Atom, ...]  # the conditions that only ask for tags and classes
    of_content: tuple[Atom, ...]
    ranges: tuple[tuple[int, int], ...]  # one that keeps the first few; one that skips a header is a matter of markup

    @classmethod
    def of(cls, wrapper: ElogWrapper, pattern: str) -> RecordConditions:
        checked = wrapper.checked.rules[pattern][0]
        names = {checked.scope: "S", checked.target: "X"}
        body = [_renamed(atom, names) for atom in checked.rule.body if atom.name not in checked.parents or atom.negated]
        last = next((at for at, atom in enumerate(body) if atom.args[-1:] == (Variable("X"),)), len(body) - 1)
        step, *tests = _without_text_tests(body[last])
        conditions = [*tests, *body[last + 1 :]]
        return cls(
            (*body[:last], step),
            tuple(filter(_is_of_markup, conditions)),
            tuple(atom for atom in conditions if not _is_of_markup(atom)),
            tuple((first, last) for first, last in checked.rule.ranges if first == 1 and last > 0)[:1],
        )

    def applied(self, steps: Sequence[Atom], with_markup: bool = False) -> str:
        """The body of a rule with other steps and these conditions."""
        return print_body([*steps, *self.of_markup * with_markup, *self.of_content], self.ranges)

    def loosened(self) -> str | None:
        """The body without what may rightly leave out every record. None if it has no such part."""
        steps = [replace(step, args=tuple(map(_without_negations, step.args))) for step in self.steps]
        kept = [atom for atom in self.of_markup if not atom.negated and not atom.name.startswith("not")]
        body = print_body([*steps, *kept], self.ranges)
        return body if body != self.applied(self.steps, with_markup=True) else None


def _without_negations(path: Term) -> Term:
    if isinstance(path, TestedPath):
        return replace(path, path=_without_negations(path.path))
    return css(_NOT_SELECTOR.sub("", selector)) if (selector := argument_of(path, "css")) else path


def _without_text_tests(step: Atom) -> list[Atom]:
    """The step, and then its path's tests of the text, as conditions of their own."""
    path = step.args[1] if step.name == "subelem" else None
    if not isinstance(path, TestedPath):
        return [step]
    others = tuple(test for test in path.tests if not _is_text(test))
    plain: Term = replace(path, tests=others) if others else path.path
    conditions = (Atom("hasProperty", (Variable("X"), _TEXT, test.value)) for test in path.tests if _is_text(test))
    return [replace(step, args=(step.args[0], plain, step.args[2])), *conditions]


def _is_text(term: Term) -> bool:
    return term == _TEXT or (isinstance(term, PairTerm) and (term.name,) == _TEXT.names)


def _is_of_markup(atom: Atom) -> bool:
    is_chained = any(isinstance(term, Variable) and term.name not in ("S", "X") for term in atom.args)
    has_path = any(isinstance(term, Call | Steps | TestedPath) for term in atom.args)
    return has_path and not is_chained and not any(map(_is_text, atom.walk()))


def _renamed(atom: Atom, names: dict[str, str]) -> Atom:
    args = (Variable(names.get(term.name, term.name)) if isinstance(term, Variable) else term for term in atom.args)
    return replace(atom, args=tuple(args))
