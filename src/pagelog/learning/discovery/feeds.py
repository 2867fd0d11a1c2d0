"""The plans for feeds. Each format has one, which reads any feed of that format."""

from __future__ import annotations

from pagelog.learning.discovery.list_plan import DiscoveredList
from pagelog.learning.model import ColumnPlan, Plan, RuleBody
from pagelog.page import Page
from pagelog.page.feeds import FeedFormat, feed_format
from pagelog.records.schema import Type

CERTAIN = 20.0  # the log-odds that a feed's items are its main list
_TYPES: dict[str, Type] = {"link": "url", "date": "datetime"}


def feed_list(page: Page) -> DiscoveredList | None:
    """A feed's items, however few. None if the page is no feed."""
    if not (name := feed_format(page)):
        return None
    plan = _PLANS[name]
    return DiscoveredList(plan, (), tuple(plan.wrapper().extract(page, raw=True)), CERTAIN)


def _xml(*paths: str, html: bool = False) -> tuple[RuleBody, ...]:
    return tuple(RuleBody(xml=path, html=html) for path in paths)


def _json(*paths: str) -> tuple[RuleBody, ...]:
    return tuple(RuleBody(json=path) for path in paths)


def _plan(comment: str, items: tuple[RuleBody, ...], **fields: tuple[RuleBody, ...]) -> Plan:
    columns = (ColumnPlan(name, rules, _TYPES.get(name), "optional") for name, rules in fields.items())
    return Plan(items, tuple(columns), key=("id",), comment=comment, is_feed=True)


_ATOM_LINK = "link[not(@rel) or @rel='alternate'][1]/@href"
_PLANS: dict[FeedFormat, Plan] = {
    "rss": _plan(
        "The items of an RSS feed.",
        _xml("/rss/channel/item"),
        title=_xml("title[1]", html=True),
        link=_xml(
            "link[1]",
            f"atom:{_ATOM_LINK}",
            "guid[not(@isPermaLink='false')][starts-with(normalize-space(), 'http')]",
            "enclosure[1]/@url",
        ),
        date=_xml("pubDate[1]", "dc:date[1]", "atom:updated"),
        author=(
            *_xml("dc:creator[1]", html=True),
            RuleBody(xml="author[1]", regex=r"^\S+@\S+ \((.+)\)$", group=1),
            *_xml("author[1]", "itunes:author[1]"),
        ),
        summary=_xml("description[1]", "content:encoded[1]", html=True),
        id=_xml("guid[1]", "link[1]", "enclosure[1]/@url", "title[1]", "description[1]"),
    ),
    "rdf": _plan(
        "The items of an RSS 1.0 feed.",
        _xml("/rdf:RDF/item"),
        title=_xml("title[1]", html=True),
        link=_xml("link[1]", "@rdf:about"),
        date=_xml("dc:date[1]"),
        author=_xml("dc:creator[1]", html=True),
        summary=_xml("description[1]", "content:encoded[1]", html=True),
        id=_xml("@rdf:about", "link[1]"),
    ),
    "atom": _plan(
        "The entries of an Atom feed.",
        _xml("/feed/entry"),
        title=_xml("title"),
        link=_xml("link[not(@rel) or @rel='alternate'][@type='text/html'][1]/@href", _ATOM_LINK),
        date=_xml("published", "updated"),
        author=_xml("author[1]/name", "source/author[1]/name", "/feed/author[1]/name"),
        summary=_xml("summary", "content", "media:group/media:description"),
        id=_xml("id", _ATOM_LINK),
    ),
    "json": _plan(
        "The items of a JSON Feed.",
        _json("items"),
        title=_json("title"),
        link=_json("url", "external_url"),
        date=_json("date_published", "date_modified"),
        author=(
            *_json("authors[0].name", "author.name"),
            *(rule._replace(outer=True) for rule in _json("authors[0].name", "author.name")),
        ),
        summary=(*_json("summary", "content_text"), RuleBody(json="content_html", html=True)),
        id=_json("id", "url"),
    ),
}
