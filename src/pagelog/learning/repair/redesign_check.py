"""Whether a wrapper still fits its site, judged against the last pages that it read rightly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from pagelog.learning.repair.extracted_records import Table
from pagelog.learning.repair.misread_records import Examination
from pagelog.learning.repair.page_content import View
from pagelog.learning.repair.page_sets import ElogSample, Pages, Sample, samples_of
from pagelog.learning.repair.pager_repair import lost_link
from pagelog.learning.repair.record_conditions import Filter
from pagelog.learning.repair.rewriting import rewritten
from pagelog.learning.repair.site_frame import Frame
from pagelog.learning.repair.unmatched_records import sign_of_records
from pagelog.learning.repair.wrapper_structure import Part
from pagelog.records.wrapper import Wrapper

Verdict = Literal["fits", "empty", "blocked", "redesign"]

_GRAVEST_FIRST: tuple[Verdict, ...] = ("redesign", "blocked", "empty", "fits")
NOT_THE_SITE = "has neither the site's frame nor a list: it may be a block page or an error."


@dataclass(frozen=True, slots=True)
class Fit:
    """`empty`: the site's frame is there, with no records. `blocked`: a page stands in for the site's own."""

    verdict: Verdict
    reasons: tuple[str, ...] = ()
    gives_blanks: bool = False  # the list is empty, but the wrapper takes a "No results" row for a record

    @property
    def ok(self) -> bool:
        return self.verdict in ("fits", "empty") and not self.gives_blanks


def check(wrapper: Wrapper, good: Pages, new: Pages, params: Mapping[str, str] | None = None) -> Fit:
    """Whether the wrapper reads the new pages as it read the good ones.

    Each is a Page, or a list with the start page first and then some of the pages that it leads to.
    """
    fit = compare(*samples_of(wrapper, good, new, params, is_glance=True))
    return fit if fit.verdict == "fits" else compare(*samples_of(wrapper, good, new, params))


def unchecked_fields(wrapper: Wrapper, good: Pages, new: Pages, params: Mapping[str, str] | None = None) -> list[str]:
    """The fields of the kinds of page that the good or the new pages do not include."""
    old, sample = samples_of(wrapper, good, new, params)
    unseen = [part for part, table in sample.tables.items() if not table.views or not old.tables[part].views]
    return [slot.name for part in unseen for slot in part.slots]


def compare(old: Sample, new: Sample) -> Fit:
    fits = {table: judge_part(part, old, new) for part, table in new.tables.items() if table.views}
    on_start = {table: fit for table, fit in fits.items() if new.start in table.views}
    if (gravest := _gravest(on_start.values())).verdict == "blocked":
        return gravest
    lists = [fit for table, fit in on_start.items() if table.part.is_list] or list(on_start.values())
    is_empty = all(fit.verdict == "empty" for fit in lists)
    return _gravest([*(fit for fit in fits.values() if is_empty or fit.verdict != "empty"), *_of_pagers(old, new)])


def judge_part(part: Part, old: Sample, new: Sample) -> Fit:
    fit = _judge(old.tables[part], new.tables[part], new.locale)
    is_vacant = not all(new.tables[part].on(view).filled for view in new.tables[part].views)
    if fit.verdict == "redesign" and part.parent and is_vacant and _are_turned_away(part, old, new):
        return Fit("fits") if new.tables[part].filled else Fit("empty", ("No record meets the wrapper's conditions.",))
    if fit.verdict == "empty" and _gives_blanks(old.tables[part], new.tables[part]):
        return Fit("empty", (f"`{part.pattern}` takes a part with no values for a record.",), gives_blanks=True)
    return fit


def _gives_blanks(old: Table, new: Table) -> bool:
    """Whether a list gives only blank records, where the good pages gave none such."""
    return old.part.is_list and old.fill == 1 and not new.filled and any(row.item is not None for row in new.rows)


def _are_turned_away(part: Part, old: Sample, new: Sample) -> bool:
    """Whether the records are as they were, and only fail the conditions of their rule."""
    if not isinstance(old, ElogSample) or not isinstance(new, ElogSample):
        return False
    body = Filter.of(new.wrapper, part.pattern).loosened()
    loose = body and rewritten(new.wrapper, part.pattern, part.parent or "", [body])
    if not loose:
        return False
    before, after = (sample.table_by(loose, part) for sample in (old, new))
    return bool(before.filled) and _judge(before, after, new.locale).verdict == "fits"


def _judge(old: Table, new: Table, locale: str | None) -> Fit:
    examination = Examination(old, new, locale)
    if not old.views:  # with nothing to compare, only the declarations count
        return _redesign(examination.symptoms())
    frame = Frame(old)
    barren = {view: _of_barren(old, frame, view) for view in new.views if not new.on(view).filled}
    if not new.filled and (old.part.is_list or _gravest(barren.values()).verdict != "empty"):
        return _gravest(barren.values())
    fit = _of_records(examination, frame)
    if not new.filled:
        return _gravest([fit, *barren.values()])
    # One page of several may be empty or held back, and that says nothing of the wrapper.
    return _gravest([fit, *(each for each in barren.values() if each.verdict == "redesign" and old.part.is_list)])


def _of_records(examination: Examination, frame: Frame) -> Fit:
    """A loose rule, such as one for `h1` or `li`, finds something in a block page too."""
    old, new, symptoms = examination.old, examination.new, examination.symptoms()
    if not new.filled or not old.filled or (old.part.is_list and examination.pairs):
        return _redesign(symptoms)
    view = new.filled[0].view
    if not (symptoms or examination.is_rebuilt) or frame.is_in(view) or frame.is_built_like(view):
        return _redesign(symptoms)
    if sign_of_records(old, frame, view, is_framed=False):
        return _redesign([*symptoms, "The page has neither the frame nor the markup of the good one."])
    return Fit("blocked", (f"{_name(view)} {NOT_THE_SITE}",))


def _of_barren(old: Table, frame: Frame, view: View) -> Fit:
    is_framed = frame.is_in(view)
    if sign := sign_of_records(old, frame, view, is_framed):
        what = f"`{old.part.pattern}`" if old.part.is_list else ", ".join(f"`{slot.name}`" for slot in old.part.slots)
        return Fit("redesign", (f"Nothing is found for {what}, but {sign}.",))
    if not is_framed:
        return Fit("blocked", (f"{_name(view)} {NOT_THE_SITE}",))
    if frame.obstacle(view):
        return Fit("blocked", (f"{_name(view)} has an error or a challenge in place of its records.",))
    return Fit("empty", ("The site's frame is there, and it holds no records.",))


def _of_pagers(old: Sample, new: Sample) -> Iterator[Fit]:
    if isinstance(old, ElogSample) and isinstance(new, ElogSample):
        for pager in old.anatomy.pagers:
            if lost_link(pager, old, new):
                yield _redesign([f"The page links to a next page, but `{pager.pattern}` no longer finds that link."])


def _redesign(symptoms: list[str]) -> Fit:
    return Fit("redesign" if symptoms else "fits", tuple(symptoms))


def _gravest(verdicts: Iterable[Fit]) -> Fit:
    fits = list(verdicts)
    verdict: Verdict = min((fit.verdict for fit in fits), key=_GRAVEST_FIRST.index, default="fits")
    gravest = [fit for fit in fits if fit.verdict == verdict]
    reasons = dict.fromkeys(reason for fit in gravest for reason in fit.reasons)
    return Fit(verdict, tuple(reasons), any(fit.gives_blanks for fit in gravest))


def _name(view: View) -> str:
    return f"The page at {view.page.url}" if view.page.url else "The page"
