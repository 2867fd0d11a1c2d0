"""A shop for members only. Its login form has a hidden token, and its sessions can be made to end."""

import itertools
import json
from http.cookies import SimpleCookie
from urllib.parse import parse_qs

from tests.fetch.server import Reply, Server, redirect

USER, PASSWORD = "ada", "c0rrect h&rse"
ITEMS, PAGE_SIZE = 23, 5
NAMES = [f"Lamp {number}" for number in range(ITEMS)]

LOGIN = '@login "/login" [(user, "{user}"), (password, secret("SHOP_PASSWORD"))]'
RULES = """
page(S, X)  <- getDocument(S = $1, X)
page(S, X)  <- next(_, S), getDocumentOfHref(S, X)
next(S, X)  <- page(_, S), subelem(S, css("a.next"), X)
item(S, X)  <- page(_, S), subelem(S, css("li"), X)
name(S, X)  <- item(_, S), subelem(S, css("b"), X)
price(S, X) <- item(_, S), subelem(S, css("i"), X)
@hide next
@key item: name
@field name: text one
@field price: money one
"""
WRAPPER = f'{RULES}{LOGIN} css("a.logout")'

FORM = """<form method=post action=/signup><input name=user><input name=email><input name=password type=password></form>
<form method=post action=/session><input type=hidden name=token value={token}>
<input name=user><input name=password type=password><button name=go value=1>Log in</button></form>"""

APP = """<meta charset=utf-8><a class=logout href=/logout>Log out</a>
<ul id=app></ul><button id=more hidden>Load more</button><script>
let from = 0;
async function load() {
  more.hidden = true;
  const { items, rest } = await (await fetch("/api?from=" + from)).json();
  for (const [name, price] of items) app.insertAdjacentHTML("beforeend", `<li><b>${name}</b> <i>£${price}</i>`);
  from += items.length;
  more.hidden = !rest;
}
more.onclick = load;
load();
</script>"""


class MembersShop(Server):
    """`/` is drawn by a script and has a button for more. `/list?from=0` is plain, with a link to its next page."""

    def __init__(self, lifetime=None, stranger=None):
        super().__init__()
        self.password, self.lifetime = PASSWORD, lifetime  # a session lasts for so many requests
        self.stranger = stranger or redirect("/login?next=/")
        self.prices = dict.fromkeys(NAMES, 10)
        self.sessions, self.attempts, self._numbers = {}, [], itertools.count()
        self.routes |= {"/login": self._form, "/login?next=/": self._form, "/session": self._log_in}
        self.routes["/"] = self.for_members(lambda: APP)
        for start in range(0, ITEMS, PAGE_SIZE):
            self.routes[f"/api?from={start}"] = self.for_members(lambda start=start: self._data(start))
            self.routes[f"/list?from={start}"] = self.for_members(lambda start=start: self._list(start))

    def for_members(self, page):
        def route(seen):
            session = _cookie(seen, "session")
            if self.sessions.get(session, 0) <= 0:
                return self.stranger
            self.sessions[session] -= 1
            return page()

        return route

    def _form(self, seen):
        token = _cookie(seen, "token") or f"t{next(self._numbers)}"
        return Reply(FORM.format(token=token), headers={"Set-Cookie": f"token={token}; Path=/"})

    def _log_in(self, seen):
        sent = {name: values[0] for name, values in parse_qs(seen.body.decode()).items()}
        self.attempts.append(sent)
        if sent != {"token": _cookie(seen, "token"), "user": USER, "password": self.password, "go": "1"}:
            return f"<p>{sent.get('password')} is wrong." + FORM.format(token=_cookie(seen, "token"))
        session = f"s{next(self._numbers)}"
        self.sessions[session] = self.lifetime or 10**6
        return redirect("/welcome", 303, **{"Set-Cookie": f"session={session}; Path=/; HttpOnly"})

    def _items(self, start):
        return list(self.prices.items())[start : start + PAGE_SIZE]

    def _data(self, start):
        data = json.dumps({"items": self._items(start), "rest": start + PAGE_SIZE < ITEMS})
        return Reply(data, headers={"Content-Type": "application/json"})

    def _list(self, start):
        rows = "".join(f"<li><b>{name}</b> <i>£{price}</i>" for name, price in self._items(start))
        more = f"<a class=next href=?from={start + PAGE_SIZE}>Next</a>" if start + PAGE_SIZE < ITEMS else ""
        return f"<meta charset=utf-8><a class=logout href=/logout>Log out</a><ul>{rows}</ul>{more}"


def _cookie(seen, name):
    morsel = SimpleCookie(seen.headers["Cookie"] or "").get(name)
    return morsel and morsel.value
