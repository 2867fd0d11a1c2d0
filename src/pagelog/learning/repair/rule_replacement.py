"""Put new rules in place of a pattern's in a wrapper, and compile the result."""

from __future__ import annotations

from collections.abc import Sequence

from pagelog.elog import ElogWrapper, compile_elog, edit
from pagelog.errors import WrapperError
from pagelog.learning.model import RuleBody, of_one_kind
from pagelog.learning.repair.wrapper_structure import RecordKind, WrapperField


def with_field(
    wrapper: ElogWrapper, kind: RecordKind, field: WrapperField, rules: Sequence[RuleBody]
) -> ElogWrapper | None:
    """The wrapper with these rules for a field, or as it is if there are none."""
    if not rules:
        return wrapper
    changed = with_rules_replaced(wrapper, field.pattern, kind.pattern, [rule.text() for rule in of_one_kind(rules)])
    if changed or field.type != "url":
        return changed
    # getDocumentOfHref takes the link's element, and not its address.
    elements = [rule._replace(attribute=None).text() for rule in rules]
    return with_rules_replaced(wrapper, field.pattern, kind.pattern, elements)


def with_rules_replaced(wrapper: ElogWrapper, pattern: str, parent: str, bodies: Sequence[str]) -> ElogWrapper | None:
    """Several bodies are alternatives. None if the wrapper's other rules cannot use what they give."""
    checked = wrapper.checked
    is_shared = len(checked.parents(pattern)) > 1 and parent in checked.parents(pattern)
    old = [each.rule for each in checked.rules[pattern] if not is_shared or parent in each.parents]
    text = edit.with_rules(wrapper.source, pattern, parent, bodies, old)
    if bodies[1:] and pattern not in checked.declared.marked["first"]:
        text = edit.with_directive(text, "first", pattern, "")
    try:
        return compile_elog(text)
    except WrapperError:
        return None
