"""Add, show and remove the sample pages that a wrapper is built and tried on."""

from __future__ import annotations

from pagelog.errors import PagelogError, UsageError
from pagelog.records.wrapper import Request
from pagelog.service.builder.page_cache import CachedPage
from pagelog.service.builder.session import BuilderSession


def with_scheme(typed: str) -> str:
    """A typed address as a URL: `https://` is added if it has no scheme."""
    url = typed.strip()
    return f"https://{url}" if url and "://" not in url else url


def add_sample(session: BuilderSession, url: str = "", html: str = "", file: bytes = b"", document: str = "") -> None:
    url = with_scheme(url)
    if file or html.strip():
        key = session.page_cache.add(
            CachedPage(file, url or None) if file else CachedPage(html.encode(), url or None, "utf-8")
        )
    elif url:
        key = session.page_cache.fetch(Request(url))
    else:
        raise UsageError("Give the address of a page, or the page itself.")
    session.show(session.add_sample(key, document if document in session.rules.documents else session.rules.start))


def show_sample(session: BuilderSession, number: int) -> None:
    if 0 <= number < len(session.state.samples):
        session.show(number)
        session.state.click_mode = (
            "" if session.state.click_mode and _is_elsewhere(session) else session.state.click_mode
        )


def _is_elsewhere(session: BuilderSession) -> bool:
    return session.rules.document_of(session.opened) != session.document_of(session.sample)


def remove_sample(session: BuilderSession) -> None:
    state = session.state
    if not state.shown:
        raise UsageError("The wrapper starts from this page, so it stays.")
    state.samples = tuple(sample for sample in state.samples if sample != session.sample)
    state.click_mode = ""
    session.show(0)


def show_kind(session: BuilderSession, document: str) -> None:
    """Show a sample that this document pattern reads. If there is none, fetch the first link to such a page."""
    if session.document_of(session.sample) == document:
        return None
    for number, sample in enumerate(session.state.samples):
        if session.document_of(sample) == document:
            return session.show(number)
    links = (link for sample in session.state.samples for link in session.extract(sample).links[document])
    try:
        if link := next(links, None):
            session.show(session.add_sample(session.page_cache.fetch(link.request), document))
    except PagelogError as error:
        session.note = f"No page of this kind can be shown. {error.message}"
