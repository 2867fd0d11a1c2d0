"""A pattern's name, type, count, key and switches, and its removal."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from pagelog.elog import pattern_name
from pagelog.elog.edit import atoms_of, with_directive, with_field_name, without_patterns
from pagelog.errors import UsageError
from pagelog.records.schema import Count, Type
from pagelog.service.builder.bench.bench import Bench

LONGEST_NAME = 60


def free_name(bench: Bench, wanted: str) -> str:
    rules = bench.rules
    return pattern_name(wanted, {*rules.names, *rules.declared.names.values(), *rules.declared.concepts})


def rename(bench: Bench, old: str, wanted: str) -> str:
    """A name that a pattern cannot have is given in the output only."""
    wanted, rules = " ".join(wanted.split()), bench.rules
    if wanted == rules.label(old):
        return old
    if not 0 < len(wanted) <= LONGEST_NAME or set(wanted) & set('\\"`'):
        raise UsageError(f"A name has 1 to {LONGEST_NAME} characters, and no double quote, backquote or backslash.")
    if any(rules.label(other) == wanted for other in rules.fields(rules.parent(old))):
        raise UsageError(f"There is a field called {wanted} already.")
    text, new = with_field_name(bench.text, old, wanted)
    bench.change(text=text)
    _follow(bench, old, new)
    return new


def _follow(bench: Bench, old: str, new: str) -> None:
    state, work = bench.state, bench.work
    bench.change(
        examples=tuple(replace(one, pattern=new) if one.pattern == old else one for one in work.examples),
        lists=tuple(new if name == old else name for name in work.lists),
    )
    state.samples = tuple(replace(one, document=new) if one.document == old else one for one in state.samples)
    state.opened = new if state.opened == old else state.opened
    if state.selection and state.selection.pattern == old:
        state.selection = replace(state.selection, pattern=new)


def declare(bench: Bench, pattern: str, type: Type | Literal[""] | None, count: Count | Literal[""] | None) -> None:
    if count in ("many", "any"):
        set_key(bench, pattern, False)
    words = " ".join(filter(None, (type, count)))
    bench.change(text=with_directive(bench.text, "field", pattern, words or None))


def set_hidden(bench: Bench, pattern: str, hidden: bool) -> None:
    if hidden != (pattern in bench.rules.declared.marked["hide"]):
        if hidden:
            set_key(bench, pattern, False)
        text = with_directive(bench.text, "hide", pattern, "" if hidden else None)
        bench.change(text=with_directive(text, "key", pattern, None) if hidden else text)


def record_of(bench: Bench, pattern: str) -> str:
    """The pattern whose records a field is in."""
    rules = bench.rules
    outer = rules.lineage(pattern)[1:]
    unseen = {*rules.documents, *rules.declared.marked["hide"]}
    return next((name for name in outer if name not in unseen and rules.fields(name)), rules.start)


def is_key(bench: Bench, pattern: str) -> bool:
    return any(word.text == pattern for word in bench.rules.declared.keys.get(record_of(bench, pattern), ()))


def set_key(bench: Bench, pattern: str, wanted: bool) -> None:
    if wanted != is_key(bench, pattern):
        record = record_of(bench, pattern)
        names = [word.text for word in bench.rules.declared.keys.get(record, ()) if word.text != pattern]
        bench.change(text=with_directive(bench.text, "key", record, ", ".join(names + [pattern] * wanted) or None))


def remove(bench: Bench, pattern: str) -> None:
    """With it go the patterns that cannot be without it."""
    if bench.known(pattern) == bench.rules.start:
        raise UsageError("Every wrapper starts from this pattern, so it stays.")
    gone = _dependants(bench, pattern)
    if others := [bench.rules.label(name) for name in bench.rules.names if name in gone - {pattern}]:
        bench.note = f"With {bench.rules.label(pattern)} went {', '.join(others)}. Undo brings them back."
    text = without_patterns(bench.text, gone)
    examples = tuple(one for one in bench.work.examples if one.pattern not in gone)
    emptied = [name for name in bench.rules.checked.parents(pattern) if name not in bench.rules.documents]
    lists = [*bench.work.lists, *(name for name in emptied if pattern in bench.rules.fields(name))]
    bench.change(text=text, examples=examples, lists=tuple(name for name in dict.fromkeys(lists) if name not in gone))
    _drop_samples(bench, gone)


def _dependants(bench: Bench, pattern: str) -> set[str]:
    """All but those that a start rule still leads to."""
    waiting = [rule.rule for rule in bench.rules.checked.all_rules if rule.pattern != pattern]
    gone = set(bench.rules.names)
    while kept := {r.head.name for r in waiting if not atoms_of(r, gone - {r.head.name})} & gone:
        gone -= kept
    return gone


def _drop_samples(bench: Bench, documents: set[str]) -> None:
    state, shown = bench.state, bench.sample
    state.samples = (state.samples[0], *(one for one in state.samples[1:] if one.document not in documents))
    state.shown = state.samples.index(shown) if shown in state.samples else 0
    state.selection = None
