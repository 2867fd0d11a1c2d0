"""A wrapper under construction, as plain data, and its text as short, tidy Elog.

Paths and conditions are terms of Elog's syntax tree, so they are printed once and never parsed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pagelog.elog import ElogWrapper, compile_elog, pattern_name, quote
from pagelog.elog.match_filters import Keep
from pagelog.elog.printer import print_body
from pagelog.elog.syntax import Anonymous, Atom, Call, Number, PairTerm, Steps, String, Term, TestedPath, Variable
from pagelog.page.selectors import is_identifier
from pagelog.records.schema import Count, Type

TEXT_NODES = Steps(("content",))
ITSELF = Call("xpath", (String("."),))
WHOLE_TEXT = ".+"

_Names = tuple[str, ...]  # of a field, after those of the nested records around it
_TARGET = Variable("X")
_WRAPPING = ("nearest", "without")  # the path functions whose first argument is a path


def call(function: str, text: str) -> Call:
    """A path such as label("Price")."""
    return Call(function, (String(text),))


@lru_cache(maxsize=8192)
def css(selector: str) -> Call:
    return call("css", selector)


def role(name: str) -> Call:
    return call("role", name)


def nearest(path: Term) -> Call:
    return Call("nearest", (path,))


def without(path: Term | None, unwanted: Term) -> Call:
    """A path's matches, or else the parent itself, less some of their parts."""
    return Call("without", (path or ITSELF, unwanted))


def with_text(path: Term, regex: str) -> TestedPath:
    return TestedPath(path, (PairTerm("elementtext", String(regex)),))


def contains(path: Term) -> Atom:
    return Atom("contains", (_TARGET, path))


def has_text(regex: str) -> Atom:
    return Atom("hasProperty", (_TARGET, Steps(("elementtext",)), String(regex)))


def argument_of(path: Term | None, function: str) -> str | None:
    """The text in a path such as label("Price"), if the path calls that function."""
    if isinstance(path, Call) and path.name == function and isinstance(text := path.args[0], String):
        return text.value
    return None


class RuleBody(NamedTuple):
    """How one rule gets from its parent S to its instance X. The steps apply in the order of these fields."""

    path: Term | None = None  # None stands for S itself
    run: Term | None = None  # the path of the first of each run of the path's children
    run_end: Term | None = None  # of its last; with none, a run ends where the next begins
    attribute: str | None = None
    json: str | None = None
    line: int | None = None  # 0 for every line
    regex: str | None = None
    group: int | None = None
    conditions: tuple[Atom, ...] = ()
    pick: int | None = None  # keep only this match, counted from 1, or from the end if negative
    extraction: tuple[str, tuple[Term, ...]] | None = None  # any other predicate, with its arguments between S and X
    template: str | None = None  # of a next-page rule that gives a cursor or a number: the address that it goes in
    xml: str | None = None  # in place of `json`
    html: bool = False  # the value of `json` or `xml` is HTML, and its text is meant
    outer: bool = False  # it starts from the parent's own parent, G
    within: Term | None = None  # the part of S to which the steps above are confined

    @property
    def selector(self) -> str | None:
        """The selector of a plain css() path."""
        return argument_of(self.path, "css")

    @property
    def role(self) -> str | None:
        """The name in a role() path."""
        return argument_of(self.path, "role")

    @property
    def function(self) -> str | None:
        """Which function the path calls, such as `label` or `nearest`."""
        return self.path.name if isinstance(self.path, Call) else None

    @property
    def base_path(self) -> Term | None:
        """The path inside any `nearest` or `without`."""
        path = self.path
        while isinstance(path, Call) and path.name in _WRAPPING:
            path = path.args[0]
        return path

    def with_base(self, path: Term) -> RuleBody:
        """The same rule on another `base_path`."""
        return RuleBody(_with_base(self.path, path), *self[1:])

    @property
    def gives_trees(self) -> bool:
        """Whether its instances are elements or runs, and not strings."""
        is_string = self.attribute or self.regex or self.role or self.json is not None or self.line is not None
        return bool(self.path or self.run) and not is_string

    def atoms(self) -> list[Atom]:
        steps = self._steps() or [("subtext", (String(WHOLE_TEXT),))]
        names = [*map(Variable, ("GPQR" if self.outer else "SPQR")[: len(steps)]), _TARGET]
        chain = [Atom(name, (names[at], *arguments, names[at + 1])) for at, (name, arguments) in enumerate(steps)]
        return [*chain, *self.conditions]

    def text(self) -> str:
        return print_body(self.atoms(), [(self.pick, self.pick)] if self.pick else [])

    def fetch_text(self) -> str:
        """The body of the rule that fetches the page which a next-page rule finds."""
        if self.template:
            return f"getDocument(url({quote(self.template)}), X)"
        return "getDocumentOfHref(S, X)" if self.gives_trees else "getDocument(S, X)"

    def _steps(self) -> list[tuple[str, tuple[Term, ...]]]:
        steps: list[tuple[str, tuple[Term, ...]]] = [("subelem", (self.within,))] if self.within else []
        steps += [self.extraction] if self.extraction else []
        if self.run:
            steps.append(("subsq", (self.path or Anonymous(), self.run, self.run_end or Anonymous())))
        elif self.attribute:
            name = Steps((self.attribute,)) if is_identifier(self.attribute) else String(self.attribute)
            steps.append(("subatt", (self.path, name) if self.path else (name,)))
        elif self.path:
            steps.append(("subelem", (self.path,)))
        if self.json is not None:
            steps.append(("subjson", (String(self.json),)))
        if self.xml is not None:
            steps.append(("subxml", (String(self.xml),)))
        if self.html:
            steps.append(("subhtml", ()))
        if self.line is not None:
            steps.append(("subline", (Number(Decimal(self.line)) if self.line else Anonymous(),)))
        if self.regex:
            steps.append(("subtext", (String(self.regex), *([Number(Decimal(self.group))] if self.group else []))))
        return steps


