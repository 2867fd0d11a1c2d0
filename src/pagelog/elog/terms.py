"""Parses the arguments of predicates and directives."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import TypeVar

from pagelog.elog.errors import ElogError
from pagelog.elog.scanner import Scanner
from pagelog.elog.syntax import (
    ANY_LEVELS,
    Anonymous,
    Binding,
    Call,
    ListTerm,
    Number,
    PairTerm,
    Parameter,
    Steps,
    Term,
    TestedPath,
    Variable,
)

T = TypeVar("T")

MAX_NESTING = 20
NAME = re.compile(r"[^\W\d]\w*")
MARKUP_NAME = re.compile(r"[^\W\d][\w:-]*")
_NUMBER = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_PARAMETER = re.compile(r"\$(1|[^\W\d]\w*)")
_LONE_PARAMETER = re.compile(rf"{_PARAMETER.pattern}(?=\s*[,)\]])")
_ANONYMOUS = re.compile(r"[_-](?![\w-])")
_CALL = re.compile(rf"({NAME.pattern})\s*\(")
_STARS = ("*", "⋆", "∗")
_SURELY_A_PATH = re.compile(r"\(?\s*(?:css|xpath|label|column|role|nearest|without)\s*\(|\([^\n\"]*?,\s*\[")


class TermParser:
    def __init__(self, text: str) -> None:
        self.scanner = Scanner(text)
        self._depth = 0

    def separated(self, member: Callable[[int], T], closing: str) -> tuple[T, ...]:
        """Parse comma-separated members and the closing bracket. `member` is called with each one's position."""
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise ElogError(f"brackets nest deeper than the limit of {MAX_NESTING}.", self.scanner.at)
        members: list[T] = []
        while not self.scanner.take(closing):
            if members:
                self.scanner.expect(",", f"`,` or `{closing}`")
            members.append(member(len(members)))
        self._depth -= 1
        return tuple(members)

    def term(self) -> Term:
        scanner, at = self.scanner, self.scanner.at
        if scanner.sees('"'):
            return scanner.quoted()
        if match := scanner.read(_NUMBER):
            return Number(Decimal(match[0]), at=at)
        if scanner.read(_ANONYMOUS):
            return Anonymous(at=at)
        if match := scanner.read(_PARAMETER):
            return Parameter(match[1], at=at)
        if match := scanner.read(_CALL):
            return Call(match[1], self.separated(lambda _: self.term(), ")"), at=at, end=scanner.end)
        if scanner.take("["):
            members = self.separated(lambda _: self._pair(self.term) if scanner.sees("(") else self.term(), "]")
            return ListTerm(members, at=at, end=scanner.end)
        if scanner.take("("):
            return self._tested(at)
        if (match := scanner.peek(NAME)) and match[0][0].isupper():
            scanner.move_to(match.end())
            return Variable(match[0], at=at)
        if match or scanner.sees(".", *_STARS):
            return self._steps()
        raise scanner.expected("an argument")

    def argument(self) -> Term:
        term = self.term()
        if isinstance(term, Variable) and self.scanner.take("="):
            return Binding(term, self.term(), at=term.at)
        return term

    def regex(self) -> Term:
        at = self.scanner.at
        if match := self.scanner.read(_LONE_PARAMETER):
            return Parameter(match[1], at=at)
        return self.scanner.quoted() if self.scanner.sees('"') else self.scanner.bare()

    def path_or_regex(self) -> Term:
        """Parse what a context condition looks for. Unquoted text is a path if it parses as one, else a regex."""
        scanner, end, depth = self.scanner, self.scanner.end, self._depth
        if scanner.peek(_SURELY_A_PATH):
            return self.term()
        try:
            if isinstance(path := self.term(), Steps | TestedPath) and scanner.sees(",", ")"):
                return path
        except ElogError:
            self._depth = depth
        scanner.move_to(end)
        return self.regex()

    def _steps(self) -> Steps:
        scanner, at = self.scanner, self.scanner.at
        names: list[str] = []
        scanner.take(".")
        while True:
            star = scanner.take(*_STARS)
            names.append(ANY_LEVELS if star else scanner.expect_piece(MARKUP_NAME, "a tag's name or `*`").lower())
            if not scanner.take(".") and not (star and not scanner.on_new_line and scanner.peek(MARKUP_NAME)):
                return Steps(tuple(names), at=at)

    def _tested(self, at: int) -> Term:
        parts = self.separated(lambda position: self._tests() if position else self.term(), ")")
        match parts:
            case (Term() as path,):
                return path
            case (Term() as path, tuple() as tests):
                return TestedPath(path, tests, at=at)
        raise ElogError('a path with tests reads (path, [(name, "regex"), ...]).', at)

    def _tests(self) -> tuple[PairTerm, ...]:
        self.scanner.expect("[", "`[`, to start the attribute tests")
        return self.separated(lambda _: self._pair(self.regex), "]")

    def _pair(self, value: Callable[[], Term]) -> PairTerm:
        scanner, at = self.scanner, self.scanner.at
        scanner.expect("(")
        name = scanner.quoted().value if scanner.sees('"') else scanner.expect_piece(MARKUP_NAME, "a name")
        scanner.expect(",")
        parts = self.separated(lambda _: value(), ")")
        if len(parts) != 1:
            raise ElogError("a pair holds a name and one value. Put a value with a comma in double quotes.", at)
        return PairTerm(name, parts[0], at=at)
