"""Feeds, and the XML that they are read as."""

import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import pagelog
from pagelog import Page
from pagelog.crawling import Crawl
from pagelog.errors import PageError, WrapperError
from pagelog.records.keys import record_key
from tests.fetch.server import Reply, Server
from tests.learning.discovery.feeds import atom, json_feed, post, rdf, rss

URL = "https://kiln.example/notes/feed"
WHEN = datetime(2026, 12, 1, 9, 30, tzinfo=UTC)


def read(source, charset=None):
    page = Page(source if isinstance(source, bytes) else source.encode(), URL, charset)
    found, problems = pagelog.discover(page)[0].read(page)
    assert problems == []
    return [each.record for each in found]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (rss(post(1)), ["Firing 1", "/firing-1/", WHEN, "Ida Roos", "Cone 1 held. More…", "https://kiln.example/?p=1"]),
        (
            rdf("<title>Ash</title><link>/a</link><d:date>2026-12-01T10:30+01:00</d:date><d:creator>Bo</d:creator>"),
            ["Ash", "/a", WHEN, "Bo", None, "https://kiln.example/0"],
        ),
        (
            atom(
                '<id>tag:1</id><title type="html">A &amp;amp; &lt;i>B&lt;/i></title><link rel="edit" href="/e"/>'
                '<link href="a"/><updated>2026-12-01T09:30:00Z</updated><content type="xhtml">'
                '<div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>t<b>w</b>o &lt;3</p></div></content>'
            ),
            ["A & B", "/notes/a", WHEN, "Kiln", "One two <3", "tag:1"],
        ),
        (
            json_feed({"id": 7, "url": "/a", "content_html": "<p>A<p>B", "date_published": "2026-12-01T09:30:00Z"}),
            [None, "/a", WHEN, "Kiln", "A B", "7"],
        ),
    ],
)
def test_each_format_gives_the_same_fields(source, expected):
    expected[1] = f"https://kiln.example{expected[1]}"
    assert read(source) == [dict(zip(["title", "link", "date", "author", "summary", "id"], expected, strict=True))]


@pytest.mark.parametrize(
    ("source", "field", "value"),
    [
        (rss("<title>Vec&lt;T&gt; &amp; more</title>"), "title", "Vec<T> & more"),
        (rss("<title><![CDATA[Tom &amp; Jo <3]]></title>"), "title", "Tom & Jo <3"),
        (rss("<title>R&D&nbsp;at caf&eacute;\x0b!</title>"), "title", "R&D at café !"),
        ("\n " + rss("<title>A</title>") + "<!-- cached -->", "title", "A"),
        (rss("<title>A</title><link>https://a.example/?a=1&copy=2</link>"), "id", "https://a.example/?a=1&copy=2"),
        (rss("<guid>https://a.example/1</guid>"), "link", "https://a.example/1"),
        (rss('<guid isPermaLink="false">https://a.example/1</guid>'), "link", None),
        (rss("<author>bo@a.example (Bo Ek)</author>"), "author", "Bo Ek"),
        (rss("<pubDate>Tue, 1 Dec 2026 04:30:00 EST</pubDate>"), "date", WHEN),
        (rss("<pubDate>01 Dec 2026 09:30 GMT</pubDate>"), "date", WHEN),
        (rss("<description>&lt;p>A&lt;script>x&lt;/script>&lt;/p>B</description>"), "summary", "A B"),
        (rss("<description><p>A</p><p>B</p></description>"), "summary", "A B"),
        (atom("<title>&lt;b>x&lt;/b></title>"), "title", "<b>x</b>"),
        (
            atom('<link xml:base="b/" href="c"/>', attributes='xml:base="//a.example/a/"'),
            "link",
            "https://a.example/a/b/c",
        ),
        (atom('<link href="c"/>', attributes='xml:base="../b/"'), "link", "https://kiln.example/b/c"),
        ('<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:id>1</a:id></a:entry></a:feed>', "id", "1"),
    ],
)
def test_values(source, field, value):
    assert [record[field] for record in read(source)] == [value]


@pytest.mark.parametrize(
    ("title", "codec", "declared", "header"),
    [
        ("Обжиг", "koi8-r", "KOI8-R", None),
        ("窯の記録", "shift_jis", "Shift_JIS", None),
        ("“Café” €5", "cp1252", "ISO-8859-1", None),
        ("Обжиг", "utf-16", "UTF-16", None),
        ("Обжиг", "cp1251", "UTF-8", "windows-1251"),
        ("Обжиг", "cp1251", "windows-1251", "utf-8"),
    ],
)
def test_encodings(title, codec, declared, header):
    source = rss(f"<title>{title}</title>", head=f'<?xml version="1.0" encoding="{declared}"?>')
    assert read(source.encode(codec), header)[0]["title"] == title


