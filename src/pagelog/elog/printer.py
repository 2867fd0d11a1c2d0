"""A syntax tree back to Elog text."""

import re
import unicodedata
from collections.abc import Container, Iterable

from pagelog.elog import syntax
from pagelog.elog.predicates import is_reserved
from pagelog.elog.terms import MARKUP_NAME


def quote(text: str) -> str:
    """Quote text as an Elog string. `\\"` is the only escape, so a backslash cannot stand last or before a quote."""
    pieces = re.findall(r"\\[^\r\n]|.", text, re.DOTALL)
    spelt = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r"}
    return '"' + "".join(spelt.get(piece, piece) for piece in pieces) + '"'


def escape_regex(text: str) -> str:
    """A regex for just this text. Unlike `re.escape`, it leaves spaces and hyphens readable."""
    return re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text)


def pattern_name(wanted: str, taken: Container[str] = ()) -> str:
    """Return the closest legal pattern name that is not taken. `@rename` can restore the wanted one in the output."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", wanted)).strip("_") or "field"
    if name[0].isdecimal() or is_reserved(name):
        name = f"the_{name}"
    free, number = name, 1
    while free in taken:
        free = f"{name}_{(number := number + 1)}"
    return free


def print_statement(statement: syntax.Rule | syntax.Directive) -> str:
    if isinstance(statement, syntax.Rule):
        return f"{print_term(statement.head)} <- {print_body(statement.body, statement.ranges)}"
    separator = ", " if statement.name in ("key", "remove", "login") else " "
    args = separator.join(map(print_term, statement.args))
    return f"@{statement.name} {_listed(statement.subjects)}{': ' if statement.subjects and args else ''}{args}"


def print_body(atoms: Iterable[syntax.Atom], ranges: Iterable[tuple[int, int]] = ()) -> str:
    return f"{_listed(atoms)} {', '.join(f'[{first}, {last}]' for first, last in ranges)}".rstrip()


def print_term(term: syntax.Term) -> str:
    match term:
        case syntax.Variable(text) | syntax.Word(text) | syntax.String(text, True):
            return text
        case syntax.String(text):
            return quote(text)
        case syntax.Parameter(name):
            return f"${name}"
        case syntax.Number(value):
            return f"{value:f}"
        case syntax.Steps(names):
            return "." + ".".join(names)
        case syntax.PairTerm(name, value):
            return f"({name if MARKUP_NAME.fullmatch(name) else quote(name)}, {print_term(value)})"
        case syntax.ListTerm(members):
            return f"[{_listed(members)}]"
        case syntax.TestedPath(path, tests):
            return f"({print_term(path)}, [{_listed(tests)}])"
        case syntax.Call(name, args):
            return f"{name}({_listed(args)})"
        case syntax.Binding(variable, value):
            return f"{variable.name} = {print_term(value)}"
        case syntax.Atom():
            return ("not " if term.negated else "") + _atom(term)
    return "_"


def _atom(atom: syntax.Atom) -> str:
    args = [print_term(arg) for arg in atom.args]
    if atom.name in syntax.COMPARISONS and len(args) == 2:
        return f" {atom.name} ".join(args)
    named = {"subatt": len(args) - 2, "hasProperty": 1}.get(atom.name, -1)
    if 0 <= named < len(args) and isinstance(name := atom.args[named], syntax.Steps) and name.names != ("*",):
        args[named] = args[named].removeprefix(".")
    return f"{atom.name}({', '.join(args)})"


def _listed(terms: Iterable[syntax.Term]) -> str:
    return ", ".join(map(print_term, terms))
