"""What a run says of a watch's health."""

from pagelog.service.models import Run, Source
from pagelog.service.runs.crawl import Look
from pagelog.service.runs.pipeline import Findings
from pagelog.service.stored_records import storable

Health, Outcome = Source.Health, Run.Outcome

FEWEST_FAILED_DETAILS = 3  # fewer may be dead links in a short list
WINDOW = (
    "The watch stops at its limit on pages. It does not see what lies beyond, and never says that a record is gone."
)


def set_health(source: Source, findings: Findings) -> None:
    """Only a good extraction ends `broken`."""
    if findings.outcome == Outcome.BROKEN:
        source.health, source.reason, source.failures = Health.BROKEN, storable(findings.message), 0
        source.seen_empty = False
    elif findings.outcome == Outcome.FAILED:
        source.failures, source.seen_empty = source.failures + 1, False
        if source.health != Health.BROKEN:
            source.health, source.reason = Health.FAILING, storable(findings.message)
    elif findings.look:  # else no page has changed since a healthy run
        _after_reading(source, findings, findings.look)


def _after_reading(source: Source, findings: Findings, look: Look) -> None:
    blind, partial = blindness(look), findings.outcome == Outcome.PARTIAL
    source.failures = source.failures + 1 if blind else 0
    source.partial_runs = source.partial_runs + (not blind) if partial else 0
    if blind:
        source.health, source.reason = Health.FAILING, storable(blind)
    elif partial:
        first, *others = [problem for problem in look.problems if problem.kind in ("page", "count", "limit")]
        more = f" The run lists {len(others)} more like it." if others else ""
        source.health, source.reason = Health.PARTIAL, storable(f"Not everything could be read. {first}{more}")
    else:
        source.health, source.reason = Health.OK, WINDOW if look.has("limit") else ""


def blindness(look: Look) -> str:
    """Why a run that gave records is a failure all the same, if it is."""
    if look.lists_failed:
        what, failed = "A page of the list", [request for request in look.failed if not request.detail]
    elif len(look.failed) >= max(FEWEST_FAILED_DETAILS, len(look.pages(detail=True))):
        what, failed = f"{len(look.failed)} detail pages", look.failed
    else:
        return ""
    urls, problems = {request.url for request in failed}, [p for p in look.problems if p.kind == "page"]
    causes = [problem for problem in problems if problem.url in urls] or problems
    return " ".join([f"{what} failed.", *map(str, causes[:1])])
