"""Short ways to run Elog on pages held in a dict."""

import pagelog

START = "page(S, X) <- getDocument(S = $1, X)\n"
SITE = "http://shop.example/"


def extract(rules, html, url=SITE, **options):
    return pagelog.compile(START + rules).extract(pagelog.Page(html, url), **options)


def values(body, html, more="", url=SITE):
    """What the rule `v(S, X) <- page(_, S), BODY` gives."""
    records = extract(f"v(S, X) <- page(_, S), {body}\n@field v: any\n{more}", html, url)
    return records[0]["v"] if records else []


def problems(rules, html):
    return [str(problem) for problem in pagelog.compile(START + rules).read(pagelog.Page(html, SITE))[1]]


class Crawled:
    """Drives a run. A page is HTML, or (final path, HTML) after a redirect. `pick` chooses which answer comes next."""

    def __init__(self, text, site, start="", pick=lambda pending: 0, params=None):
        run = pagelog.compile(text).start(SITE + start, params)
        self.requests, self.found, pending = [], [], []
        self.most_pending = 0
        while pending := pending + run.wanted():
            self.most_pending = max(self.most_pending, len(pending))
            self.requests.append(request := pending.pop(pick(pending)))
            path = request.url.removeprefix(SITE)
            html = site(request) if callable(site) else site.get(path)
            if html is None:
                run.skip(request) if request.speculative else run.fail(request, "HTTP 404")
            else:
                path, html = html if isinstance(html, tuple) else (path, html)
                run.feed(request, pagelog.Page(html, SITE + path))
            self.found += run.records()
        self.records = [found.record for found in self.found]
        self.paths = [request.url.removeprefix(SITE) for request in self.requests]
        self.problems = run.problems

    def column(self, name):
        return [record[name] for record in self.records]
