"""The records that the kept pages give, whether each sample fits, and the records of a whole crawl."""

from __future__ import annotations

import time
from io import BytesIO
from typing import TYPE_CHECKING, Any

from pagelog.errors import UsageError
from pagelog.export import write
from pagelog.fetch import Response
from pagelog.page import text_of
from pagelog.records.wrapper import Found, Problem, Request, Wrapper
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Reading
from pagelog.service.builder.bench.shelf import NOT_READ, key_of
from pagelog.service.builder.state import Sample
from pagelog.wrappers import compile

if TYPE_CHECKING:
    from pagelog.fetch.client import Fetcher

RECORDS_SHOWN = 60
PROBLEMS_SHOWN = 3
MORE_PAGES = 10
EXPORT_SHARE = 0.7  # of the time allowed; the rest is for the page in flight and for writing


def records(bench: Bench, more: bool = False) -> None:
    found, problems, pages = _run(bench, MORE_PAGES * more)
    if bench.reading.document != bench.rules.start:  # the records that this kind of page has filled come first
        found.sort(key=lambda one: bool(one.unknown))
    selection = bench.state.selection
    unread = [problem for problem in problems if NOT_READ in problem.message]
    others = [problem.message for problem in problems if NOT_READ not in problem.message and problem.kind != "empty"]
    bench.result = {
        "schema": bench.rules.wrapper.schema,
        "found": found[:RECORDS_SHOWN],
        "chosen": bench.rules.label(selection.pattern if selection else bench.state.opened),
        "count": len(found),
        "pages": pages,
        "has_more": bool(unread) and bool(bench.page.url) and not bench.shelf.access.offline,
        "problems": list(dict.fromkeys(others))[:PROBLEMS_SHOWN],
        "problem_count": len(others),
        "samples": [_sample(bench, number, sample) for number, sample in enumerate(bench.state.samples)],
    }


def _run(bench: Bench, most: int) -> tuple[list[Found], list[Problem], int]:
    """From the first sample, or from the shown one if that does not lead there."""
    if bench.rules.is_blank:
        return [], [], 0
    for sample in (bench.state.samples[0], bench.sample):
        run = bench.rules.wrapper.start_on(bench.shelf.page(sample.page), bench.shelf.access.params)
        found, read = bench.shelf.drive(run, most)
        if bench.sample.page in (sample.page, *read) or bench.reading.document != bench.rules.start:
            break
    return found, run.problems, len({sample.page, *read})


def _sample(bench: Bench, number: int, sample: Sample) -> dict[str, Any]:
    page, document = bench.shelf.page(sample.page), bench.document_of(sample)
    kin = [one for one in bench.state.samples if bench.document_of(one) == document]
    title = page.document.select_one("title")
    return {
        "label": f"{bench.rules.label(document)} {kin.index(sample) + 1}",
        "about": " · ".join(filter(None, (text_of(title) if title else "", page.url))),
        "is_shown": number == bench.state.shown,
    } | _fit(bench, bench.read(sample))


def _fit(bench: Bench, reading: Reading) -> dict[str, str]:
    """A list's last page fits, though it has no link to a next one."""
    rules, unseen = bench.rules, {*bench.rules.documents, *bench.rules.declared.marked["hide"]}
    expected = [name for name in rules.names if name not in unseen and rules.document_of(name) == reading.document]
    filled = {name: {one.parent for one in reading.matches[name] if one.parent} for name in expected}
    if not expected:
        return {}
    if not any(filled.values()):
        return {"state": "broken", "verdict": "does not fit"}
    lacking = [
        rules.label(name)
        for name in expected
        if not filled[name]
        or (
            rules.declared.counts.get(name) in ("one", "many")
            and len(filled[name]) < len(reading.matches[rules.parent(name)])
        )
    ]
    verdict = f"lacks {lacking[0]}" if len(lacking) == 1 else f"lacks {len(lacking)} fields"
    return {"state": "partial", "verdict": verdict} if lacking else {"state": "ok", "verdict": "fits"}


def finished(bench: Bench) -> Wrapper:
    if bench.state.good:
        raise UsageError("The wrapper's text has a mistake. Mend it, or undo the edit.")
    if not bench.state.is_ontology and bench.rules.is_blank:
        raise UsageError("The wrapper has no field yet. Click a value in the page first.")
    return compile(bench.text)


def export(bench: Bench, format: str) -> None:
    """A whole crawl, which starts from the page that the draft has."""
    from pagelog.crawling import Crawl

    wrapper, access, samples = finished(bench), bench.shelf.access, bench.state.samples
    start = bench.shelf.saved[samples[0].page] if samples else None

    async def fetch(request: Request, fetcher: Fetcher) -> Response:
        if start is None or key_of(request) != samples[0].page:
            return await fetcher.fetch(request)
        headers = {"content-type": f"text/html; charset={start.charset}"} if start.charset else {}
        return Response(start.url or request.url, 200, headers, start.body)

    if access.offline or (start and not access.source):
        if start is None:
            raise UsageError("With --offline there is no page to read.")
        job = Crawl(wrapper, bench.shelf.page(samples[0].page), params=access.params)
    else:
        sources = [access.source] if access.source else []
        job = Crawl(wrapper, sources, access.settings, access.params, fetch=fetch, secrets=access.secrets)
    found, deadline, lacks = [], time.monotonic() + EXPORT_SHARE * access.seconds, ""
    for step in job.steps():
        found += step
        if time.monotonic() > deadline:
            lacks = "The crawl was stopped for time. `pagelog extract` has no such limit."
            break
    lacks = lacks or "".join(f"{len(job.problems):,} problem(s), the first: {first}" for first in job.problems[:1])
    write((one.record for one in found), wrapper.schema, format, stream := BytesIO())
    bench.result = {"data": stream.getvalue(), "count": len(found), "lacks": lacks}