def _with_base(path: Term | None, base: Term) -> Term:
    if isinstance(path, Call) and path.name in _WRAPPING:
        return Call(path.name, (_with_base(path.args[0], base), *path.args[1:]))
    return base


def of_one_kind(rules: Sequence[RuleBody], as_strings: bool = False) -> list[RuleBody]:
    """A pattern's rules must all give trees or all give strings, so among strings a tree gives its text."""
    is_mixed = as_strings or not all(rule.gives_trees for rule in rules)
    return [rule._replace(regex=WHOLE_TEXT) if is_mixed and rule.gives_trees else rule for rule in rules]


@dataclass(frozen=True, slots=True)
class ColumnPlan:
    """A field. With `columns`, its instances are nested records. With `details`, it links to a detail page."""

    name: str
    rules: tuple[RuleBody, ...]  # alternatives, tried in order
    type: Type | None = None
    count: Count | None = None
    columns: tuple[ColumnPlan, ...] = ()
    key: tuple[str, ...] = ()  # of the nested records
    details: tuple[ColumnPlan, ...] = ()  # the fields that the detail page adds to this field's record


@dataclass(frozen=True, slots=True)
class Plan:
    record: tuple[RuleBody, ...]  # with none, the page is one record
    columns: tuple[ColumnPlan, ...]
    key: tuple[str, ...] = ()
    next_page: tuple[RuleBody, ...] = ()  # alternatives that find the link to the next page
    name: str = "item"
    comment: str = ""
    keep: Keep = "innermost"  # which to keep, of a record inside another
    is_feed: bool = False

    def wrapper(self) -> ElogWrapper:
        return compile_elog(self.text())

    def text(self) -> str:
        return _PlanPrinter(self).text()


def with_detail_page(wrapper: ElogWrapper, follow: str, columns: Sequence[ColumnPlan]) -> ElogWrapper:
    """The wrapper with these columns of a linked page. `follow` is the body of the rule that fetches it."""
    added = _PlanPrinter(Plan((), tuple(columns)), [*wrapper.checked.rules, *wrapper.checked.declared.concepts])
    newline = "\r\n" if "\r\n" in wrapper.source else "\n"
    return compile_elog(wrapper.source.rstrip("\r\n") + f"\n\n{added.detail_text(follow)}".replace("\n", newline))


