"""Put new rules in place of a pattern's, and leave the rest of the wrapper's text as its author wrote it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelog.elog import ElogWrapper, compile_elog
from pagelog.elog.syntax import Rule
from pagelog.errors import WrapperError


def rewritten(wrapper: ElogWrapper, pattern: str, parent: str, bodies: Sequence[str]) -> ElogWrapper | None:
    """Several bodies are alternatives. None if the wrapper's other rules cannot use what they give."""
    text, checked = wrapper.source, wrapper.checked
    shared = len(checked.parents(pattern)) > 1 and parent in checked.parents(pattern)
    rules = [each.rule for each in checked.rules[pattern] if not shared or parent in each.parents]
    for rule in reversed(rules[1:]):
        text = _without(text, rule)
    first, newline = rules[0], "\r\n" if "\r\n" in text else "\n"
    gap = re.match(r"[^)]*\)([ \t]*(?:<-|←|:-))?", text[first.start : first.end])
    head = f"{pattern}(S, X){gap[1] if gap and gap[1] else ' <-'}"
    text = text[: first.start] + newline.join(f"{head} {parent}(_, S), {body}" for body in bodies) + text[first.end :]
    if bodies[1:] and pattern not in checked.declared.marked["first"]:
        text = f"{text.rstrip()}{newline}@first {pattern}{newline}"
    try:
        return compile_elog(text)
    except WrapperError:
        return None


def _without(text: str, rule: Rule) -> str:
    """A comment after the rule stays."""
    blank = re.match(r"[ \t]*(?:\r?\n)?", text[rule.end :])
    return text[: rule.start] + text[rule.end + (blank.end() if blank else 0) :]
