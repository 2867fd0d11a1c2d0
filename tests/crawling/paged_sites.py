"""One list of parts, paged as well-known APIs and ASP.NET's controls do it. Each engine answers a request."""

import base64
import json
import math
import uuid
from urllib.parse import parse_qsl, urlsplit

from tests.fetch.server import Reply, Server

SIZE = 10
WOODS = ("Oak", "Ash", "Elm", "Yew", "Fir", "Teak", "Pine")


def parts(count):
    return [{"id": 500 + n, "name": f"{WOODS[n % 7]} peg no. {n}", "weight": n * 3 % 17} for n in range(count)]


class Api:
    """Each method takes the query and gives the answer's data, maybe with headers."""

    def __init__(self, count=45):
        self.rows, self.url = parts(count), ""

    @property
    def total(self):
        return len(self.rows)

    @property
    def pages(self):
        return math.ceil(self.total / SIZE)

    def __call__(self, engine, seen):
        address = urlsplit(seen.path)
        self.url = f"http://{seen.headers['Host']}{address.path}"
        answer = getattr(self, engine)(json.loads(seen.body) if seen.body else dict(parse_qsl(address.query)))
        if isinstance(answer, Reply):
            return answer
        data, headers = answer if isinstance(answer, tuple) else (answer, {})
        return Reply(json.dumps(data), headers={"Content-Type": "application/json", **headers})

    def _page(self, query, name="page", first=1):
        number = int(query.get(name, first))
        return number, *self._from((number - first) * SIZE)

    def _from(self, start):
        return self.rows[int(start) : int(start) + SIZE], int(start) + SIZE < self.total

    def _after(self, cursor):
        start = int(base64.b64decode(cursor)[3:]) if cursor else 0
        return *self._from(start), base64.b64encode(b"\xff\xef\xbe%d" % (start + SIZE)).decode()

    def django(self, query):
        number, rows, more = self._page(query)
        return {"count": self.total, "next": f"{self.url}?page={number + 1}" if more else None, "results": rows}

    def json_api(self, query):
        number, rows, more = self._page(query, "page[number]")
        links = {"self": self.url} | ({"next": f"{self.url}?page%5Bnumber%5D={number + 1}"} if more else {})
        return {"links": links, "data": [{"type": "parts", "id": str(row["id"]), "attributes": row} for row in rows]}

    def json_api_count(self, query):
        return {"meta": {"totalPages": self.pages}, "data": self._page(query, "page[number]")[1]}

    def hal(self, query):
        number, rows, more = self._page(query)
        return {"_links": {"next": {"href": f"?page={number + 1}"}} if more else {}, "_embedded": {"parts": rows}}

    def link_list(self, query):
        number, rows, more = self._page(query)
        links = [{"rel": "self", "href": self.url}] + [{"rel": "next", "href": f"{self.url}?page={number + 1}"}] * more
        return {"items": rows, "links": links}

    def fhir(self, query):
        number, rows, more = self._page(query)
        pages = {"self": number, "first": 1, "last": self.pages} | ({"next": number + 1} if more else {})
        links = [{"relation": name, "url": f"{self.url}?page={to}"} for name, to in pages.items()]
        return {"resourceType": "Bundle", "link": links, "entry": [{"resource": row} for row in rows]}

    def siren(self, query):
        number, rows, more = self._page(query)
        return {"entities": rows, "links": [{"rel": ["next"], "href": f"?page={number + 1}"}] * more}

    def mediawiki(self, query):
        """The members that say where to go on differ from page to page, and an old one must not be sent."""
        [start] = [int(query[name]) for name in ("apcontinue", "clcontinue") if name in query] or [0]
        assert (query["list"], query.get("continue")) == ("parts", "-||" if start else None)
        rows, more = self._from(start)
        onward = {"clcontinue" if start == SIZE else "apcontinue": str(start + SIZE), "continue": "-||"}
        return {"query": {"parts": rows}} | ({"continue": onward} if more else {})

    def blockscout(self, query):
        rows, more = self._from(start := int(query.get("index", 0)))
        return {"items": rows, "next_page_params": {"index": start + SIZE, "items_count": SIZE} if more else None}

    def kubernetes(self, query):
        rows, more, cursor = self._after(query.get("continue"))
        return {"kind": "PartList", "metadata": {"continue": cursor if more else ""}, "items": rows}

    def s3(self, query):
        rows, more, cursor = self._after(query.get("continuation-token"))
        return {"IsTruncated": more, "Contents": rows} | ({"NextContinuationToken": cursor} if more else {})

    def arcgis(self, query):
        rows, more = self._from(query.get("resultOffset", 0))
        fields = [{"name": f"F{n}", "alias": f"Field {n}"} for n in range(14)]
        answer = {"fields": fields, "features": [{"attributes": row} for row in rows]}
        return answer | ({"exceededTransferLimit": True} if more else {})

    def world_bank(self, query):
        number, rows, _ = self._page(query)
        return [{"page": number, "pages": self.pages, "per_page": SIZE, "total": self.total}, rows]

    def pages_header(self, query):
        return self._page(query)[1], {"X-WP-TotalPages": str(self.pages)}

    def total_header(self, query):
        return self._page(query)[1], {"X-Total-Count": str(self.total)}

    def next_header(self, query):
        number, rows, more = self._page(query)
        return rows, {"X-Next-Page": str(number + 1) if more else ""}

    def only_cut(self, query):
        return {"truncated": True, "tree": self._from(0)[0]}

    def only_remaining(self, query):
        return {"metadata": {"remainingItemCount": self.total - SIZE}, "items": self._from(0)[0]}

    def not_cut(self, query):
        return self.django(query) | {"truncated": False}

    def odata(self, query):
        rows, more = self._from(skip := int(query.get("$skip", 0)))
        return {"value": rows} | ({"@odata.nextLink": f"{self.url}?$skip={skip + SIZE}"} if more else {})

    def github(self, query):
        number, rows, more = self._page(query)
        links = [f'<{self.url}?page=1>; rel="first"'] + [f'<{self.url}?f=a,b&page={number + 1}>; rel="next"'] * more
        return rows, {"Link": ", ".join(links)}

    def wordpress(self, query):
        number, rows, more = self._page(query)
        if not rows:
            return Reply('{"code": "rest_post_invalid_page_number"}', 400)
        return rows, {"X-WP-Total": str(self.total)} | (
            {"Link": f'<{self.url}?page={number + 1}>; rel="next"'} if more else {}
        )

    def stripe(self, query):
        rows, more = self._from(int(query.get("starting_after", 499)) - 499)
        return {"object": "list", "url": "/v1/parts", "has_more": more, "data": rows}

    def shopify(self, query):
        return {"products": self._page(query)[1]}

    def algolia(self, query):
        number, rows, _ = self._page(query, first=0)
        return {"hits": rows, "nbHits": self.total, "page": number, "nbPages": self.pages, "hitsPerPage": SIZE}

    def spring(self, query):
        number, rows, more = self._page(query, first=0)
        return {"content": rows, "number": number, "size": SIZE, "totalPages": self.pages, "last": not more}

    def graphql(self, query):
        variables = query.get("variables", {})
        variables = json.loads(variables) if isinstance(variables, str) else variables
        assert variables["first"] == SIZE
        rows, more, cursor = self._after(variables.get("after"))
        info = {"hasNextPage": more, "endCursor": cursor}
        return {"data": {"parts": {"edges": [{"node": row} for row in rows], "pageInfo": info}}}

    def slack(self, query):
        rows, more, cursor = self._after(query.get("cursor"))
        return {"ok": True, "members": rows, "response_metadata": {"next_cursor": cursor if more else ""}}

    def google(self, query):
        rows, more, cursor = self._after(query.get("pageToken"))
        return {"items": rows} | ({"nextPageToken": cursor} if more else {})

    def empty_last_page(self, query):
        rows, _, cursor = self._after(query.get("cursor"))
        return {"feed": rows} | ({"cursor": cursor} if rows else {})

    def next_number(self, query):
        number, rows, more = self._page(query)
        return {"parts": rows, "pagination": {"next_page": number + 1 if more else 0}}

    def jira(self, query):
        start = int(query.get("startAt", 0))
        return {"startAt": start, "maxResults": SIZE, "total": self.total, "issues": self._from(start)[0]}

    def only_offset(self, query):
        return self._from(query["offset"])[0]

    def only_total(self, query):
        rows = self._page(query)[1]
        return {"total": self.total, "items": rows} if rows else Reply(status=404)

    def unknown_field(self, query):
        return {"total": self.total, "items": self._page(query, "blatt")[1]}

    def capped(self, query):
        return self.django(query) | {"count": 900}

    def bill(self, query):
        return {"total": 900, "currency": "EUR", "items": self.rows}


