"""Rules and directives added, replaced and removed by their offsets, so that all else in the text stays as typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from pagelog.elog import parse
from pagelog.elog.printer import print_statement
from pagelog.elog.syntax import Atom, Directive, Rule, Statement, Word
from pagelog.errors import WrapperError

Splice = tuple[int, int, str]

_ARROW = re.compile("<-|←|:-")
_REST_OF_LINE = re.compile(r"[ \t]*(%.*)?$", re.MULTILINE)
_BLANK_TO_LINE_END = re.compile(r"[ \t]*(\n|\Z)")
_SPECIAL = re.compile(r"([\\.^$*+?()\[\]{}|])")


def literal(text: str) -> str:
    """A regex for just this text."""
    return _SPECIAL.sub(r"\\\1", text)


def spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def rules_for(text: str, pattern: str) -> list[Rule]:
    return [rule for rule in parse(text).rules if rule.head.name == pattern]


def body_of(rule: Rule) -> str:
    """What a rule does, whatever its pattern and its parent are called."""
    return print_statement(replace(rule, body=rule.body[1:])).partition(" <- ")[2]


def rule_from(body: str) -> Rule:
    return parse(f"pattern(S, X) <- parent(_, S), {body}").rules[0]


def with_rules(text: str, pattern: str, parent: str, bodies: Sequence[str], instead: Sequence[Rule] = ()) -> str:
    """New rules stand where the first that they replace stood, or else after the pattern's others, or last."""
    beside = (instead or rules_for(text, pattern) or parse(text).rules)[0 if instead else -1]
    arrow = _ARROW.search(text, beside.start)
    head = f"{pattern}(S, X)".ljust(arrow.start() - beside.start - 1 if arrow else 0)
    lines = "\n".join(f"{head} <- {parent}(_, S), {body}" for body in bodies)
    if instead:
        first = (beside.start, beside.end, _comments_in(text, beside) + lines)
        return spliced(text, [first, *(_removal(text, rule) for rule in instead[1:])])
    if rest := _REST_OF_LINE.match(text, beside.end):
        return spliced(text, [(rest.end(), rest.end(), f"\n{lines}")])
    return spliced(text, [(beside.end, beside.end, f"\n{lines}\n")])


def with_changed(text: str, rules: Iterable[Rule], change: Callable[[Rule], Rule]) -> str:
    splices = []
    for rule in rules:
        arrow = _ARROW.search(text, rule.start)
        head = text[rule.start : arrow.end()] if arrow else ""
        body = print_statement(change(rule)).partition(" <- ")[2]
        splices.append((rule.start, rule.end, f"{_comments_in(text, rule)}{head} {body}"))
    return spliced(text, splices)


def without(text: str, statements: Iterable[Statement]) -> str:
    return spliced(text, [_removal(text, statement) for statement in statements])


def with_directive(text: str, name: str, subject: str, value: str | None) -> str:
    """`@name subject: value`. An empty value gives `@name subject`, and None takes the directive away."""
    line = f"@{name} {subject}" + (f": {value}" if value else "")
    wanted, splices = value is not None, []
    directives = parse(text).directives
    for directive in (one for one in directives if one.name == name and Word(subject) in one.subjects):
        if others := tuple(word for word in directive.subjects if word.text != subject):
            splices.append((directive.start, directive.end, print_statement(replace(directive, subjects=others))))
        else:
            splices.append((directive.start, directive.end, line) if wanted else _removal(text, directive))
            wanted = False
    text = spliced(text, splices)
    return text.rstrip("\n") + ("\n" if directives else "\n\n") + f"{line}\n" if wanted else text


def renamed(text: str, old: str, new: str) -> str:
    places = []
    for statement in parse(text).statements:
        if isinstance(statement, Directive):
            words = (*statement.subjects, *(statement.args if statement.name == "key" else ()))
            places += [word.at for word in words if word == Word(old)]
        else:
            name = re.compile(rf"{re.escape(old)}\s*\(")
            places += [found.start() for atom in atoms_of(statement, [old]) if (found := name.search(text, atom.at))]
    return spliced(text, [(at, at + len(old), new) for at in places])


def atoms_of(rule: Rule, names: Container[str]) -> list[Atom]:
    terms = (term for atom in (rule.head, *rule.body) for term in atom.walk())
    return [term for term in terms if isinstance(term, Atom) and term.name in names]


def _removal(text: str, statement: Statement) -> Splice:
    is_alone = not text[text.rfind("\n", 0, statement.start) + 1 : statement.start]
    blank = _BLANK_TO_LINE_END.match(text, statement.end) if is_alone else None
    return statement.start, blank.end() if blank else statement.end, _comments_in(text, statement)


def _comments_in(text: str, statement: Statement) -> str:
    """The comments between a statement's lines. A % starts one if the statement means the same without the rest."""
    own = text[statement.start : statement.end]
    comments: dict[int, str] = {}
    for found in re.finditer(r"(?=(%.*)\n)", own):
        with suppress(WrapperError):
            if parse(own[: found.start()] + own[found.end(1) :]).statements == (statement,):
                comments.setdefault(found.end(1), found[1])
    return "".join(f"{comment}\n" for comment in comments.values())
