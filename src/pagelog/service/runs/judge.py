"""Whether a crawl can be believed: a page that stands in for the real one, an empty list, or a redesign."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pagelog.errors import PagelogError
from pagelog.learning.grid import fingerprint, likeness
from pagelog.page import Page
from pagelog.records.wrapper import Request
from pagelog.service.rules import Change
from pagelog.service.runs.crawl import Look, Visit
from pagelog.service.runs.saved_pages import Answer

SAME_TEMPLATE = 0.4  # the least likeness of two fingerprints
FEWEST_LOST, NEARLY_ALL = 4, 0.8
STAND_IN = "It is not like the site's pages: it may be a block page or an error."

Good = Sequence[tuple[Request, Page]]


class Failed(PagelogError):
    """The site could not be read this time."""


class Misfit(PagelogError):
    """The wrapper no longer fits the site."""


def require_start(look: Look) -> None:
    if look.lists_failed and not look.found:
        raise Failed(next(str(problem) for problem in look.problems if problem.kind == "page"))


def require_fit(visit: Visit, look: Look, good: Good) -> Look:
    """The look, less the blank record that a "No results" row may give."""
    require_start(look)
    if not good:
        if not look.found:
            causes = [_sentence(problem.message) for problem in look.problems if problem.kind == "empty"]
            raise Misfit(" ".join(causes) or "The wrapper finds no records.")
    elif not look.found or visit.source.records.exists():  # else even the good pages may show no record
        verdict, reasons = _check(visit, look, good, [visit.page(answer) for answer in look.sample()])
        if verdict == "blocked":
            raise Failed(f"The site did not give its page. {reasons}")
        if verdict == "redesign":
            raise Misfit(reasons)
        if verdict == "empty" and all(value in (None, []) for found in look.found for value in found.record.values()):
            return replace(look, found=[], problems=[problem for problem in look.problems if problem.kind != "count"])
    return look


def _check(visit: Visit, look: Look, good: Good, pages: list[Page]) -> tuple[str, str]:
    from pagelog.learning.redesign import check  # a run in which no page changed never needs it

    fit = check(look.wrapper, [page for _, page in good], pages, visit.source.params)
    return fit.verdict, " ".join(_sentence(str(reason)) for reason in fit.reasons)


def require_details(visit: Visit, look: Look, changes: Sequence[Change]) -> None:
    """The check sees only a few detail pages. A field that nearly every record loses at once has moved, not gone."""
    lost = Counter(
        name
        for change in changes
        if change.old and change.new
        for name in change.fields
        if change.new[name] in (None, [])
    )
    suspects = [name for name, count in lost.items() if count >= max(FEWEST_LOST, NEARLY_ALL * len(look.found))]
    if suspects and look.pages(detail=True):
        alone, _ = look.wrapper.read(visit.page(look.sample()[0]), params=visit.source.params)
        if moved := [name for name in suspects if any(name in found.unknown for found in alone)]:
            raise Misfit(f"{lost[moved[0]]} of the {len(look.found)} records have lost their `{moved[0]}`.")


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def without_stand_ins(visit: Visit, look: Look, good: Good) -> Look:
    """A block page in mid-crawl would pass for the list's end, or for an item that lost its details."""
    if not look.found or not good:
        return look
    stand_ins = [answer for answer in _changed(visit, look.barren()) if _is_blocked(visit, look, answer, good)]
    stand_ins += _odd_details(visit, look, good)
    for answer in stand_ins:
        visit.reject(answer, STAND_IN)
    return visit.crawl(look.wrapper) if stand_ins else look


def _changed(visit: Visit, answers: Sequence[Answer]) -> list[Answer]:
    known = {saved.digest for saved in visit.saved.values()}
    return [answer for answer in answers if answer.digest not in known]


def _is_blocked(visit: Visit, look: Look, answer: Answer, good: Good) -> bool:
    page = visit.bodies.response(answer).page()
    if answer.request.speculative:  # a counter may end at a page of any kind, but at the same kind each time
        ends = [saved for saved in visit.saved.values() if saved.digest and saved.request.speculative]
        last = max(ends, key=lambda saved: (len(saved.url), saved.url), default=None)
        if not last or likeness(fingerprint(visit.page(last)), fingerprint(page)) >= SAME_TEMPLATE:
            return False
    return _check(visit, look, good, [page])[0] == "blocked"


def _odd_details(visit: Visit, look: Look, good: Good) -> list[Answer]:
    """Detail pages unlike the good ones and unlike what they were. If all are so, it is for the check to say why."""
    details = look.pages(detail=True)
    if not any(value in (None, []) for found in look.found for value in found.record.values()):
        return []
    usual = [fingerprint(page) for request, page in good if request.detail]
    odd = [answer for answer in _changed(visit, details) if usual and _is_odd(visit, answer, usual)]
    return odd if len(odd) < len(details) else []


def _is_odd(visit: Visit, answer: Answer, usual: Sequence[tuple[str, ...]]) -> bool:
    own = fingerprint(visit.bodies.response(answer).page())
    if any(likeness(other, own) >= SAME_TEMPLATE for other in usual):
        return False
    saved = visit.saved.get(answer.request)
    if not saved or not saved.digest:
        return len(own) < min(map(len, usual)) / 2  # a site may have several kinds of item, but none so bare
    return likeness(fingerprint(visit.bodies.response(saved).page()), own) < SAME_TEMPLATE
