"""Every command that the browser can send, and what holds for all of them."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, Literal

from pydantic import ConfigDict, ValidationError, validate_call

from pagelog.errors import UsageError, WrapperError
from pagelog.records.schema import Count, Type
from pagelog.records.wrapper import Request
from pagelog.service.builder.bench import samples
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import rules_of
from pagelog.service.builder.bench.shelf import Saved, Shelf
from pagelog.service.builder.editing import concepts, conditions, patterns
from pagelog.service.builder.showing import mirror, records
from pagelog.service.builder.showing.screen import screen_of
from pagelog.service.builder.state import BLANK, Sample, State, is_ontology
from pagelog.service.builder.teaching import aiming, choices, clicks, corrections, lists

Command = Callable[..., None]
Outcome = tuple[State, dict[str, Any]]


def write_text(bench: Bench, text: str) -> None:
    """A text with a mistake is kept too, while the screen goes on showing the last one without."""
    state, good = bench.state, bench.state.good or bench.text
    bench.change(text=text.removeprefix("\ufeff").replace("\r\n", "\n") if text.strip() else BLANK)
    state.selection, state.aim = None, ""
    try:
        rules_of(bench.text)
    except WrapperError:
        state.good = good
    else:
        state.good = ""


def describe(
    bench: Bench,
    name: str,
    type: Type | Literal[""] = "",
    count: Count | Literal[""] = "",
    key: bool = False,
    hidden: bool = False,
) -> None:
    """All of the open pattern's form."""
    if (pattern := bench.opened) not in bench.rules.documents:
        was_list, declared = bench.rules.is_list(pattern), bench.rules.declared
        plain = "" if bench.takes_fields(pattern) else "text"
        if key != patterns.is_key(bench, pattern):
            patterns.set_key(bench, pattern, key)
        elif (type or plain, count) != (declared.types.get(pattern, plain), declared.counts.get(pattern, "")):
            patterns.declare(bench, pattern, type, count)
        patterns.set_hidden(bench, pattern, hidden)
        if was_list != bench.rules.is_list(pattern):
            (corrections.refit if was_list else corrections.widen_to_list)(bench, pattern)
    patterns.rename(bench, pattern, name)


def name_selection(bench: Bench, name: str) -> None:
    patterns.rename(bench, bench.known(bench.selection.pattern), name)


def make_several(bench: Bench) -> None:
    pattern = bench.known(bench.selection.pattern)
    patterns.declare(bench, pattern, bench.rules.declared.types.get(pattern), "any")
    corrections.widen_to_list(bench, pattern)


def open_pattern(bench: Bench, pattern: str) -> None:
    """Opening the open one closes it."""
    state = bench.state
    state.opened = "" if state.opened == pattern else bench.known(pattern)
    state.selection, state.aim = None, ""
    if state.opened:
        samples.show_kind(bench, bench.rules.document_of(pattern))


def aim(bench: Bench, kind: str, **_: str) -> None:
    if kind != aiming.CORRECT and kind not in conditions.LANDMARKS:
        raise UsageError("This kind of condition is not about a part of the page.")
    samples.show_kind(bench, bench.rules.document_of(bench.opened))
    bench.state.aim, bench.state.selection = kind, None


def dismiss(bench: Bench) -> None:
    bench.state.aim, bench.state.selection = "", None


def look(bench: Bench) -> None:
    """Only the screen is wanted."""


def tree(bench: Bench, page: str, prefix: str) -> None:
    bench.result = mirror.mirror(bench.shelf.page(page), prefix)


def check_finished(bench: Bench) -> None:
    bench.result = {"login": records.finished(bench).login}


def _named(*commands: Command) -> dict[str, Command]:
    return {command.__name__: command for command in commands}


