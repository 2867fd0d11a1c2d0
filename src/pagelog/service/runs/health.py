"""Updating a source's health after a run."""

from pagelog.service.models import Run, Source
from pagelog.service.runs.crawl import CrawlResult
from pagelog.service.runs.result import RunResult
from pagelog.service.stored_records import storable

Health, Outcome = Source.Health, Run.Outcome

FEWEST_FAILED_DETAILS = 3  # fewer may be dead links in a short list
AT_PAGE_LIMIT = (
    "The watch stops at its limit on pages. It does not see what lies beyond, and never says that a record is gone."
)


def set_health(source: Source, result: RunResult) -> None:
    """Set the health, its reason and the counts of failures. Only a good extraction ends `broken`."""
    if result.outcome == Outcome.BROKEN:
        source.health, source.reason, source.failures = Health.BROKEN, storable(result.message), 0
        source.seen_empty = False
    elif result.outcome == Outcome.FAILED:
        source.failures, source.seen_empty = source.failures + 1, False
        if source.health != Health.BROKEN:
            source.health, source.reason = Health.FAILING, storable(result.message)
    elif result.crawled:  # else no page has changed since a healthy run
        _after_reading(source, result, result.crawled)


def _after_reading(source: Source, result: RunResult, crawled: CrawlResult) -> None:
    failure, partial = failure_reason(crawled), result.outcome == Outcome.PARTIAL
    source.failures = source.failures + 1 if failure else 0
    source.partial_runs = source.partial_runs + (not failure) if partial else 0
    if failure:
        source.health, source.reason = Health.FAILING, storable(failure)
    elif partial:
        first, *others = [problem for problem in crawled.problems if problem.kind in ("page", "count", "limit")]
        more = f" The run lists {len(others)} more like it." if others else ""
        source.health, source.reason = Health.PARTIAL, storable(f"Not everything could be read. {first.text}{more}")
    else:
        source.health, source.reason = Health.OK, AT_PAGE_LIMIT if crawled.has("limit") else ""


def failure_reason(crawled: CrawlResult) -> str:
    """Why a run that gave records still counts as a failure, or "" if it does not."""
    if crawled.lists_failed:
        what, failed = "A page of the list", [request for request in crawled.failed if not request.detail]
    elif len(crawled.failed) >= max(FEWEST_FAILED_DETAILS, len(crawled.pages(detail=True))):
        what, failed = f"{len(crawled.failed)} detail pages", crawled.failed
    else:
        return ""
    urls, problems = {request.url for request in failed}, [p for p in crawled.problems if p.kind == "page"]
    causes = [problem for problem in problems if problem.url in urls] or problems
    return " ".join([f"{what} failed.", *(cause.text for cause in causes[:1])])
