"""What a run finds out. Nothing here writes to the database."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pagelog.errors import PagelogError
from pagelog.service.models import Run, Source
from pagelog.service.rules import Change
from pagelog.service.runs.compare import Difference, Known, known_records
from pagelog.service.runs.compare_after_edit import changes_on_the_site
from pagelog.service.runs.crawl import Look, Visit
from pagelog.service.runs.gone_records import absence, is_partial, shows_the_list
from pagelog.service.runs.judge import Good, Misfit, require_details, require_fit, without_stand_ins
from pagelog.service.runs.keys import Listed
from pagelog.service.runs.repair import Mend, mend
from pagelog.service.runs.saved_pages import Answer, good_pages


@dataclass(slots=True)
class Findings:
    outcome: Run.Outcome
    message: str = ""
    problems: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    look: Look | None = None  # if its records are to be stored
    mend: Mend | None = None  # applied if there is a look, and else proposed
    difference: Difference | None = None
    news: list[Change] = field(default_factory=list)  # the changes that rules are asked about
    checksum: str = ""  # blank unless the stored records will be exactly those of these pages


def find(visit: Visit) -> Findings:
    source = visit.source
    if source.checksum and source.health == Source.Health.OK and (answers := visit.unchanged_pages()):
        return Findings(Run.Outcome.UNCHANGED, answers=answers)
    good = good_pages(source)
    look = visit.crawl(source.wrapper)
    try:
        look = without_stand_ins(visit, look, good)
        look = require_fit(visit, look, good)
        return _compared(visit, look, good)
    except Misfit as misfit:
        return _after_misfit(visit, look, good, str(misfit))


def _after_misfit(visit: Visit, look: Look, good: Good, why: str) -> Findings:
    why = f"The wrapper no longer fits the site. {why}"
    mended = mend(visit, look, good)
    if mended is None:
        return Findings(Run.Outcome.BROKEN, f"{why} No repair was found, so the wrapper needs editing.")
    if mended.doubt:
        return Findings(
            Run.Outcome.BROKEN, f"{why} A repair is proposed, to accept or refuse. {mended.doubt}", mend=mended
        )
    shown = [(answer.request, visit.page(answer)) for answer in mended.look.sample()]
    findings = _compared(visit, without_stand_ins(visit, mended.look, shown), shown, mended)
    findings.message = (
        "The site was redesigned. The wrapper was repaired, and the stored records confirm it. "
        "The old wrapper is kept and can be restored."
    )
    return findings


def _compared(visit: Visit, look: Look, good: Good, mended: Mend | None = None) -> Findings:
    source, listed = visit.source, _listed(visit, look)
    if listed.keyless > len(listed.sightings):
        raise Misfit(f"{listed.keyless} of its {len(look.found)} records have no key.")
    # A limit that the owner chose is a window on the list. It is no fault, though nothing is known to be gone.
    partial = is_partial(look) or (look.has("limit") and "max_pages" not in source.options)
    problems = [str(problem) for problem in look.problems if problem.kind != "empty"] + listed.notes()
    findings = Findings(Run.Outcome.UNCHANGED, "", problems, look.answers, look, mended)
    findings.checksum = "" if partial else listed.checksum()
    if not findings.checksum or findings.checksum != source.checksum:
        _tell_apart(visit, look, listed, good, findings)
    if partial:
        findings.outcome = Run.Outcome.PARTIAL
    elif not source.has_baseline:
        findings.outcome = Run.Outcome.BASELINE
    elif findings.difference and findings.difference.changes:
        findings.outcome = Run.Outcome.CHANGED
    return findings


def _listed(visit: Visit, look: Look) -> Listed:
    return Listed.of(look.found, look.wrapper.schema, visit.source.key)


def _tell_apart(visit: Visit, look: Look, listed: Listed, good: Good, findings: Findings) -> None:
    source, known = visit.source, known_records(visit.source)
    listed.prefer({key: known[key].checksum for key in listed.rivals if key in known})
    gone: Sequence[str] = []
    whole = shows_the_list(look)
    if whole or (source.edited and not look.lists_failed):
        gone = _gone(visit, look, listed, known, good, findings)
    findings.difference = Difference(source, look.wrapper.schema, after_repair=findings.mend is not None)
    findings.difference.compare(listed, known, gone)
    if source.edited:
        news = changes_on_the_site(visit, look, source.key, listed, gone if whole else ())
    else:
        news = findings.difference.changes
        require_details(visit, look, news)
    # Until every list page has been read once, a record that turns up may have been there all along.
    findings.news = news if source.has_baseline else [change for change in news if change.old is not None]


def _gone(
    visit: Visit, look: Look, listed: Listed, known: dict[str, Known], good: Good, findings: Findings
) -> Sequence[str]:
    absent = absence(visit, look, listed, known, good)
    if absent.gone and not look.found and not visit.source.seen_empty:
        findings.message, findings.checksum = "The list is empty. The next run must confirm that.", ""
        return []
    findings.problems += [absent.doubt] if absent.doubt else []
    findings.checksum = findings.checksum if absent.settled else ""
    return absent.gone


def failure(error: PagelogError | str) -> Findings:
    return Findings(Run.Outcome.FAILED, str(error))
