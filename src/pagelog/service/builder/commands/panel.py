"""The side panel's commands: the Elog text, the pattern form, and what is open or selected."""

from __future__ import annotations

from typing import Literal

from pagelog.errors import UsageError, WrapperError
from pagelog.records.schema import Count, Type
from pagelog.service.builder.commands import clicks, conditions, corrections, patterns, samples
from pagelog.service.builder.extraction import compile_rules
from pagelog.service.builder.session import BuilderSession
from pagelog.service.builder.state import BLANK


def write_text(session: BuilderSession, text: str) -> None:
    """Replace the Elog text. If it has a mistake it is still kept, and the screen shows the last valid one."""
    state, last_valid_text = session.state, session.state.last_valid_text or session.text
    session.change(text=text.removeprefix("\ufeff").replace("\r\n", "\n") if text.strip() else BLANK)
    state.selection, state.click_mode = None, ""
    try:
        compile_rules(session.text)
    except WrapperError:
        state.last_valid_text = last_valid_text
    else:
        state.last_valid_text = ""


def update_pattern(
    session: BuilderSession,
    name: str,
    type: Type | Literal[""] = "",
    count: Count | Literal[""] = "",
    key: bool = False,
    hidden: bool = False,
) -> None:
    """Apply the open pattern's form: its name, type, count, key and hidden switch."""
    if (pattern := session.opened) not in session.rules.documents:
        was_list, declared = session.rules.is_list(pattern), session.rules.declared
        plain = "" if session.takes_fields(pattern) else "text"
        if key != patterns.is_key(session, pattern):
            patterns.set_key(session, pattern, key)
        elif (type or plain, count) != (declared.types.get(pattern, plain), declared.counts.get(pattern, "")):
            patterns.declare(session, pattern, type, count)
        patterns.set_hidden(session, pattern, hidden)
        if was_list != session.rules.is_list(pattern):
            (corrections.relearn_field if was_list else corrections.widen_to_list)(session, pattern)
    patterns.rename(session, pattern, name)


def name_selection(session: BuilderSession, name: str) -> None:
    patterns.rename(session, session.existing(session.selection.pattern), name)


def make_list_field(session: BuilderSession) -> None:
    """Let the selected field have several values in each record."""
    pattern = session.existing(session.selection.pattern)
    patterns.declare(session, pattern, session.rules.declared.types.get(pattern), "any")
    corrections.widen_to_list(session, pattern)


def open_pattern(session: BuilderSession, pattern: str) -> None:
    """Open a pattern's editor, or close it if it is open."""
    state = session.state
    state.opened = "" if state.opened == pattern else session.existing(pattern)
    state.selection, state.click_mode = None, ""
    if state.opened:
        samples.show_kind(session, session.rules.document_of(pattern))


def set_click_mode(session: BuilderSession, kind: str, **_: str) -> None:
    """Make the next clicks correct the open pattern, or pick the landmark for a condition of this kind."""
    if kind != clicks.CORRECT and kind not in conditions.LANDMARKS:
        raise UsageError("This kind of condition is not about a part of the page.")
    samples.show_kind(session, session.rules.document_of(session.opened))
    session.state.click_mode, session.state.selection = kind, None


def dismiss(session: BuilderSession) -> None:
    """Clear the selection and the click mode."""
    session.state.click_mode, session.state.selection = "", None


def refresh(session: BuilderSession) -> None:
    """Change nothing, so that the caller just gets the screen."""
