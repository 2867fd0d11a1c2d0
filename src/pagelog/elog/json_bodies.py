"""The JSON body of a POST, as in `json([(query, $q), (variables, [(after, S)])])`."""

from __future__ import annotations

import json
from collections.abc import Callable
from decimal import Decimal

from pagelog.elog.evaluation import Bindings, Evaluation
from pagelog.elog.items import Json, Span
from pagelog.elog.syntax import Call, ListTerm, Number, PairTerm, Parameter, Steps, String, Term, Variable

_WORDS: dict[tuple[str, ...], bool | None] = {("true",): True, ("false",): False, ("null",): None}


def is_json_value(term: Term) -> bool:
    """A list of pairs is an object, and any other list an array."""
    match term:
        case ListTerm(members):
            pairs = [member.value for member in members if isinstance(member, PairTerm)]
            return len(pairs) in (0, len(members)) and all(map(is_json_value, pairs or members))
        case Steps(names):
            return names in _WORDS
        case Call("url", (String(),)):
            return True
    return isinstance(term, String | Number | Variable | Parameter)


def is_plain_text(text: String, address: Term) -> bool:
    """Whether a text is in a JSON body, and outside `url(...)`. It is no template, so GraphQL keeps its braces."""
    calls = (part for part in address.walk() if isinstance(part, Call))
    return [call.name for call in calls if any(part is text for part in call.walk())][-1:] == ["json"]


def json_body(term: Term, evaluation: Evaluation, bindings: Bindings, fill: Callable[[Term], str]) -> str:
    """The body's text. `fill` fills in a `url("...")` template."""

    def value(term: Term) -> object:
        match term:
            case ListTerm((PairTerm(), *_) as members):
                return {pair.name: value(pair.value) for pair in members if isinstance(pair, PairTerm)}
            case ListTerm(members):
                return list(map(value, members))
            case Steps(names):
                return _WORDS[names]
            case Call(_, (template,)):
                return fill(template)
            case Parameter(name):
                return evaluation.parameter(name)
            case Variable(name):
                item = bindings[name]
                is_typed = isinstance(item, Json) or (isinstance(item, Span) and isinstance(item.value, int | Decimal))
                return item.value if is_typed else evaluation.text(item).strip()
        assert isinstance(term, String | Number)
        return term.value

    return json.dumps(value(term) or {}, default=lambda number: int(number) if number == int(number) else float(number))
