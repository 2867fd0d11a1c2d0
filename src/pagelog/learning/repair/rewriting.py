"""Put new rules in place of a pattern's, and leave the rest of the wrapper's text as its author wrote it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelog.elog import ElogWrapper, compile_elog
from pagelog.elog.syntax import Number, Rule, String
from pagelog.errors import WrapperError
from pagelog.learning.model import RuleBody, of_one_kind
from pagelog.learning.repair.wrapper_structure import Part, Slot


def with_field(wrapper: ElogWrapper, part: Part, slot: Slot, rules: tuple[RuleBody, ...]) -> ElogWrapper | None:
    if not rules:
        return wrapper
    mended = rewritten(wrapper, slot.pattern, part.pattern, [way.body() for way in of_one_kind(rules)])
    if mended or slot.type != "url":
        return mended
    # getDocumentOfHref takes the link's element, and not its address.
    return rewritten(wrapper, slot.pattern, part.pattern, [replace(way, attribute=None).body() for way in rules])


def cuts_of(wrapper: ElogWrapper, slot: Slot) -> list[RuleBody]:
    """The regexes with which a field's rules take its value from a longer text."""
    cuts = []
    for atom in (atom for each in wrapper.checked.rules[slot.pattern] for atom in each.rule.body):
        match atom.name, atom.args:
            case "subtext", (_, String(regex), third, *_) if "\\var" not in regex:
                cuts.append(RuleBody(regex=regex, group=int(third.value) if isinstance(third, Number) else None))
    return cuts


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
