"""The patterns that lead to other pages: the next page of a list, and each record's own page."""

from __future__ import annotations

import re
from contextlib import suppress

from pagelog.elog.edit import with_directive, with_rules
from pagelog.errors import PageError, UsageError
from pagelog.fetch import FetchError
from pagelog.learning.model import RuleBody, css
from pagelog.learning.signals.formats import leads_to_page
from pagelog.learning.synthesis.pagination import next_page_rule
from pagelog.learning.synthesis.record_rules import exact_selector
from pagelog.page import Element, Page, text_of
from pagelog.records.wrapper import Request
from pagelog.service.builder.bench.bench import MOST_SAMPLES, Bench
from pagelog.service.builder.editing.patterns import free_name
from pagelog.service.builder.state import Place
from pagelog.service.builder.teaching.fields import holder, make_field
from pagelog.service.builder.teaching.places import attribute_of, link_at
from pagelog.service.builder.teaching.rewriting import is_learned, write_bodies

DETAIL_SAMPLES = 3  # with several, the learner can tell a page's values from its fixed words


def selected_link(bench: Bench) -> Element:
    link = link_at(bench.page, bench.selection.place)
    if link is None or not leads_to_page(link.attr("href") or ""):
        raise UsageError("This is not a link to another page.")
    return link


def follow_next(bench: Bench, link: Element) -> None:
    document, bodies = bench.reading.document, [_next_rule(bench.page, link).text()]
    if pager := next(iter(bench.rules.pagers(document)), None):
        is_wrong = bool(bench.reading.matches[pager]) and _href(bench, link) not in _targets(bench, document)
        if is_wrong and not is_learned(bench, pager):
            raise UsageError(f"The rule of {pager} finds another link here. Change or remove it first.")
        if is_wrong or not bench.reading.matches[pager]:
            write_bodies(bench, pager, document, bodies, instead=is_wrong)
            bench.change(text=with_directive(bench.text, "first", pager, None if is_wrong else ""))
    else:
        write_bodies(bench, pager := free_name(bench, "next"), document, bodies)
        text = with_rules(bench.text, document, pager, ["getDocumentOfHref(S, X)"])
        bench.change(text=with_directive(text, "hide", pager, ""))
    bench.note = "The wrapper now goes on to each next page."
    _move(bench, document, [Request(_href(bench, link))])


def _next_rule(page: Page, link: Element) -> RuleBody:
    """As a last resort the link is known by its place, since the person can see whether that works."""
    if rule := next_page_rule(page, link):
        return rule
    if re.fullmatch(r"\W*\d+\W*", text_of(link)):
        raise UsageError("On later pages this number will not be the next one. Click a link such as “Next” or “›”.")
    same = [other for other in page.document.select("a[href], link[href]") if other.attr("href") == link.attr("href")]
    return RuleBody(css(exact_selector(page.document, [link], same)), pick=1)


def follow_link(bench: Bench, link: Element, parent: str) -> None:
    """Use the link's field and the pattern for its pages, making whichever is not there yet."""
    place, url = Place(bench.sample.page, bench.page.order.start[link], attribute="href"), _href(bench, link)
    field = link_field(bench, link, parent) or make_field(bench, parent, place)
    document = next((name for name in bench.rules.children(field) if name in bench.rules.documents), None)
    if document is None:
        document = free_name(bench, "detail")
        bench.change(text=with_rules(bench.text, document, field, ["getDocument(S, X)"]))
    linked = (one.request for sample in bench.state.samples for one in bench.read(sample).links[document])
    others = dict.fromkeys(request for request in linked if request.url != url)
    has_samples = any(sample.document == document for sample in bench.state.samples)
    bench.note = "Values that you click here are added to the record that links to this page."
    _move(bench, document, [Request(url), *others][: 1 if has_samples else DETAIL_SAMPLES])


def link_field(bench: Bench, link: Element, parent: str) -> str | None:
    record = holder(bench, parent, Place(bench.sample.page, bench.page.order.start[link]))
    href = " ".join((link.attr("href") or "").split())
    for field in bench.rules.fields(parent) if record else ():
        for match in bench.reading.matches[field]:
            if match.parent is record and attribute_of(match.item) and bench.reading.text(match) == href:
                return field
    return None


def _href(bench: Bench, link: Element) -> str:
    return bench.page.absolute(link.attr("href") or "").partition("#")[0]


def _targets(bench: Bench, document: str) -> set[str]:
    return {link.request.url for link in bench.reading.links[document]}


def _move(bench: Bench, document: str, requests: list[Request]) -> None:
    """The rules stay even if the page cannot be had."""
    bench.state.selection = None
    if "://" not in requests[0].url:
        bench.note = "The rule is in place, but this saved page has no address, so its links cannot be opened here."
        return
    try:
        bench.show(bench.add_sample(bench.shelf.fetch(requests[0]), document))
    except (FetchError, PageError, UsageError) as error:
        bench.note = f"The rule is in place, but its page cannot be shown. {error}"
        return
    for request in requests[1 : 1 + MOST_SAMPLES - len(bench.state.samples)]:
        with suppress(FetchError, PageError):
            bench.add_sample(bench.shelf.fetch(request), document)
