"""What a source's site is known to show, by which a crawl is judged."""

from __future__ import annotations

from dataclasses import replace

from pagelog.crawling.completeness import TOTAL, CrawlJudge, Precedent, RunJudge
from pagelog.records.wrapper import Answer, Request, drive
from pagelog.service.models import Source
from pagelog.service.runs.limits import first_url
from pagelog.service.runs.saved_pages import GoodPages, load_pages

# Doubts about pages whose records the owner saw, and was content with.
USUAL_FROM_THE_START = ("cut", "cards", "render")


def precedent_of(source: Source, good: GoodPages) -> Precedent:
    """What the source's site is known to show. Before a first whole run, that is what its good pages show."""
    known = Precedent.from_json(source.precedent)
    if known.frame or (known.listings and not source.edited) or not good:
        return known
    pages, judge = {fetched.request: (fetched, page) for fetched, page in good}, CrawlJudge(assume_complete=True)
    run = source.wrapper.start(good[0][0].request.url if source.urls else first_url(source), source.params)
    run.inspector = inspector = RunJudge(judge)

    def answer(request: Request) -> Answer:
        if request not in pages:
            inspector.see_loss(request)
            return None
        fetched, page = pages[request]
        return inspector.checked(request, page, fetched.response().doubt)

    drive(run, answer)
    inspector.finish()
    usual = [doubt.signature for doubt in judge.waived if doubt.kind in USUAL_FROM_THE_START]
    goes_on = any(doubt.kind == "next" or doubt.detail.startswith(TOTAL) for doubt in judge.waived)
    judge.listings.update(known.listings)  # an edit does not change which of a site's pages gave the stored records
    judge.records.update(known.records)
    return replace(
        judge.next_precedent(), goes_on=goes_on and not _was_one_page(source), accepted=[*known.accepted, *usual]
    )


def _was_one_page(source: Source) -> bool:
    """Whether the whole list was on one page before an edit. If it goes on now, it has only grown."""
    lists = sum(not fetched.request.detail for fetched in load_pages(source).values())
    return source.has_baseline and not source.windowed and source.edited and lists == 1
