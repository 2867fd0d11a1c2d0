"""Write the rule for the next page of a list in a JSON response."""

from __future__ import annotations

import json
import re
from decimal import Decimal
from urllib.parse import quote, urlsplit

from pagelog.elog.syntax import Anonymous, Atom, Number, String, Variable
from pagelog.learning.model import RuleBody
from pagelog.learning.synthesis.json_paths import joined, key_step
from pagelog.page import Page
from pagelog.page.paging import (
    CURSOR,
    OFFSET,
    PAGE,
    SELECTOR,
    JsonAnswer,
    JsonField,
    Paging,
    Path,
    header_links,
    plain_name,
    query_of,
    whole_number,
)

_ADDRESS = re.compile(r"https?://|/[a-z]+/|[\w./~-]*\?\w")  # a cursor in base64 may start with a slash too
_GRAPHQL_CURSOR = re.compile(r"\bafter\s*:\s*\$(\w+)")
# The query field for a value, where that is not the value's own name less "next".
_QUERY_FIELDS = {
    "next": "cursor",
    "endcursor": "after",
    "nexttoken": "{own}",
    "nextcontinuationtoken": "continuation-token",
    "nextpagestart": "start",
    "currentpage": "page",
    "number": "page",
}
_OFFSET_FIELDS = {"exceededtransferlimit": "resultOffset"}  # by the flag that says that the answer was cut


def json_pager(page: Page) -> RuleBody | None:
    """The rule by the surest sign that the page gives. None if its list ends here, or it shows no way on."""
    answer = JsonAnswer(page)
    if (rows := answer.main_list) is None:
        return None
    if header_links(page.paging_headers.get("link", ""), "next"):
        return RuleBody(extraction=("getLinkHeader", (String("next"),)))
    paging = answer.paging(rows)
    if paging.has_more is False:
        return None
    if address := next((one for one in paging.nexts if _ADDRESS.match(str(one.value))), None):
        return RuleBody(json=_path(address.path), conditions=_while_more(paging))
    if paging.next_query:
        return RuleBody(extraction=("getNextQuery", (String(_path(paging.next_query)),)))
    if token := next((one for one in paging.nexts if one.value is not True), paging.cursor):
        return _by_token(page, paging, token)
    if paging.has_next is False and not paging.has_more:
        return None
    return _by_number(page, paging, rows, answer.row_count(rows)) or _by_last_id(paging, rows, answer.lists[rows][-1])


def _by_token(page: Page, paging: Paging, token: JsonField) -> RuleBody | None:
    """By a cursor, or by a number that the answer gives for the next page."""
    query, is_number = query_of(page), isinstance(token.value, int)
    is_graphql = "{" in query.get("query", "")
    template = _graphql_variables(query) if is_graphql else _template(_token_field(token, query))
    positive = (Atom(">", (Variable("X"), Number(Decimal(0)))),) * is_number  # 0 or -1 may stand for the end
    rule = RuleBody(json=_path(token.path), conditions=(*_while_more(paging), *positive), template=template)
    return rule if template else None


def _token_field(token: JsonField, query: dict[str, str]) -> str:
    key = token.path[-1]
    bare = re.sub(r"^next[_-]?(\w)", lambda found: found[1].lower(), key)
    name = _QUERY_FIELDS.get(token.name, bare).replace("{own}", key)
    if whole_number(token.value) is None:
        name = "cursor" if name == "page" and "page" not in query else name
        return name if name in query else _asked(query, CURSOR) or name
    if token.name == "next":
        return _asked(query, PAGE) or _asked(query, OFFSET) or ("page" if int(token.value) <= 2 else "offset")
    kind = next((names for names in (PAGE, OFFSET) if names.fullmatch(plain_name(name))), CURSOR)
    return _asked(query, kind) or name


def _graphql_variables(query: dict[str, str]) -> str | None:
    """The template that sets the variable which a GraphQL query passes as `after`."""
    try:
        variables = json.loads(query.get("variables", "{}"))
    except (ValueError, RecursionError):
        return None
    if not (after := _GRAPHQL_CURSOR.search(query["query"])) or not isinstance(variables, dict):
        return None
    others = {name: value for name, value in variables.items() if name != after[1]}
    members = json.dumps(others, separators=(",", ":"))[1:-1] + "," * bool(others)
    return "&variables={" + quote(members, safe='":,[]') + f'"{after[1]}":"{{S}}"}}'


def _by_number(page: Page, paging: Paging, rows: Path, count: int) -> RuleBody | None:
    """By counting pages or rows. With no word of the list's length, the address must show that it is paged."""
    query = query_of(page)
    by_page = _asked(query, PAGE) or (paging.page and _QUERY_FIELDS.get(paging.page.name, paging.page.path[-1]))
    by_offset = _asked(query, OFFSET) or (paging.offset and paging.offset.path[-1])
    by_offset = by_offset or (paging.cut and _OFFSET_FIELDS.get(paging.cut.name))
    members = String(_path(rows) + "[*]" * bool(rows and SELECTOR.fullmatch(rows[-1])))
    is_longer = (paging.total or 0) > count or (paging.pages or 0) > 1
    if not paging.has_more and not is_longer and (paging.total is not None or paging.pages is not None):
        return None
    if not by_page and not by_offset:
        is_limited = "limit" in query or (paging.size is not None and paging.size.name == "limit")
        if is_longer and is_limited and paging.pages is None:
            by_offset = "offset"
        elif is_longer or _is_shopify(page, rows) or (paging.has_more and not is_limited and paging.size):
            by_page = "page"
    if by_offset and not _asked(query, PAGE) and (not by_page or paging.pages is None or by_offset in query):
        return RuleBody(extraction=("getNextOffset", (members, String(by_offset))), template=_template(by_offset))
    if not by_page:
        return None
    first = 0 if query.get(by_page) == "0" or (by_page not in query and paging.page and not paging.page.value) else 1
    arguments = (members, String(by_page), Number(Decimal(first)))
    return RuleBody(extraction=("getNextPageNumber", arguments), template=_template(by_page))


def _is_shopify(page: Page, rows: Path) -> bool:
    """Its lists, such as products.json, say nothing of their pages."""
    return rows in (("products",), ("collections",)) and urlsplit(page.url or "").path.endswith(f"/{rows[0]}.json")


def _by_last_id(paging: Paging, rows: Path, last: object) -> RuleBody | None:
    """Stripe's way, which others have taken over: `has_more`, and the last row's id as the cursor."""
    if not paging.flag or not isinstance(last, dict) or "id" not in last:
        return None
    return RuleBody(json=f"{_path(rows)}[-1].id", conditions=_while_more(paging), template=_template("starting_after"))


def _while_more(paging: Paging) -> tuple[Atom, ...]:
    if not (flag := paging.flag):
        return ()
    test = f"{_path(flag.path[:-1]).removeprefix('$')}[{key_step(flag.path[-1]).strip('[]')}={str(flag.value).lower()}]"
    return (Atom("subjson", (Variable("S"), String(test), Anonymous())),)


def _asked(query: dict[str, str], names: re.Pattern[str]) -> str | None:
    """The query's field of this kind. JSON:API writes them as `page[offset]`."""
    fields = (name for name in query if names.fullmatch(plain_name(name.rpartition("[")[2])) and name != "number")
    return next((name for name in fields if names is CURSOR or whole_number(query[name]) is not None), None)


def _template(field: str) -> str:
    return f"&{quote(field, safe='[]$')}={{S}}"


def _path(path: Path) -> str:
    return joined("[0]" if key == "0" else key if SELECTOR.fullmatch(key) else key_step(key) for key in path) or "$"
