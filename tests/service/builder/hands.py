"""A draft's commands, with no server or browser between."""

from copy import deepcopy

from pagelog.fetch import Settings
from pagelog.page import Text
from pagelog.service.builder import commands
from pagelog.service.builder.bench.shelf import Access, Saved, Shelf
from pagelog.wrappers import compile


class Hands:
    """Give it a page's HTML, or the URL of a test's server."""

    def __init__(self, html=None, text="", url=None, files=None):
        settings = Settings(tries=1).allowing(url) if url else Settings()
        self.shelf = Shelf(Access(settings, 600, url or "", offline=not url))
        saved = Saved(html.encode(), url, "utf-8") if isinstance(html, str) else html
        self.state = commands.begin(self.shelf, saved, text, files)[0]
        self.do("look")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.shelf.close()

    def do(self, command, /, **arguments):
        self.state, self.screen = commands.perform(self.shelf, deepcopy(self.state), command, arguments)
        return self

    def ask(self, query, **arguments):
        return commands.ask(self.shelf, self.state, query, arguments)[1]

    def click(self, words=None, *, on=None, nth=0, **options):
        """On the text that holds these words, or on an element."""
        texts = (node for node in self.page.order.nodes if isinstance(node, Text) and words in node.data)
        node = (self.page.document.select(on) if on else list(texts))[nth]
        return self.do("click", page=self.screen["page"], node=self.page.order.start[node], **options)

    def open(self, pattern):
        return self.do("open_pattern", pattern=pattern)

    @property
    def page(self):
        return self.shelf.page(self.screen["page"])

    @property
    def panel(self):
        return self.screen["panel"]

    @property
    def text(self):
        return self.state.work.text

    @property
    def records(self):
        return compile(self.text).extract(self.page, raw=True)

    def column(self, name):
        return [record[name] for record in self.records]
