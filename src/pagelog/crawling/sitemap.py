"""Maps a site breadth first, and draws the shortest paths to the pages that match some keywords."""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus, urlsplit

from pagelog.errors import Hint, UsageError
from pagelog.fetch import FetchError, Response
from pagelog.page import Page, text_of
from pagelog.page.urls import host_of, without_fragment
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.tracking import without_tracking
from pagelog.records.wrapper import Found, Problem, Request, Run, Wrapper

if TYPE_CHECKING:
    from pagelog.fetch.client import Fetcher

WINDOW = 64  # pages that may be requested ahead of the oldest unanswered one

_LINKS = "a[href], area[href], frame[src], iframe[src]"
_DOWNLOAD = re.compile(
    r"\.(css|m?js|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|mov|pdf|ps|docx?|xlsx?|pptx?|zip|gz|tar|exe|dmg|iso)$",
    re.IGNORECASE,
)
_PAGE_TYPE = re.compile(r"^text/|xml$|json$")
_INDEX = re.compile(r"(?<=/)index\.(html?|php)$")  # another name for its folder
_FIELDS = (
    Field("url", "url", "one"),
    Field("title", "text", "optional"),
    Field("keywords", "text", "any"),
    Field("path", "url", "many"),
)


class SiteMap(Wrapper):
    """A wrapper that gives a record for each page of a site, with its keywords and its path from the start page."""

    schema = Schema((Field("page", fields=_FIELDS, key=("url",)),))

    def __init__(self, keywords: Sequence[str], depth: int | None = None) -> None:
        if not all(keyword.strip() for keyword in keywords):
            raise UsageError("A keyword is blank, and would match every page.")
        self.keywords, self.depth = list(dict.fromkeys(keywords)), depth
        self.source = " ".join(keywords)
        self.forbidden: set[str] = set()  # by robots.txt
        self.downloads: set[str] = set()

    async def fetch(self, request: Request, fetcher: Fetcher) -> Response:
        """The crawl's `fetch` function. It notes disallowed links and downloads, which are not reported as failures."""
        try:
            response = await fetcher.fetch(request)
        except FetchError as error:
            if error.kind == "robots" and error.status is None:
                self.forbidden.add(request.url)
            raise
        if response.media_type and not _PAGE_TYPE.search(response.media_type):
            self.downloads.add(request.url)
        return response

    def start(self, url: str | None, params: Mapping[str, str] | None = None, raw: bool = False) -> Run:
        return _SiteMapRun(self, url or "")

    def start_on(self, page: Page, params: Mapping[str, str] | None = None, raw: bool = False) -> Run:
        raise UsageError("A map follows a site's links, so it needs the site's URL, not a saved page.")


@dataclass(frozen=True, slots=True)
class _VisitedPage:
    url: str  # after redirects
    title: str | None
    links: list[str]


class _SiteMapRun(Run):
    """Visits pages in the order of their discovery, so that the paths do not depend on the order of responses."""

    def __init__(self, sitemap: SiteMap, url: str) -> None:
        self.problems = []
        self._map, self._start = sitemap, without_fragment(url)
        self._seen = {_page_key(url)}
        self._sites = {_site(url)}
        self._waiting: deque[tuple[str, ...]] = deque([(self._start,)])
        self._asked: deque[tuple[str, ...]] = deque()
        self._answers: dict[str, _VisitedPage | None] = {}
        self._found: list[Found] = []

    def wanted(self) -> list[Request]:
        self._advance()
        paths = [self._waiting.popleft() for _ in range(min(WINDOW - len(self._asked), len(self._waiting)))]
        self._asked += paths
        return [Request(path[-1]) for path in paths]

    def feed(self, request: Request, page: Page) -> None:
        title = page.document.select_one("title:not(svg title)")
        links = (page.absolute(link.attr("href") or link.attr("src") or "") for link in page.document.select(_LINKS))
        url = without_fragment(page.url or request.url)
        self._answers[request.url] = _VisitedPage(url, text_of(title) or None if title else None, list(links))

    def fail(self, request: Request, reason: str, hint: Hint | None = None) -> None:
        is_left_out = request.url in self._map.forbidden or request.url in self._map.downloads
        if not is_left_out or request.url == self._start:
            self.problems.append(Problem("page", reason, request.url, hint=hint))
        self.skip(request)

    def skip(self, request: Request) -> None:
        self._answers[request.url] = None

    def records(self) -> list[Found]:
        self._advance()
        found, self._found = self._found, []
        return found

    def _advance(self) -> None:
        while self._asked and self._asked[0][-1] in self._answers:
            *before, url = self._asked.popleft()
            visit = self._answers.pop(url)
            if visit and not before:  # a site's address may redirect to its real one
                self._sites.add(_site(visit.url))
            if visit and (_page_key(visit.url) == _page_key(url) or self._is_new(visit.url)):
                self._take(visit, (*before, visit.url))

    def _take(self, visit: _VisitedPage, path: tuple[str, ...]) -> None:
        record = {"url": visit.url, "title": visit.title, "keywords": self._keywords(visit), "path": list(path)}
        self._found.append(Found(record, visit.url))
        if self._map.depth is None or len(path) <= self._map.depth:
            self._waiting += [(*path, without_fragment(link)) for link in visit.links if self._is_new(link)]

    def _is_new(self, url: str) -> bool:
        """Whether a link leads to an unseen page of the site. It marks the page as seen."""
        site = _site(url)
        if not site or not any(site == own or site.endswith(f".{own}") for own in self._sites):
            return False
        if _page_key(url) in self._seen or _DOWNLOAD.search(urlsplit(url).path):
            return False
        self._seen.add(_page_key(url))
        return True

    def _keywords(self, visit: _VisitedPage) -> list[str]:
        # Every URL holds the site's own name, so that part tells nothing.
        parts = urlsplit(visit.url)
        subdomain = min((_site(visit.url).removesuffix(own) for own in self._sites), key=len)
        texts = [_fold(subdomain + unquote_plus(f"{parts.path}?{parts.query}")), _fold(visit.title or "")]
        return [keyword for keyword in self._map.keywords if any(_fold(keyword) in text for text in texts)]


def _site(url: str) -> str:
    """The host without `www.`, and the port. It is empty for what is no web address."""
    try:
        parts = urlsplit(url)
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return ""
    return host_of(url) + port if parts.scheme in ("http", "https") else ""


def _page_key(url: str) -> str:
    parts = urlsplit(without_tracking(url))
    return f"{_site(url)}{_INDEX.sub('', parts.path) or '/'}?{parts.query}"


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def draw(pages: Iterable[Record]) -> Iterator[str]:
    """The lines of a tree of the pages that hold a keyword, and of those on the way to them."""
    by_url = {page["url"]: page for page in pages}
    children: dict[str | None, dict[str, None]] = {}
    for page in by_url.values():
        for parent, url in zip([None, *page["path"]], page["path"] if page["keywords"] else [], strict=False):
            children.setdefault(parent, {})[url] = None
    stack = [(url, "", "") for url in children.get(None, ())]
    while stack:
        url, branch, indent = stack.pop()
        yield branch + _label(by_url[url])
        for number, child in enumerate(reversed(children.get(url, {}))):
            stack.append((child, indent + ("├── " if number else "└── "), indent + ("│   " if number else "    ")))


def _label(page: Record) -> str:
    keywords = f"[{', '.join(page['keywords'])}]" if page["keywords"] else None
    return "  ".join(filter(None, (page["title"], page["url"], keywords)))