class _PlanPrinter:
    def __init__(self, plan: Plan, taken: Sequence[str] = ()) -> None:
        """`taken` has the patterns of a program that the text is added to."""
        self._plan = plan
        self._rules: list[tuple[str, str]] = []  # each one's pattern and body
        self._taken = list(taken)
        # The fields are named first, so that it is our own patterns that give way.
        self._fields = {path: self._free("_".join(path) if taken else path[-1]) for path, _ in _walk(plan.columns, ())}
        self._page, self._next, record = map(self._free, ("page", "next", plan.name))
        self._record = record if plan.record else self._page

    def text(self) -> str:
        plan = self._plan
        self._rules.append((self._page, "getDocument(S = $1, X)"))
        if plan.next_page:
            self._rules.append((self._page, f"{self._next}(_, S), {plan.next_page[0].fetch_text()}"))
        self._add(self._next, self._page, plan.next_page)
        self._add(self._record, self._page, plan.record)
        self._add_fields(self._record, plan.columns, ())
        return self._printed(plan.comment)

    def detail_text(self, follow: str) -> str:
        self._rules.append((document := self._free("detail"), follow))
        self._add_fields(document, self._plan.columns, ())
        return self._printed("The page that each record links to, and the fields that it adds.")

    def _printed(self, comment: str) -> str:
        width = max(len(pattern) for pattern, _ in self._rules) + len("(S, X)")
        lines = [f"% {line}" for line in comment.splitlines()]
        lines += [f"{pattern + '(S, X)':<{width}} <- {body}" for pattern, body in self._rules]
        directives = [*self._record_directives(), *self._field_directives()]
        return "\n".join([*lines, *([""] if directives else []), *directives, ""])

    def _free(self, wanted: str) -> str:
        self._taken.append(pattern_name(wanted, self._taken))
        return self._taken[-1]

    def _add(self, pattern: str, parent: str, rules: Sequence[RuleBody]) -> None:
        for rule in of_one_kind(rules):
            self._rules.append((pattern, f"{parent}({'G' if rule.outer else '_'}, S), {rule.text()}"))

    def _add_fields(self, parent: str, columns: Sequence[ColumnPlan], record: _Names) -> None:
        for column in columns:
            self._add(field := self._fields[*record, column.name], parent, column.rules)
            self._add_fields(field, column.columns, (*record, column.name))
            if column.details:
                fetch = "getDocumentOfHref" if all(rule.gives_trees for rule in column.rules) else "getDocument"
                self._rules.append((document := self._free("detail"), f"{field}(_, S), {fetch}(S, X)"))
                self._add_fields(document, column.details, record)

    def _record_directives(self) -> Iterator[str]:
        plan = self._plan
        if plan.next_page:
            yield f"@hide {self._next}"
        if len(plan.next_page) > 1:
            yield f"@first {self._next}"
        if plan.keep != "innermost":
            yield f"@keep {self._record}: {plan.keep}"
        if plan.key:
            yield self._key((), plan.key)
        if plan.is_feed:
            yield f"@feed {self._page}"
        elif plan.record:  # so that a page with no record, such as a block page, is reported
            yield f"@field {self._record}: many"

    def _field_directives(self) -> Iterator[str]:
        columns = dict(_walk(self._plan.columns, ()))
        fields = [(self._fields[path], column) for path, column in columns.items()]
        yield from (self._key(path, column.key) for path, column in columns.items() if column.key)
        for field, column in fields:
            if declared := " ".join(filter(None, (column.type, column.count))):
                yield f"@field {field}: {declared}"
        yield from (f"@first {field}" for field, column in fields if len(column.rules) > 1)
        yield from (f"@rename {field}: {quote(column.name)}" for field, column in fields if column.name != field)

    def _key(self, record: _Names, key: Sequence[str]) -> str:
        fields = ", ".join(self._fields[*record, name] for name in key)
        return f"@key {self._fields[record] if record else self._record}: {fields}"


def _walk(columns: Sequence[ColumnPlan], record: _Names) -> Iterator[tuple[_Names, ColumnPlan]]:
    for column in columns:
        yield (*record, column.name), column
        yield from _walk(column.columns, (*record, column.name))
        yield from _walk(column.details, record)
