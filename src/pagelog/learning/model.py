"""A wrapper as plain data, and its text as short, tidy Elog."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pagelog.elog import ElogWrapper, compile_elog, pattern_name, quote
from pagelog.elog.minimal import Keep
from pagelog.learning.signals.simple_selectors import is_identifier
from pagelog.records.schema import Count, Type


def call(function: str, text: str) -> str:
    """An Elog path such as label("Price")."""
    return f"{function}({quote(text)})"


def css(selector: str) -> str:
    # The learner spells thousands of selectors, and hardly any needs an escape.
    return call("css", selector) if '"' in selector or "\\" in selector else f'css("{selector}")'


@dataclass(frozen=True, slots=True)
class RuleBody:
    """One rule's body: the way from the parent S to the instance X. The steps apply in the order of these fields."""

    path: str = ""  # an Elog path; none means S itself
    attribute: str | None = None
    line: int | None = None
    regex: str | None = None
    group: int | None = None
    json: str | None = None
    pick: int | None = None  # keep only this match, counted from 1, or from the end if negative
    run: tuple[str, str] | None = None  # the first and last paths of runs of the path's children
    conditions: tuple[str, ...] = ()

    def body(self) -> str:
        steps = self._steps() or [("subtext", quote(".+"))]
        names = ["S", *"PQR"[: len(steps) - 1], "X"]
        atoms = [f"{name}({names[at]}, {arguments}, {names[at + 1]})" for at, (name, arguments) in enumerate(steps)]
        return ", ".join([*atoms, *self.conditions]) + (f" [{self.pick}, {self.pick}]" if self.pick else "")

    def _steps(self) -> list[tuple[str, str]]:
        steps = []
        if self.run:
            steps.append(("subsq", ", ".join([self.path, *self.run])))
        elif self.attribute:
            name = self.attribute if is_identifier(self.attribute) else quote(self.attribute)
            steps.append(("subatt", f"{self.path}, {name}" if self.path else name))
        elif self.path:
            steps.append(("subelem", self.path))
        if self.json is not None:
            steps.append(("subjson", quote(self.json)))
        if self.line is not None:
            steps.append(("subline", str(self.line or "_")))
        if self.regex:
            steps.append(("subtext", quote(self.regex) + (f", {self.group}" if self.group else "")))
        return steps


def of_one_kind(rules: tuple[RuleBody, ...]) -> list[RuleBody]:
    """A pattern's rules all give trees, or all give strings."""
    trees = [way for way in rules if way.path and way == RuleBody(way.path, pick=way.pick, conditions=way.conditions)]
    return [replace(way, regex=".+") if way in trees and len(trees) < len(rules) else way for way in rules]


@dataclass(frozen=True, slots=True)
class ColumnPlan:
    name: str
    rules: tuple[RuleBody, ...]  # alternatives, tried in order
    type: Type | None = None
    count: Count | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    record: tuple[RuleBody, ...]  # none: the page is one record
    columns: tuple[ColumnPlan, ...]
    key: tuple[str, ...] = ()
    next_page: tuple[str, ...] = ()  # the bodies of the rules that find the link to the next page
    name: str = "item"
    comment: str = ""
    keep: Keep = "innermost"  # which to keep, of a record inside another

    def wrapper(self) -> ElogWrapper:
        return compile_elog(self.text())

    def text(self) -> str:
        # The fields are named first, so that it is our own patterns that give way.
        patterns: list[str] = []
        for wanted in [*(column.name for column in self.columns), "page", "next", self.name]:
            patterns.append(pattern_name(wanted, patterns))
        *fields, page, following, record = patterns
        parent = record if self.record else page
        rules = [(page, "getDocument(S = $1, X)")]
        if self.next_page:
            rules.append((page, f"{following}(_, S), getDocumentOfHref(S, X)"))
            rules += [(following, f"{page}(_, S), {body}") for body in self.next_page]
        rules += [(record, f"{page}(_, S), {way.body()}") for way in self.record]
        for field, column in zip(fields, self.columns, strict=True):
            rules += [(field, f"{parent}(_, S), {way.body()}") for way in of_one_kind(column.rules)]
        width = max(len(head) for head, _ in rules) + len("(S, X)")
        lines = [f"% {line}" for line in self.comment.splitlines()]
        lines += [f"{head + '(S, X)':<{width}} <- {body}" for head, body in rules]
        directives = [*self._paging_directives(following), *self._directives(parent, fields)]
        return "\n".join([*lines, *([""] if directives else []), *directives, ""])

    def _paging_directives(self, following: str) -> list[str]:
        lines = [f"@hide {following}"] if self.next_page else []
        return lines + ([f"@first {following}"] if len(self.next_page) > 1 else [])

    def _directives(self, parent: str, fields: list[str]) -> list[str]:
        named = dict(zip((column.name for column in self.columns), fields, strict=True))
        lines = [f"@keep {parent}: {self.keep}"] if self.keep != "innermost" else []
        if self.key:
            lines.append(f"@key {parent}: {', '.join(named[name] for name in self.key)}")
        if self.record:  # so that a page with no record, such as a block page, is reported
            lines.append(f"@field {parent}: many")
        for field, column in zip(fields, self.columns, strict=True):
            if declared := " ".join(filter(None, (column.type, column.count))):
                lines.append(f"@field {field}: {declared}")
        lines += [f"@first {named[column.name]}" for column in self.columns if len(column.rules) > 1]
        return lines + [f"@rename {field}: {quote(name)}" for name, field in named.items() if name != field]
