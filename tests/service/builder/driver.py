"""Run a draft's commands directly, with no server or browser."""

from copy import deepcopy

from pagelog.fetch import Settings
from pagelog.page import Text
from pagelog.service.builder import dispatch
from pagelog.service.builder.page_cache import CachedPage, DraftAccess, PageCache
from pagelog.wrappers import compile


class Driver:
    """A draft on a page's HTML, or on the URL of a test's server."""

    def __init__(self, html=None, text="", url=None, files=None):
        settings = Settings(tries=1).allowing(url) if url else Settings()
        self.page_cache = PageCache(DraftAccess(settings, 600, url or "", offline=not url))
        saved = CachedPage(html.encode(), url, "utf-8") if isinstance(html, str) else html
        self.state = dispatch.begin(self.page_cache, saved, text, files)[0]
        self.do("refresh")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.page_cache.close()

    def do(self, command, /, **arguments):
        self.state, self.screen = dispatch.perform(self.page_cache, deepcopy(self.state), command, arguments)
        return self

    def ask(self, query, **arguments):
        return dispatch.ask(self.page_cache, self.state, query, arguments)[1]

    def click(self, words=None, *, on=None, nth=0, **options):
        """Click the text that contains these words, or the element that `on` selects."""
        texts = (node for node in self.page.order.nodes if isinstance(node, Text) and words in node.data)
        node = (self.page.document.select(on) if on else list(texts))[nth]
        return self.do("click", page=self.screen["page"], node=self.page.order.start[node], **options)

    def open(self, pattern):
        return self.do("open_pattern", pattern=pattern)

    @property
    def page(self):
        return self.page_cache.page(self.screen["page"])

    @property
    def panel(self):
        return self.screen["panel"]

    @property
    def text(self):
        return self.state.content.text

    @property
    def records(self):
        return compile(self.text).extract(self.page, raw=True)

    def column(self, name):
        return [record[name] for record in self.records]