# These give a result of their own, in place of the screen, and change nothing.
QUERIES = _named(tree, records.records, records.export, check_finished)
# These work even while the text has a mistake.
ALWAYS = _named(look, write_text, dismiss, open_pattern, samples.show_sample, samples.add_sample, samples.remove_sample)
# These may start again from before the selection.
ON_SELECTION = _named(
    clicks.click, clicks.resize, clicks.take, choices.assign, choices.of_the_page, choices.exclude,
    choices.exclude_record, choices.as_record, choices.as_list, choices.next_page, choices.open_link,
    choices.keep_link, choices.of_another,
)  # fmt: skip
EDITS = _named(
    lists.use_offer, describe, name_selection, make_several, aim, patterns.remove, conditions.add_condition,
    conditions.loosen, conditions.remove_rule, concepts.define_concept, concepts.remove_concept,
)  # fmt: skip


def ask(shelf: Shelf, state: State, name: str, arguments: Mapping[str, Any]) -> Outcome:
    bench = Bench(state, shelf)
    shelf.login = None if state.is_ontology else bench.rules.wrapper.login
    _call(QUERIES[name], bench, arguments)
    return state, bench.result


def perform(shelf: Shelf, state: State, name: str, arguments: Mapping[str, Any]) -> Outcome:
    """The state after a command, and its screen."""
    bench = Bench(state, shelf)
    if state.is_ontology:
        return _on_ontology(bench, name, arguments)
    if state.good and name in ON_SELECTION | EDITS:
        raise UsageError("The Elog text has a mistake. Mend it, or undo the edit.")
    shelf.login = bench.rules.wrapper.login
    try:
        _call((ALWAYS | ON_SELECTION | EDITS).get(name), bench, arguments)
        _settle(bench, name)
        return state, screen_of(bench) | {"note": bench.note}
    except WrapperError as error:
        raise UsageError(f"That would break the wrapper: {error.reason}") from error


def _settle(bench: Bench, name: str) -> None:
    state = bench.state
    if state.selection and name in EDITS:
        state.selection = replace(state.selection, before=None, afresh=True)
    if state.opened not in bench.rules.names:
        state.opened = state.aim = ""


def _on_ontology(bench: Bench, name: str, arguments: Mapping[str, Any]) -> Outcome:
    from pagelog.service.builder import ontologies as these

    commands = _named(look, these.open_document, these.add_document, these.write_document, these.run_document)
    _call(commands.get(name), bench, arguments)
    screen = these.screen_of(bench)
    screen["panel"] |= bench.result
    return bench.state, screen | {"note": bench.note}


def _call(command: Command | None, bench: Bench, arguments: Mapping[str, Any]) -> None:
    if command is None:
        raise UsageError("The builder has no such command. Reload it.")
    try:
        _checked(command)(bench, **arguments)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{first['loc'][0]}: {first['msg']}.") from None


@cache
def _checked(command: Command) -> Command:
    return validate_call(command, config=ConfigDict(arbitrary_types_allowed=True))  # type: ignore[call-overload, no-any-return]


def begin(shelf: Shelf, saved: Saved | None, text: str = "", files: Mapping[str, bytes] | None = None) -> Outcome:
    """A new draft's state: from the source or a saved page, and from a wrapper's text or its uploaded files."""
    bench = Bench(state := State(), shelf)
    text = _text_of(files) if files else text
    if is_ontology(text):
        from pagelog.service.builder.ontologies import ontology_of

        if ontology_of(text).needs_source and not (saved or shelf.access.source):
            raise UsageError("This ontology does not name all its pages in full. Give the address of the site too.")
        bench.change(text=text)
        state.samples = (Sample(shelf.keep(saved)),) if saved else ()
        return state, {}
    if not (saved or shelf.access.source):
        raise UsageError("Give the address of a page, or the page itself.")
    write_text(bench, text)
    shelf.login = bench.rules.wrapper.login
    state.samples = (Sample(shelf.keep(saved) if saved else shelf.fetch(Request(shelf.access.source))),)
    return state, {"title": title.text if (title := bench.page.document.select_one("title")) else ""}


def _text_of(files: Mapping[str, bytes]) -> str:
    if any(name.lower().endswith(".xml") for name in files):
        from pagelog.service.builder.ontologies import packed

        return packed(files)
    if len(files) > 1:
        raise UsageError("Open one Elog file, or the files of one WONDEL ontology.")
    [(name, data)] = files.items()
    try:
        return codecs.decode(data, "utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
