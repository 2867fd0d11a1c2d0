"""Tell which fields a repair may lose, and make a lost field give null."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from decimal import Decimal

from pagelog.elog import ElogWrapper, compile_elog, edit
from pagelog.elog.strata import reachable
from pagelog.elog.syntax import Atom, Number, Rule
from pagelog.learning.repair.extracted_records import instances_of
from pagelog.learning.repair.page_sets import ElogPageSet, PageSet
from pagelog.records.wrapper import Wrapper

_NEVER = Atom("=", (Number(Decimal(0)), Number(Decimal(1))))
_LOOSER = {"one": "optional", "many": "any"}


def field_names(wrapper: Wrapper) -> list[str]:
    """The names of the top-level fields, in the schema's order."""
    return list(dict.fromkeys(field.name for kind in wrapper.schema.kinds for field in kind.fields))


def patterns_of(sample: PageSet, names: Collection[str]) -> frozenset[str]:
    """The patterns that serve only these top-level fields."""
    if not isinstance(sample, ElogPageSet):
        return frozenset(field.pattern for kind in sample.tables for field in kind.fields if _top(field.name) in names)
    structure, rules = sample.structure, sample.wrapper.checked.rules
    others = [pattern for pattern, name in structure.top_fields.items() if name not in names]
    wanted = [*structure.top_records, *others, *(inner for pattern in others for inner in structure.nested_in(pattern))]
    used = reachable(
        wanted, lambda name: [atom.name for each in rules[name] for atom in edit.atoms_of(each.rule, rules)]
    )
    return frozenset(rules.keys() - used.keys())


def unneeded_patterns(wrapper: Wrapper, sample: PageSet, needed: Collection[str] | None) -> frozenset[str]:
    """The patterns that no needed field and no key depends on."""
    if needed is None:
        return frozenset()
    keys = {name for kind in wrapper.schema.kinds for name in kind.key}
    return patterns_of(sample, set(field_names(wrapper)) - keys - set(needed))


def names_of(wrapper: Wrapper, sample: PageSet, lost: Collection[str]) -> tuple[str, ...]:
    """The top-level fields that go with some patterns. A link takes the fields of its detail page with it."""
    if isinstance(sample, ElogPageSet):
        gone = {*lost, *sample.structure.below(lost)}
        names = {name for pattern, name in sample.structure.top_fields.items() if pattern in gone}
    else:
        names = set(map(_top, lost))
    return tuple(name for name in field_names(wrapper) if name in names)


def with_lost(sample: ElogPageSet, lost: Collection[str]) -> ElogWrapper:
    """The wrapper in which these patterns give nothing on the new pages, and raise no problem by that.

    A rule that gives no value stays as it is, so that its field is read again if it returns.
    """
    wrapper, structure = sample.wrapper, sample.structure
    text = edit.with_changed(wrapper.source, _matching_rules(sample, lost), _switched_off)
    declared = wrapper.checked.declared
    for pattern in dict.fromkeys([*lost, *(name for name in structure.below(lost) if name in structure.top_fields)]):
        if count := _LOOSER.get(declared.counts.get(pattern, "")):
            text = edit.with_directive(text, "field", pattern, f"{declared.types.get(pattern, '')} {count}".strip())
    return wrapper if text == wrapper.source else compile_elog(text)


def _matching_rules(sample: ElogPageSet, patterns: Iterable[str]) -> list[Rule]:
    matching = (name for name in patterns if any(instances_of(name, root) for root in sample.roots.values()))
    tables = sample.tables.items()
    blank = {f.pattern for kind, table in tables for f in kind.fields if not any(row[f] for row in table.rows)}
    return [each.rule for name in matching if name not in blank for each in sample.wrapper.checked.rules[name]]


def _switched_off(rule: Rule) -> Rule:
    return replace(rule, body=(*rule.body, _NEVER))


def _top(name: str) -> str:
    """An ontology's inner fields have dotted names."""
    return name.partition(".")[0]
