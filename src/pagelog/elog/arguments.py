"""Checks one atom's arguments against its signature, and says which variables go in and come out."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from pagelog.elog.errors import ElogError, unknown_name
from pagelog.elog.json_bodies import is_json_value, is_plain_text
from pagelog.elog.predicates import CONCEPT_SIGNATURES, INPUTS, PATH_FUNCTIONS, SIGNATURES
from pagelog.elog.strings import variables_in
from pagelog.elog.syntax import (
    Anonymous,
    Atom,
    Binding,
    Call,
    ListTerm,
    Number,
    PairTerm,
    Parameter,
    Steps,
    String,
    Term,
    TestedPath,
    Variable,
)
from pagelog.page.templates import placeholders

_WANTED = {
    "address": 'a variable, a URL in quotes, $1, url("..."), post("...", [...]) or post("...", json([...]))',
    "fields": 'a list of fields, as in [(q, "{query}")]',
    "group": "a group's number",
    "jsonpath": 'a JSON path in quotes, as in "offers.price"',
    "line": "a line's number, counted from 1",
    "name": "an attribute's name",
    "number": "a number",
    "operand": "a variable, a number, a text in quotes or a $parameter",
    "path": 'a path, as in .*.td or css("td.price")',
    "regex": "a regex",
    "sought": "a path or a regex",
    "text": "a text in quotes",
    "whole": "a whole number",
}


@dataclass(frozen=True)
class Vocabulary:
    """The names that a program defines."""

    patterns: Container[str]
    concepts: Container[str]
    names: tuple[str, ...]


def modes_of(atom: Atom, vocabulary: Vocabulary) -> list[str]:
    """Return each argument's mode. A pattern's two arguments have the mode `either`: input or output."""
    if atom.name in vocabulary.patterns:
        signatures: Iterable[str] = ("either either",)
    elif atom.name in vocabulary.concepts:
        signatures = CONCEPT_SIGNATURES
    elif atom.name in SIGNATURES:
        signatures = SIGNATURES[atom.name]
    else:
        raise unknown_name("name", atom.name, (*vocabulary.names, *SIGNATURES), atom.at)
    forms = {len(modes): modes for modes in map(str.split, signatures)}
    if len(atom.args) not in forms:
        counts = " or ".join(map(str, forms))
        raise ElogError(f"`{atom.name}` takes {counts} arguments, but has {len(atom.args)}.", atom.at)
    return forms[len(atom.args)]


def check_argument(term: Term, mode: str) -> None:
    if isinstance(term, Anonymous) and (mode.endswith("?") or mode.startswith(">") or mode == "either"):
        return
    mode = mode.removesuffix("?")
    if mode in ("path", "sought") and isinstance(term, TestedPath | Call):
        _check_path(term)
    elif not _fits(term, mode):
        raise ElogError(f"expected {_WANTED.get(mode, 'a variable, whose name starts with a capital')}.", term.at)


def _fits(term: Term, mode: str) -> bool:
    match mode, term:
        case "address", Binding(_, value):
            return not isinstance(value, Variable) and _fits(value, mode)
        case "address", Call("url", (String(),)):
            return True
        case "address", Call("post", (String() | Parameter(), Call("json", (ListTerm() as body,)))):
            return is_json_value(body)
        case "address", Call("post", (String() | Parameter(), fields)):
            return _fits(fields, "fields")
        case "fields", ListTerm(members):
            values = String | Number | Variable | Parameter
            return all(isinstance(pair, PairTerm) and isinstance(pair.value, values) for pair in members)
        case "group" | "line" | "whole", Number(value):
            return value == int(value) and {"group": value >= 0, "line": value != 0, "whole": True}[mode]
        case "name", Steps(names):
            return "*" not in names
    allowed = {
        "address": (Variable, String, Parameter),
        "jsonpath": (String,),
        "name": (String,),
        "number": (Number,),
        "operand": (Variable, Number, String, Parameter),
        "path": (Steps,),
        "regex": (String, Parameter),
        "sought": (Steps, String, Parameter),
        "text": (String,),
        "whole": (Parameter,),
    }
    return isinstance(term, allowed.get(mode, () if mode in _WANTED else (Variable,)))


def _check_path(path: TestedPath | Call) -> None:
    if isinstance(path, TestedPath):
        check_argument(path.path, "path")
        return
    if path.name not in PATH_FUNCTIONS:
        raise unknown_name("kind of path", path.name, PATH_FUNCTIONS, path.at)
    modes = PATH_FUNCTIONS[path.name].split()
    if len(modes) != len(path.args):
        raise ElogError(f"`{path.name}` takes {len(modes)} argument{'s' * (len(modes) > 1)}.", path.at)
    for term, mode in zip(path.args, modes, strict=True):
        check_argument(term, mode)


def inputs_of(atom: Atom, modes: list[str]) -> Iterator[Variable]:
    for term, mode in zip(atom.args, modes, strict=True):
        if mode in (*INPUTS, "operand", "address", "fields"):
            for part in (term.value if isinstance(term, Binding) else term).walk():
                if isinstance(part, Variable):
                    yield part
                elif isinstance(part, String) and mode in ("address", "fields") and not is_plain_text(part, term):
                    yield from (Variable(name, at=part.at) for name in placeholders(part.value) if name[0].isupper())


def captures_of(atom: Atom, modes: list[str]) -> list[Variable]:
    """The variables that `\\var` binds."""
    return [
        Variable(name, at=part.at)
        for term, mode in zip(atom.args, modes, strict=True)
        if mode.removesuffix("?") in ("path", "regex", "sought")
        for part in term.walk()
        if isinstance(part, String)
        for name in variables_in(part.value)
    ]
