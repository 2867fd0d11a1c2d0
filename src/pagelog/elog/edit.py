"""Add, replace and remove rules and directives in a program's text. All else stays as typed, comments too."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from pagelog.elog.parser import parse
from pagelog.elog.printer import pattern_name, print_body, print_statement, quote
from pagelog.elog.syntax import Atom, Directive, Rule, Statement, Word
from pagelog.errors import WrapperError

Splice = tuple[int, int, str]  # where a stretch of the text starts and ends, and what replaces it

_ARROW_OR_COMMENT = re.compile("<-|←|:-|%.*")
_REST_OF_LINE = re.compile(r"[ \t]*(%[^\r\n]*)?(?=\r?\n|\Z)")
_PERCENT_TO_LINE_END = re.compile(r"(?=(%.*)\n)")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*(\r?\n|\Z)")


def rules_for(text: str, pattern: str) -> list[Rule]:
    return [rule for rule in parse(text).rules if rule.head.name == pattern]


def body_of(rule: Rule) -> str:
    """The rule's body without its parent's atom, so that it is the same whatever the patterns are called."""
    return print_body(rule.body[1:], rule.ranges)


def rule_from(body: str) -> Rule:
    return parse(f"pattern(S, X) <- parent(_, S), {body}").rules[0]


def atoms_of(rule: Rule, names: Container[str]) -> list[Atom]:
    """The rule's atoms that have one of these names, its head included."""
    terms = (term for atom in (rule.head, *rule.body) for term in atom.walk())
    return [term for term in terms if isinstance(term, Atom) and term.name in names]


def with_rules(text: str, pattern: str, parent: str, bodies: Sequence[str], instead: Sequence[Rule] = ()) -> str:
    """Add a rule for each body: in place of the rules in `instead`, or else after the pattern's others, or last."""
    beside, newline = (instead or rules_for(text, pattern) or parse(text).rules)[0 if instead else -1], _newline(text)
    arrow = _arrow_of(text, beside)
    before_arrow = text[beside.start : arrow.start()]
    head = f"{pattern}(S, X)".ljust(0 if "\n" in before_arrow else len(before_arrow) - 1)
    lines = newline.join(f"{head} {arrow[0]} {parent}(_, S), {body}" for body in bodies)
    if instead:
        return _spliced(text, [_replacement(text, beside, lines), *(_removal(text, rule) for rule in instead[1:])])
    if rest := _REST_OF_LINE.match(text, beside.end):
        return _spliced(text, [(rest.end(), rest.end(), newline + lines)])
    return _spliced(text, [(beside.end, beside.end, newline + lines + newline)])


def with_changed(text: str, rules: Iterable[Rule], change: Callable[[Rule], Rule]) -> str:
    """Replace the body of each of these rules with that of `change(rule)`."""
    splices = []
    for rule in rules:
        head, changed = text[rule.start : _arrow_of(text, rule).end()], change(rule)
        comments = _comments_in(text, rule, skip=len(head))
        splices.append((rule.start, rule.end, f"{comments}{head} {print_body(changed.body, changed.ranges)}"))
    return _spliced(text, splices)


def without(text: str, statements: Iterable[Statement]) -> str:
    return _spliced(text, [_removal(text, statement) for statement in statements])


def without_patterns(text: str, patterns: Container[str]) -> str:
    """Remove every rule that gives or uses one of the patterns, and take them out of the directives."""
    text = without(text, [rule for rule in parse(text).rules if atoms_of(rule, patterns)])
    for directive in parse(text).directives:
        for subject in (word.text for word in directive.subjects):
            if subject in patterns:
                text = with_directive(text, directive.name, subject, None)
            elif directive.name == "key":
                names = [word.text for word in directive.args if isinstance(word, Word) and word.text not in patterns]
                if len(names) < len(directive.args):
                    text = with_directive(text, "key", subject, ", ".join(names) or None)
    return text


def with_directive(text: str, name: str, subject: str, value: str | None) -> str:
    """Set `@name subject: value`. An empty value gives `@name subject`, and None takes the directive away."""
    line = f"@{name} {subject}" + (f": {value}" if value else "")
    wanted, splices = value is not None, []
    directives, newline = parse(text).directives, _newline(text)
    for directive in (one for one in directives if one.name == name and Word(subject) in one.subjects):
        if others := tuple(word for word in directive.subjects if word.text != subject):
            splices.append(_replacement(text, directive, print_statement(replace(directive, subjects=others))))
        else:
            splices.append(_replacement(text, directive, line) if wanted else _removal(text, directive))
            wanted = False
    text = _spliced(text, splices)
    return text.rstrip("\r\n") + newline * (1 if directives else 2) + line + newline if wanted else text


def with_field_name(text: str, pattern: str, name: str) -> tuple[str, str]:
    """The text with a field renamed, and its new pattern. A name that no pattern can have is given by `@rename`."""
    program = parse(text)
    concepts = (word.text for one in program.directives if one.name == "concept" for word in one.subjects)
    new = pattern_name(name, {*(rule.head.name for rule in program.rules), *concepts} - {pattern})
    return with_directive(_renamed(text, pattern, new), "rename", new, None if new == name else quote(name)), new


def aligned(text: str) -> str:
    """Put the arrows of all rules under each other. One that follows a comment stays, or it would join the comment."""
    spans = ((rule.start, _arrow_of(text, rule).start()) for rule in parse(text).rules)
    heads = [(start, end, text[start:end].rstrip()) for start, end in spans if "%" not in text[start:end]]
    width = max((len(head) for _, _, head in heads), default=0)
    return _spliced(text, [(start, end, head.ljust(width + 1)) for start, end, head in heads])


def _renamed(text: str, old: str, new: str) -> str:
    """Rename a pattern in every rule and directive."""
    places = []
    for statement in parse(text).statements:
        if isinstance(statement, Directive):
            words = (*statement.subjects, *(statement.args if statement.name == "key" else ()))
            places += [word.at for word in words if word == Word(old)]
        else:
            name = re.compile(rf"{re.escape(old)}\s*\(")
            places += [found.start() for atom in atoms_of(statement, [old]) if (found := name.search(text, atom.at))]
    return _spliced(text, [(at, at + len(old), new) for at in places])


def _spliced(text: str, splices: Iterable[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _arrow_of(text: str, rule: Rule) -> re.Match[str]:
    return next(found for found in _ARROW_OR_COMMENT.finditer(text, rule.start) if found[0][0] != "%")


def _replacement(text: str, statement: Statement, new: str) -> Splice:
    return statement.start, statement.end, _comments_in(text, statement) + new


def _removal(text: str, statement: Statement) -> Splice:
    is_alone = not text[text.rfind("\n", 0, statement.start) + 1 : statement.start]
    blank = _BLANK_TO_LINE_END.match(text, statement.end) if is_alone else None
    return statement.start, blank.end() if blank else statement.end, _comments_in(text, statement)


def _comments_in(text: str, statement: Statement, skip: int = 0) -> str:
    """The comments inside a statement, after its first `skip` characters.

    A % may also stand in a string or a regex. It starts a comment if the statement means the same without the rest.
    """
    own = text[statement.start : statement.end]
    comments: dict[int, str] = {}
    for found in _PERCENT_TO_LINE_END.finditer(own, skip):
        with suppress(WrapperError):
            if parse(own[: found.start()] + own[found.end(1) :]).statements == (statement,):
                comments.setdefault(found.end(1), found[1])
    return "".join(f"{comment}\n" for comment in comments.values())