@pytest.mark.parametrize("source", [rss(), atom(), rdf(), json_feed()])
def test_an_empty_feed_is_just_empty(source):
    assert read(source) == []


@pytest.mark.parametrize("source", [rss(post(1), post(2)), atom("<id>1</id>", "<id>2</id>"), json_feed({"id": 1}, {})])
def test_a_feed_that_is_cut_off_anywhere_fails(source):
    wrapper = pagelog.discover(Page(source))[0]
    for end in range(1, len(source), 7):
        crawl = Crawl(wrapper, Page(source[:end], URL))
        assert (list(crawl), [problem.kind for problem in crawl.problems]) == ([], ["page"])
    with pytest.raises(PageError, match="cut off or malformed"):
        pagelog.discover(Page(source[:-3]))


def test_entities_are_neither_fetched_nor_expanded(tmp_path):
    (own := tmp_path / "own.txt").write_text("<!ENTITY e 'from the file'>")
    for entity in (f'<!ENTITY e SYSTEM "{own.as_uri()}">', '<!ENTITY a "ha"><!ENTITY e "&a;&a;&a;">'):
        with pytest.raises(PageError, match="declares entities"):
            read(rss("<title>&e;</title>", head=f"<!DOCTYPE rss [{entity}]>"))
    assert read(rss("<title>&e;</title>", head=f'<!DOCTYPE rss SYSTEM "{own.as_uri()}">'))[0]["title"] == "&e;"


def test_a_wrapper_that_read_a_feed_as_html_reads_it_as_before():
    wrapper = pagelog.compile("""
        page(S, X) <- getDocument(S = $1, X)
        item(S, X) <- page(_, S), subelem(S, css("item"), X)
        link(S, X) <- item(_, S), subelem(S, xpath("link/following-sibling::text()[1]"), X)
        day(S, X)  <- item(_, S), subelem(S, xpath("pubdate"), D), subtext(D, "\\d+ Dec", X)""")
    page = Page(rss(post(1)).encode(), URL, media_type="application/rss+xml")
    assert wrapper.extract(page) == [{"link": "https://kiln.example/firing-1/", "day": "01 Dec"}]


def test_xhtml_is_no_xml_page():
    source = '<?xml version="1.0"?><!DOCTYPE html><html xmlns="http://www.w3.org/1999/xhtml"><body/></html>'
    assert not Page(source, media_type="application/xml").is_xml


def test_a_wrong_xpath_is_a_mistake_in_the_wrapper():
    with pytest.raises(WrapperError, match="invalid XPath"):
        pagelog.compile('page(S, X) <- getDocument(S = $1, X)\nitem(S, X) <- page(_, S), subxml(S, "a[", X)')


def test_the_recipe(tmp_path, monkeypatch):
    monkeypatch.setenv("PAGELOG_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PAGELOG_DATABASE_URL", raising=False)
    text = (Path(__file__).parents[3] / "docs" / "sources.md").read_text("utf-8")
    with Server({"/feed/": Reply(rss(post(2), post(1)), headers={"Content-Type": "application/rss+xml"})}) as server:
        block = re.findall(r"```console\n(.*?)```", text, re.DOTALL)[0].replace(
            "https://kiln.example/feed/", server.url("/feed/")
        )
        for step in block.split("$ ")[1:]:
            command, *pieces = step.splitlines()
            done = subprocess.run(
                [sys.executable, "-m", *shlex.split(command)], cwd=tmp_path, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            assert [piece for piece in pieces if piece not in done.stdout] == []
    assert len((tmp_path / "posts.csv").read_text("utf-8").splitlines()) == 3


def test_other_xml_gives_its_repeated_elements():
    items = "".join(
        f'<Item partNo="A{n}"><title><![CDATA[Cup & {n}]]></title><link>https://a.example/{n}</link>'
        f"<g:price>{n}.50 EUR</g:price><Tags><Tag>a</Tag><Tag>b{n}</Tag></Tags></Item>"
        for n in range(3)
    )
    records = read(f'<?xml version="1.0"?><Stock xmlns="urn:a" xmlns:g="urn:g"><Items>{items}</Items></Stock>')
    assert len(records) == 3
    assert records[1] | {"price": str(records[1]["price"])} == {
        "part_no": "A1",
        "title": "Cup & 1",
        "link": "https://a.example/1",
        "price": "1.50 EUR",
        "tags_tag": ["a", "b1"],
    }


def test_ids_that_differ_only_after_their_hash_are_different_keys():
    records = read(rss("<guid>https://a.example/log#v1</guid>", "<guid>https://a.example/log#v2</guid>"))
    assert len({record_key(record, ["id"]) for record in records}) == 2
