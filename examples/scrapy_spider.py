"""A wrapper inside a Scrapy spider. Scrapy fetches; the wrapper says what to fetch, and gives the items.

scrapy runspider examples/scrapy_spider.py -a wrapper=shop.elog -a url=http://127.0.0.1:8642/ -O shop.jsonl
"""

from urllib.parse import urlencode

import scrapy
from scrapy.spidermiddlewares.httperror import HttpError

import pagelog
from pagelog.errors import PageError

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class WrapperSpider(scrapy.Spider):
    name = "wrapper"

    def __init__(self, wrapper, url, **arguments):
        super().__init__(**arguments)
        self.run = pagelog.load(wrapper).start(url)

    async def start(self):
        for output in self.advance():
            yield output

    def parse(self, response, wanted):
        try:
            page = pagelog.Page(response.body, response.url, getattr(response, "encoding", None))
        except PageError as error:
            self.run.fail(wanted, str(error))
        else:
            self.run.feed(wanted, page)
        yield from self.advance()

    def failed(self, failure):
        wanted = failure.request.cb_kwargs["wanted"]
        status = failure.value.response.status if failure.check(HttpError) else None
        if wanted.speculative and status in (404, 410):  # a counter has passed its last page
            self.run.skip(wanted)
        else:
            self.run.fail(wanted, f"HTTP {status}" if status else failure.getErrorMessage())
        yield from self.advance()

    def advance(self):
        """The records that are now complete, and the pages that the wrapper wants next."""
        outputs = [found.record for found in self.run.records()]
        while requests := self.run.wanted():
            outputs += map(self.request_for, requests)
            outputs += [found.record for found in self.run.records()]
        while self.run.problems:
            self.logger.error("%s", self.run.problems.pop(0))
        return outputs

    def request_for(self, wanted):
        post = {} if wanted.form is None else {"method": "POST", "body": urlencode(wanted.form), "headers": FORM}
        # The run asks for each page once, and must hear of each: Scrapy's filter would drop a request in silence.
        return scrapy.Request(wanted.url, errback=self.failed, cb_kwargs={"wanted": wanted}, dont_filter=True, **post)
