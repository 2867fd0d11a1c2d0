"""Mend a wrapper part by part, from the start page on."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pagelog.elog import ElogWrapper
from pagelog.learning.repair.page_sets import ElogSample, Pages, samples_of
from pagelog.learning.repair.pager_repair import lost_link, pager_bodies
from pagelog.learning.repair.placeholders import without_placeholders
from pagelog.learning.repair.record_repair import Mender
from pagelog.learning.repair.redesign_check import compare, judge_part
from pagelog.learning.repair.rewriting import rewritten
from pagelog.learning.repair.wrapper_structure import Pager, Part
from pagelog.records.wrapper import Wrapper


def repair(wrapper: Wrapper, good: Pages, new: Pages, params: Mapping[str, str] | None = None) -> Wrapper | None:
    """A wrapper with the same fields that reads the new pages, or None if that is in any doubt.

    Only broken rules are replaced, and only as far as the pages show. A wrapper that fits is given back as it is.
    """
    old, sample = samples_of(wrapper, good, new, params)
    fit = compare(old, sample)
    if fit.ok or fit.verdict == "blocked" or not isinstance(old, ElogSample) or not isinstance(sample, ElogSample):
        return wrapper if fit.ok else None
    for piece in _pieces(old):
        mended = _with_part(piece, old, sample) if isinstance(piece, Part) else _with_pager(piece, old, sample)
        if mended is None or mended.schema != wrapper.schema:
            return None
        sample = sample if mended is sample.wrapper else sample.read_by(mended)
    return sample.wrapper


def _pieces(sample: ElogSample) -> list[Part | Pager]:
    pieces: list[Part | Pager] = [*sample.anatomy.parts, *sample.anatomy.pagers]
    return sorted(pieces, key=lambda piece: sample.anatomy.documents.index(piece.document))


def _with_part(part: Part, old: ElogSample, sample: ElogSample) -> ElogWrapper | None:
    if not sample.tables[part].views or (fit := judge_part(part, old, sample)).ok:
        return sample.wrapper
    if fit.gives_blanks:
        return without_placeholders(part, old, sample)
    return Mender(part, old, sample).mended() if old.tables[part].filled else None


def _with_pager(pager: Pager, old: ElogSample, sample: ElogSample) -> ElogWrapper | None:
    if not (lost := lost_link(pager, old, sample)):
        return sample.wrapper
    bodies = pager_bodies(sample, *lost)
    if sample.wrapper.checked.kinds[pager.pattern] == "string":  # its rule fetches an address, not an element's link
        bodies = tuple(re.sub(r"^subelem(\(.*), X\)", r"subatt\1, href, X)", body) for body in bodies)
    mended = rewritten(sample.wrapper, pager.pattern, pager.document, bodies) if bodies else None
    return mended if mended and not lost_link(pager, old, sample.read_by(mended)) else None
