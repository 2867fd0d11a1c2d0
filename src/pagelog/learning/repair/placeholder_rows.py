"""Keep a record rule from matching the row in which an empty list says "No results"."""

from __future__ import annotations

from collections.abc import Iterator

from pagelog.elog import ElogWrapper
from pagelog.elog.syntax import Term
from pagelog.learning.model import contains
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.repair.record_conditions import RecordConditions
from pagelog.learning.repair.rule_replacement import with_rules_replaced
from pagelog.learning.repair.wrapper_structure import RecordKind


def without_placeholders(kind: RecordKind, good: ElogPageSet, sample: ElogPageSet) -> ElogWrapper | None:
    """The wrapper with one more condition, which every good record meets and nothing on the new pages does."""
    wrapper = sample.wrapper
    if kind.parent is None or wrapper.checked.rules[kind.pattern][1:]:
        return None
    own = RecordConditions.of(wrapper, kind.pattern)
    for path in _field_paths(wrapper, kind):
        body = own.applied([*own.steps, contains(path)], with_markup=True)
        narrowed = with_rules_replaced(wrapper, kind.pattern, kind.parent, [body])
        if narrowed and not sample.table_by(narrowed, kind).rows:
            kept = [row.item for row in good.table_by(narrowed, kind).rows]
            if kept == [row.item for row in good.tables[kind].filled]:
                return narrowed
    return None


def _field_paths(wrapper: ElogWrapper, kind: RecordKind) -> Iterator[Term]:
    for field in sorted(kind.fields, key=lambda field: not field.is_required):
        for atom in wrapper.checked.rules[field.pattern][0].rule.body:
            if (atom.name, len(atom.args)) in (("subelem", 3), ("subatt", 4)):
                yield atom.args[1]
