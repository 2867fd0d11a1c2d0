"""Elog's syntax tree. Offsets in the text are kept for messages and edits, and are ignored in comparisons."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

ANY_LEVELS = "*"
COMPARISONS = ("<=", ">=", "!=", "<", ">", "=")


@dataclass(frozen=True)
class Term:
    at: int = field(default=0, compare=False, kw_only=True)

    def parts(self) -> tuple[Term, ...]:
        return ()

    def walk(self) -> Iterator[Term]:
        yield self
        for part in self.parts():
            yield from part.walk()


@dataclass(frozen=True)
class Variable(Term):
    name: str


@dataclass(frozen=True)
class Anonymous(Term):
    pass


@dataclass(frozen=True)
class Parameter(Term):
    """`$name`; `$1` is the source."""

    name: str


@dataclass(frozen=True)
class Number(Term):
    value: Decimal


@dataclass(frozen=True)
class String(Term):
    value: str
    bare: bool = False


@dataclass(frozen=True)
class Word(Term):
    """A name or a keyword in a directive."""

    text: str


@dataclass(frozen=True)
class Steps(Term):
    """A path in the paper's notation, as `.*.td`. One step may also be an attribute's name."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class PairTerm(Term):
    """An attribute test or a form's field."""

    name: str
    value: Term

    def parts(self) -> tuple[Term, ...]:
        return (self.value,)


@dataclass(frozen=True)
class ListTerm(Term):
    """`[a, b]`: pairs, or a concept's words."""

    members: tuple[Term, ...]
    end: int = field(default=0, compare=False, kw_only=True)

    def parts(self) -> tuple[Term, ...]:
        return self.members


@dataclass(frozen=True)
class TestedPath(Term):
    """A path with attribute tests."""

    path: Term
    tests: tuple[PairTerm, ...]

    def parts(self) -> tuple[Term, ...]:
        return (self.path, *self.tests)


@dataclass(frozen=True)
class Call(Term):
    """`css("...")`, `url("...")` and their like."""

    name: str
    args: tuple[Term, ...]
    end: int = field(default=0, compare=False, kw_only=True)

    def parts(self) -> tuple[Term, ...]:
        return self.args


@dataclass(frozen=True)
class Binding(Term):
    """`S = $1`, in a start rule."""

    variable: Variable
    value: Term

    def parts(self) -> tuple[Term, ...]:
        return (self.value,)


@dataclass(frozen=True)
class Atom(Term):
    """A predicate with its arguments. A comparison's name is its operator; the arguments of `forall` are atoms."""

    name: str
    args: tuple[Term, ...]
    negated: bool = False

    def parts(self) -> tuple[Term, ...]:
        return self.args


@dataclass(frozen=True)
class Statement:
    start: int = field(default=0, compare=False, kw_only=True)
    end: int = field(default=0, compare=False, kw_only=True)


@dataclass(frozen=True)
class Rule(Statement):
    head: Atom
    body: tuple[Atom, ...]
    ranges: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Directive(Statement):
    """`@name subjects: args`. Some directives have only subjects, and some only arguments."""

    name: str
    subjects: tuple[Word, ...] = ()
    args: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Program:
    statements: tuple[Rule | Directive, ...]

    @property
    def rules(self) -> list[Rule]:
        return [statement for statement in self.statements if isinstance(statement, Rule)]

    @property
    def directives(self) -> list[Directive]:
        return [statement for statement in self.statements if isinstance(statement, Directive)]
