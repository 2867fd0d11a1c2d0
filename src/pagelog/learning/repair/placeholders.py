"""An empty list may show a row that says so, which a loose rule takes for a record with no values."""

from __future__ import annotations

from collections.abc import Iterator

from pagelog.elog import ElogWrapper
from pagelog.elog.printer import print_term
from pagelog.learning.repair.page_sets import ElogSample
from pagelog.learning.repair.record_conditions import Filter
from pagelog.learning.repair.rewriting import rewritten
from pagelog.learning.repair.wrapper_structure import Part


def without_placeholders(part: Part, good: ElogSample, sample: ElogSample) -> ElogWrapper | None:
    """The wrapper with one more condition, which every good record meets and nothing on the new pages does."""
    wrapper = sample.wrapper
    if part.parent is None or wrapper.checked.rules[part.pattern][1:]:
        return None
    own = Filter.of(wrapper, part.pattern)
    for path in _field_paths(wrapper, part):
        body = own.applied(f"{own.bare}, contains(X, {path})", with_markup=True)
        narrowed = rewritten(wrapper, part.pattern, part.parent, [body])
        if narrowed and not sample.table_by(narrowed, part).rows:
            kept = [row.item for row in good.table_by(narrowed, part).rows]
            if kept == [row.item for row in good.tables[part].filled]:
                return narrowed
    return None


def _field_paths(wrapper: ElogWrapper, part: Part) -> Iterator[str]:
    for slot in sorted(part.slots, key=lambda slot: not slot.is_required):
        for atom in wrapper.checked.rules[slot.pattern][0].rule.body:
            if (atom.name, len(atom.args)) in (("subelem", 3), ("subatt", 4)):
                yield print_term(atom.args[1])
