"""Repair a wrapper's records and pagers one by one, from the start page on."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass

from pagelog.elog import ElogWrapper, edit
from pagelog.learning.model import RuleBody, role
from pagelog.learning.repair.lost_fields import names_of, unneeded_patterns, with_lost
from pagelog.learning.repair.lost_pagers import lost_link
from pagelog.learning.repair.page_sets import ElogPageSet, Pages, PageSet, page_sets, start_page
from pagelog.learning.repair.placeholder_rows import without_placeholders
from pagelog.learning.repair.record_repair import NewRules, RecordRepairer
from pagelog.learning.repair.redesign_check import check, check_kind, compare
from pagelog.learning.repair.role_checks import PriceCheck, needs_stock_role, role_in_both, role_played
from pagelog.learning.repair.rule_replacement import with_field, with_rules_replaced
from pagelog.learning.repair.text_wrappers import is_text_wrapper, with_new_selector
from pagelog.learning.repair.wrapper_structure import Pager, RecordKind, WrapperField
from pagelog.learning.synthesis.pagination import next_page_rule
from pagelog.page import Page
from pagelog.records.wrapper import Wrapper


@dataclass(frozen=True, slots=True)
class Mended:
    wrapper: Wrapper
    lost: tuple[str, ...] = ()  # the top-level fields that it no longer reads; they are null on the new pages


def repair(
    wrapper: Wrapper,
    good: Pages,
    new: Pages,
    params: Mapping[str, str] | None = None,
    *,
    needed: Collection[str] | None = None,
) -> Wrapper | None:
    """A wrapper with the same fields that reads the new pages, or None if that is in any doubt.

    Only broken rules are replaced, and only as far as the pages show. A wrapper that fits is given back as it is.
    If `needed` names some fields, then any other but the key is left null where it cannot be found again.
    """
    mended = mend(wrapper, good, new, params, needed)
    return mended.wrapper if mended else None


def mend(
    wrapper: Wrapper,
    good: Pages,
    new: Pages,
    params: Mapping[str, str] | None = None,
    needed: Collection[str] | None = None,
) -> Mended | None:
    """As `repair`, and also name the fields that were lost. `needed` names top-level fields, and None means all."""
    if is_text_wrapper(wrapper):
        return _mend_text(wrapper, start_page(good), start_page(new), params)
    old, sample = page_sets(wrapper, good, new, params)
    result = compare(old, sample)
    if result.ok or result.verdict == "blocked":
        return Mended(wrapper) if result.ok else None
    unneeded = unneeded_patterns(wrapper, old, needed)
    if not isinstance(old, ElogPageSet) or not isinstance(sample, ElogPageSet):
        vanished = [field.pattern for kind in old.tables for field in _vanished(kind, old, sample, unneeded)]
        return Mended(wrapper, names_of(wrapper, old, vanished)) if compare(old, sample, set(vanished)).ok else None
    lost: list[str] = []
    for each in _kinds_and_pagers(old):
        if each.pattern in old.structure.below(lost) or each.pattern in lost:
            continue
        step = (
            _with_kind(each, old, sample, unneeded) if isinstance(each, RecordKind) else _with_pager(each, old, sample)
        )
        if step is None or step.wrapper.schema != wrapper.schema:
            return None
        lost += step.lost
        sample = sample if step.wrapper is sample.wrapper else sample.read_by(step.wrapper)
    return Mended(with_lost(sample, lost), names_of(wrapper, old, lost))


def _mend_text(wrapper: Wrapper, good: Page, page: Page, params: Mapping[str, str] | None) -> Mended | None:
    verdict = check(wrapper, good, page, params).verdict
    if verdict != "redesign":
        return Mended(wrapper) if verdict == "fits" else None
    mended = with_new_selector(wrapper, good, page, params)
    return Mended(mended) if mended else None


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


def _with_kind(kind: RecordKind, old: ElogPageSet, sample: ElogPageSet, unneeded: Set[str]) -> NewRules | None:
    if not sample.tables[kind].contents or (result := check_kind(kind, old, sample)).ok:
        return NewRules(sample.wrapper)
    if result.gives_blanks:
        narrowed = without_placeholders(kind, old, sample)
        return NewRules(narrowed) if narrowed else None
    if (by_roles := _with_roles(kind, old, sample)) and check_kind(kind, old, sample.read_by(by_roles)).ok:
        return NewRules(by_roles)
    if result.verdict == "blocked" and sample.start not in sample.tables[kind].contents:
        return None
    is_nested = kind.is_list and kind.pattern not in old.structure.top_records
    losable = frozenset() if is_nested else unneeded  # a nested record is one field, and is mended or lost whole
    if old.tables[kind].filled and (repaired := RecordRepairer(kind, old, sample, losable).repaired()):
        return NewRules(_preferring_roles(kind, old, sample, repaired.wrapper), repaired.lost)
    vanished = [field.pattern for field in _vanished(kind, old, sample, losable)]
    if vanished and check_kind(kind, old, sample, set(vanished)).ok:
        return NewRules(sample.wrapper, tuple(vanished))
    if kind.pattern in unneeded:
        return NewRules(sample.wrapper, _whole(kind, old))
    return None


def _preferring_roles(kind: RecordKind, old: ElogPageSet, sample: ElogPageSet, repaired: ElogWrapper) -> ElogWrapper:
    """Roles in place of new selectors for prices and stock. One day's pages do not show how a design draws a sale."""
    table, wrapper = sample.table_by(repaired, kind), repaired
    for field in kind.fields:
        before, after = (
            [edit.body_of(r.rule) for r in each.checked.rules[field.pattern]] for each in (sample.wrapper, repaired)
        )
        if before != after and (name := role_in_both(old.tables[kind], table, field)):
            wrapper = with_field(wrapper, kind, field, [RuleBody(role(name))]) or wrapper
    return wrapper


