"""The pages that a wrapper is made on and tried on."""

from __future__ import annotations

from pagelog.errors import PagelogError, UsageError
from pagelog.records.wrapper import Request
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.shelf import Saved


def whole_url(typed: str) -> str:
    """As people type it into a browser, with or without its scheme."""
    url = typed.strip()
    return f"https://{url}" if url and "://" not in url else url


def add_sample(bench: Bench, url: str = "", html: str = "", file: bytes = b"", document: str = "") -> None:
    url = whole_url(url)
    if file or html.strip():
        key = bench.shelf.keep(Saved(file, url or None) if file else Saved(html.encode(), url or None, "utf-8"))
    elif url:
        key = bench.shelf.fetch(Request(url))
    else:
        raise UsageError("Give the address of a page, or the page itself.")
    bench.show(bench.add_sample(key, document if document in bench.rules.documents else bench.rules.start))


def show_sample(bench: Bench, number: int) -> None:
    if 0 <= number < len(bench.state.samples):
        bench.show(number)
        bench.state.aim = "" if bench.state.aim and _is_elsewhere(bench) else bench.state.aim


def _is_elsewhere(bench: Bench) -> bool:
    return bench.rules.document_of(bench.opened) != bench.document_of(bench.sample)


def remove_sample(bench: Bench) -> None:
    state = bench.state
    if not state.shown:
        raise UsageError("The wrapper starts from this page, so it stays.")
    state.samples = tuple(sample for sample in state.samples if sample != bench.sample)
    state.aim = ""
    bench.show(0)


def show_kind(bench: Bench, document: str) -> None:
    """Move to a page of this kind. If there is no sample of it yet, the first link to one is followed."""
    if bench.document_of(bench.sample) == document:
        return None
    for number, sample in enumerate(bench.state.samples):
        if bench.document_of(sample) == document:
            return bench.show(number)
    links = (link for sample in bench.state.samples for link in bench.read(sample).links[document])
    try:
        if link := next(links, None):
            bench.show(bench.add_sample(bench.shelf.fetch(link.request), document))
    except PagelogError as error:
        bench.note = f"No page of this kind can be shown. {error}"