class WebForm:
    """A page whose view state is new in each answer. It holds the page's number, and only a state it gave is taken."""

    def __init__(self, count=125):
        self.rows, self._states = parts(count), {}

    def __call__(self, engine, seen):
        form, number = dict(parse_qsl(seen.body.decode())), 1
        if form and form.get("__VIEWSTATE") not in self._states:
            return Reply("Validation of viewstate MAC failed.", 500)
        if form and "ctl00$Body$Find" not in form:  # a search starts again
            wanted = form.get("__EVENTARGUMENT", "").removeprefix("Page$") or form["__EVENTTARGET"].rpartition("$p")[2]
            number = int(wanted) if wanted.isdigit() else self._states[form["__VIEWSTATE"]] + 1
        self._states[state := f"/wEP+{uuid.uuid4().hex}=="] = number
        rows = "".join(
            f"<tr><td>P-{row['id']}</td><td>{row['name']}</td><td>{row['weight']} g</td></tr>"
            for row in self.rows[(number - 1) * SIZE : number * SIZE]
        )
        inside, below = getattr(self, engine)(number, math.ceil(len(self.rows) / SIZE))
        return f"""<!DOCTYPE html><html><head><title>Stock</title></head><body>
            <form method="post" action="./Stock.aspx" id="form1"><div class="aspNetHidden">
            <input type="hidden" name="__EVENTTARGET" value="" /><input type="hidden" name="__EVENTARGUMENT" value="" />
            <input type="hidden" name="__VIEWSTATE" value="{state}" /></div><a href="Stock.aspx">Stock</a>
            <input name="ctl00$Body$Words" type="text" /><input type="submit" name="ctl00$Body$Find" value="Find" />
            <div><table cellspacing="0" rules="all" border="1" id="Body_Grid">
            <tr><th scope="col">Code</th>
            <th scope="col">{_link("Sort$Name", "Name")}</th><th scope="col">Weight</th></tr>
            {rows}{inside}</table></div>{below}</form></body></html>"""

    def grid_view(self, number, last):
        start = max(1, min((number - 1) // 10 * 10 + 1, last - 9))
        shown = range(start, min(start + 10, last + 1))
        cells = [f"<span>{n}</span>" if n == number else _link(f"Page${n}", n) for n in shown]
        before = [_link("Page$First", "&lt;&lt;"), _link(f"Page${start - 1}", "...")] * (start > 1)
        after = [_link(f"Page${shown.stop}", "..."), _link("Page$Last", "&gt;&gt;")] * (shown.stop <= last)
        return _pager_row(before + cells + after), ""

    def escaped_grid_view(self, number, last):
        return self.grid_view(number, last)[0].replace("$", "%24"), ""

    def next_previous(self, number, last):
        return _pager_row(
            [_link("Page$Prev", "&lt;")] * (number > 1) + [_link("Page$Next", "&gt;")] * (number < last)
        ), ""

    def data_grid(self, number, last):
        start = (number - 1) // 10 * 10 + 1
        cells = [
            f"<span>{n}</span>" if n == number else _link("", "..." if n == start + 10 else n, f"$p{n}")
            for n in range(start, min(start + 10, last) + 1)
        ]
        return f'<tr><td colspan="3">{"&nbsp;".join(cells)}</td></tr>', ""

    def link_button(self, number, last):
        options = "&quot;ctl00$Body$On&quot;, &quot;&quot;, true, &quot;&quot;, &quot;&quot;, false, true"
        href = f'href="javascript:WebForm_DoPostBackWithOptions(new WebForm_PostBackOptions({options}))"'
        return "", f"<a {href}>Next</a>" if number < last else '<a class="aspNetDisabled">Next</a>'


def _link(argument, label, control=""):
    return f'<a href="javascript:__doPostBack(&#39;ctl00$Body$Grid{control}&#39;,&#39;{argument}&#39;)">{label}</a>'


def _pager_row(cells):
    return f'<tr><td colspan="3"><table><tr>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr></table></td></tr>'


class _AnyQuery(dict):
    def get(self, path, default=None):
        return super().get(urlsplit(path).path, default)


def serving(engines):
    """A server for `{path: (site, engine)}`."""
    server = Server()
    server.routes = _AnyQuery({path: lambda seen, at=at: at[0](at[1], seen) for path, at in engines.items()})
    return server
