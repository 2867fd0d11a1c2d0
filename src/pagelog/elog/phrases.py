"""Paths, regexes and ranges in plain words."""

import re

from pagelog.elog.printer import print_term
from pagelog.elog.syntax import ANY_LEVELS, Call, Steps, String, Term, Tested

_TESTED = {"elementtext": "text", "colno": "column number"}
_ENDS = {1: "the first", -1: "the last"}


def path_words(path: Term) -> str:
    """A noun phrase that can follow "each" or "a"."""
    match path:
        case Steps(names):
            return _steps_words(names)
        case Tested(inner, tests):
            clauses = [f"whose {_TESTED.get(t.name, t.name)} matches {regex_words(t.value)}" for t in tests]
            return " ".join([path_words(inner), " and ".join(clauses)]).strip()
        case Call("css", (String(selector),)):
            return f"element `{selector}`"
        case Call("xpath", (String(expression),)):
            return f"result of the XPath `{expression}`"
        case Call("label", (label,)):
            return f"value after the label {print_term(label)}"
        case Call("column", (header,)):
            return f"cell under the header {print_term(header)}"
        case Call("nearest", (inner,)):
            return f"nearest earlier {path_words(inner).removeprefix('child ')}"
        case Call("without", (inner, unwanted)):
            return f"{path_words(inner)}, less any {path_words(unwanted).removeprefix('child ')},"
    return f"match of {regex_words(path)}"


def _steps_words(names: tuple[str, ...]) -> str:
    words = "element" if names[-1] == ANY_LEVELS else ""
    link = "in" if words else ""
    for name in reversed(names):
        if name == ANY_LEVELS:
            link = "in"
        else:
            noun = "run of text" if name == "content" else f"<{name}>"
            words, link = f"{words} {link} a {noun}" if words else noun, "directly in"
    return words if names[0] == ANY_LEVELS or len(names) > 1 else f"child {words}"


def regex_words(regex: Term) -> str:
    text = f'"{regex.value}"' if isinstance(regex, String) else print_term(regex)
    return re.sub(r"\\var\[(\w+)\]", r"<\1>", text)


def range_words(ranges: tuple[tuple[int, int], ...]) -> str:
    return " and ".join(" to ".join(map(_position, dict.fromkeys(ends))) for ends in ranges)


def _position(number: int) -> str:
    return _ENDS.get(number) or (f"number {number}" if number > 0 else f"number {-number} from the end")