def _whole(kind: RecordKind, old: ElogPageSet) -> tuple[str, ...]:
    """The patterns to lose with a kind of record: a detail page's fields, or the top-level field that it is in."""
    structure = old.structure
    around = [top for top in structure.top_fields if kind.pattern in (top, *structure.nested_in(top))]
    return tuple(around or (field.pattern for field in kind.fields))


def _vanished(kind: RecordKind, old: PageSet, sample: PageSet, among: Set[str]) -> list[WrapperField]:
    """The fields that had values on the good pages, and have none on the new ones."""
    before, after = (
        {field for row in each.tables[kind].rows for field in kind.fields if row[field]} for each in (old, sample)
    )
    return [
        field for field in kind.fields if field.pattern in among and field in before - after and not field.is_incidental
    ]


def _with_roles(kind: RecordKind, old: ElogPageSet, sample: ElogPageSet) -> ElogWrapper | None:
    """The wrapper with roles for the selectors that misread prices, as in their first sale, or have lost the stock."""
    wrapper: ElogWrapper | None = sample.wrapper
    for field in kind.fields:
        prices = PriceCheck(old.tables[kind], sample.tables[kind], field)
        if wrapper and prices.misread and prices.role:
            wrapper = with_field(wrapper, kind, field, [RuleBody(role(prices.role))])
        elif wrapper and needs_stock_role(old.tables[kind], sample.tables[kind], field):
            wrapper = with_field(wrapper, kind, field, [RuleBody(role("in_stock"))])
    return None if wrapper is sample.wrapper else wrapper


def _with_pager(pager: Pager, old: ElogPageSet, sample: ElogPageSet) -> NewRules | None:
    if not (lost := lost_link(pager, old, sample)):
        return NewRules(sample.wrapper)
    content, link = lost
    if (rule := next_page_rule(content.page, link)) is None:
        return None
    if sample.wrapper.checked.kinds[pager.pattern] == "string":  # its rule fetches an address, not an element's link
        rule = rule._replace(attribute="href")
    repaired = with_rules_replaced(sample.wrapper, pager.pattern, pager.document, [rule.text()])
    return NewRules(repaired) if repaired and not lost_link(pager, old, sample.read_by(repaired)) else None
