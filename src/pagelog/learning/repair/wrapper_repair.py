"""Repair a wrapper's records and pagers one by one, from the start page on."""

from __future__ import annotations

from collections.abc import Mapping

from pagelog.elog import ElogWrapper, edit
from pagelog.learning.model import RuleBody, role
from pagelog.learning.repair.lost_pagers import lost_link
from pagelog.learning.repair.page_sets import ElogPageSet, Pages, page_sets
from pagelog.learning.repair.placeholder_rows import without_placeholders
from pagelog.learning.repair.record_repair import RecordRepairer
from pagelog.learning.repair.redesign_check import check_kind, compare
from pagelog.learning.repair.role_checks import PriceCheck, role_played
from pagelog.learning.repair.rule_replacement import with_field, with_rules_replaced
from pagelog.learning.repair.wrapper_structure import Pager, RecordKind
from pagelog.learning.synthesis.pagination import next_page_rule
from pagelog.records.wrapper import Wrapper


def repair(wrapper: Wrapper, good: Pages, new: Pages, params: Mapping[str, str] | None = None) -> Wrapper | None:
    """A wrapper with the same fields that reads the new pages, or None if that is in any doubt.

    Only broken rules are replaced, and only as far as the pages show. A wrapper that fits is given back as it is.
    """
    old, sample = page_sets(wrapper, good, new, params)
    result = compare(old, sample)
    if (
        result.ok
        or result.verdict == "blocked"
        or not isinstance(old, ElogPageSet)
        or not isinstance(sample, ElogPageSet)
    ):
        return wrapper if result.ok else None
    for each in _kinds_and_pagers(old):
        repaired = _with_kind(each, old, sample) if isinstance(each, RecordKind) else _with_pager(each, old, sample)
        if repaired is None or repaired.schema != wrapper.schema:
            return None
        sample = sample if repaired is sample.wrapper else sample.read_by(repaired)
    return sample.wrapper


def only_takes_roles(wrapper: Wrapper, repaired: Wrapper, good: Pages, params: Mapping[str, str]) -> bool:
    """Whether a repair only reads some prices by the roles that those fields played on the good pages."""
    if not isinstance(wrapper, ElogWrapper) or not isinstance(repaired, ElogWrapper):
        return False
    tables = page_sets(wrapper, good, good, params)[0].tables
    fields = {field.pattern: (table, field) for kind, table in tables.items() for field in kind.fields}
    before, after = (
        {pattern: [edit.body_of(each.rule) for each in rules] for pattern, rules in one.checked.rules.items()}
        for one in (wrapper, repaired)
    )
    changed = {pattern: repaired.checked.role(pattern) for pattern in after if after[pattern] != before.get(pattern)}
    return all(
        name and pattern in fields and role_played(*fields[pattern]) == name for pattern, name in changed.items()
    )


def _kinds_and_pagers(sample: ElogPageSet) -> list[RecordKind | Pager]:
    found: list[RecordKind | Pager] = [*sample.structure.kinds, *sample.structure.pagers]
    return sorted(found, key=lambda each: sample.structure.documents.index(each.document))


def _with_kind(kind: RecordKind, old: ElogPageSet, sample: ElogPageSet) -> ElogWrapper | None:
    if not sample.tables[kind].contents or (result := check_kind(kind, old, sample)).ok:
        return sample.wrapper
    if result.gives_blanks:
        return without_placeholders(kind, old, sample)
    if (by_roles := _with_roles(kind, old, sample)) and check_kind(kind, old, sample.read_by(by_roles)).ok:
        return by_roles
    return RecordRepairer(kind, old, sample).repaired() if old.tables[kind].filled else None


def _with_roles(kind: RecordKind, old: ElogPageSet, sample: ElogPageSet) -> ElogWrapper | None:
    """The wrapper with roles for the selectors that misread prices, as they do in their first sale."""
    wrapper: ElogWrapper | None = sample.wrapper
    for field in kind.fields:
        prices = PriceCheck(old.tables[kind], sample.tables[kind], field)
        if wrapper and prices.misread and prices.role:
            wrapper = with_field(wrapper, kind, field, [RuleBody(role(prices.role))])
    return None if wrapper is sample.wrapper else wrapper


def _with_pager(pager: Pager, old: ElogPageSet, sample: ElogPageSet) -> ElogWrapper | None:
    if not (lost := lost_link(pager, old, sample)):
        return sample.wrapper
    content, link = lost
    if (rule := next_page_rule(content.page, link)) is None:
        return None
    if sample.wrapper.checked.kinds[pager.pattern] == "string":  # its rule fetches an address, not an element's link
        rule = rule._replace(attribute="href")
    repaired = with_rules_replaced(sample.wrapper, pager.pattern, pager.document, [rule.text()])
    return repaired if repaired and not lost_link(pager, old, sample.read_by(repaired)) else None
