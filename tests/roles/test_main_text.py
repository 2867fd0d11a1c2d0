import pytest

from pagelog import Page
from pagelog.errors import PageError
from pagelog.page import pdf as pdf_reader
from pagelog.roles.main_text import heading, main_text
from tests.documents import CLAUSES, pdf, sections

LINKS = "<ul>" + "".join(f'<li><a href="/{n}">JUNK {n}</a>' for n in range(4)) + "</ul>"
PROSE = "<p>JUNK is what this whole sentence is, though it is long enough to be a clause.</p>"
TEXT = "<h1>Terms</h1>" + sections()
LAYOUTS = [
    "<nav>{links}</nav><main>{text}</main><footer>{prose}</footer>",
    '<div id="header">{links}</div><div>{text}</div><div id="sidebar">{prose}</div><div id="footer">JUNK</div>',
    '<div class="cookie-bar">{prose}<button>JUNK</button></div>{text}<footer>JUNK</footer>',
    "<table><tr><td>{links}<td>{text}</table>",
    '<form id="aspnetForm"><div class="topMenu">{links}</div><div>{text}</div></form>',
    '<div class="has-sidebar"><div class="content-sidebar-wrap"><div>{text}</div><aside>{prose}</aside></div></div>',
    '<main><article>{text}</article><div class="related-posts">{prose}</div><div>{links}</div></main>',
    '<main>{text}<div class="share-buttons">{links}</div><div role="dialog">{prose}</div></main><p>JUNK',
    '<div class="cookie-notice">{prose}</div><div>{text}</div>',
    '<div hidden id="S:0"><main>{text}</main></div><p>JUNK',
    "<header><h1><a href='/'>JUNK</a></h1>{links}</header><div>{text}</div>",
]
PARTS = [
    "<p>KEPT.</p>",
    '<section id="cookies"><h2>Cookies</h2><p>KEPT</p><button>Manage</button></section><section><h2>X</h2></section>',
    '<div id="advertising"><h2>Advertising</h2><p>KEPT</p></div>',
    '<div class="share-capital"><p>KEPT</p></div>',
    '<aside class="note">KEPT</aside>',
    "<section><header>KEPT</header><p>Text</p></section>",
    "<section><p>Text</p><footer>KEPT</footer></section>",
    '<ul><li><a href="/a">Annex A</a><li><a href="/b">Annex B</a><li><a href="/c">KEPT</a></ul>',
    '<h3><button aria-controls="a">Why?</button></h3><div id="a" hidden>KEPT</div>',
    "<details><summary>Why?</summary>KEPT</details>",
    "<table><tr><th>Plan<td>KEPT</table>",
    '<div class="cookie-policy"><p>KEPT, and <a href="#">back to the top</a>.</p></div>',
    "<div><p>KEPT " + "and a great deal more, " * 400 + "</p></div>",
]


def page_of(layout, text):
    return Page("<!doctype html><title>Site</title>" + layout.format(text=text, links=LINKS, prose=PROSE))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_text_is_the_same_in_any_layout(layout):
    lines = [line for n, (name, text) in enumerate(CLAUSES.items(), 1) for line in (f"{n}. {name}", text)]
    page = page_of(layout, TEXT)
    assert (heading(page), main_text(page).split("\n")) == ("Terms", ["Terms", *lines])


@pytest.mark.parametrize("part", PARTS, ids=range(len(PARTS)))
def test_a_text_that_grows_keeps_its_old_and_its_new_clauses(part):
    for layout in LAYOUTS:
        before, after = (main_text(page_of(layout, text)) for text in (TEXT, TEXT + part))
        assert after.startswith(before) and "KEPT" in after and "JUNK" not in after, layout


@pytest.mark.parametrize("name", ["content sidebar-right", "cookie-policy"])
def test_a_column_is_kept_whatever_its_name(name):
    page = Page(f'<div><h1>Terms</h1></div><div class="{name}">{sections()}<button>Settings</button></div>')
    assert main_text(page) == main_text(Page(TEXT))


def test_an_article_beside_a_stub_of_a_main_part_is_kept():
    page = Page(f"<nav>Menu</nav><main><h1>Terms</h1></main><div>{sections() * 3}</div>")
    assert main_text(page) == main_text(Page(TEXT + sections() * 2))


def test_a_heading_above_the_main_part_brings_its_date():
    page = Page("<nav>Menu</nav><div><h1>Terms</h1><p>Version 4</p></div><main><p>Be kind.</p></main>")
    assert main_text(page) == "Terms\nVersion 4\nBe kind."


@pytest.mark.parametrize(
    ("source", "media_type", "text"),
    [
        ("Use <b> for bold\r\n\r\n  a  &amp; b", "text/plain", "Use <b> for bold\na &amp; b"),
        ("one\ntwo <ann@example.org>", "", "one\ntwo <ann@example.org>"),
        ("[1] A note", "text/plain", "[1] A note"),
        ('{"b": [1.50, {"c": null}], "a": "<i>"}', "application/json", "a: <i>\nb: 1.50\nb.c: null"),
    ],
)
def test_a_page_without_markup(source, media_type, text):
    assert main_text(Page(source.encode(), media_type=media_type)) == text


def test_a_pdf_gives_the_same_words_however_it_is_set():
    one, other = (Page(pdf(CLAUSES.values(), width, lines, Title="Terms")) for width, lines in ((60, 4), (45, 3)))
    assert main_text(one).split() == main_text(other).split() == " ".join(["Kiln Hosting", *CLAUSES.values()]).split()
    assert CLAUSES["Fees"] in main_text(one).split("\n") and heading(one) == "Terms"


def test_a_pdf_that_opens_without_a_password_is_read():
    assert main_text(Page(pdf(["Be kind."], password=""))) == "Be kind."


@pytest.mark.parametrize(
    ("data", "limits", "reason"),
    [
        (pdf(["Secret"], password="x"), {}, "is encrypted"),
        (pdf([]), {}, "has no text. It may be scanned"),
        (pdf(["Text"])[:300], {}, "is damaged or cut short"),
        (pdf(["Text"], padding=5 * 2**20), {}, "too large. The limit is 4 MiB"),
        (pdf(["Text"] * 3, per_page=1), {"MAX_PAGES": 2}, "has 3 pages. The limit is 2"),
        (pdf(["Text"] * 3, per_page=1, padding=2**19), {"MAX_CONTENT": 2**20}, "limit of 1 MiB, decompressed"),
        (pdf(["Text"]), {"MAX_SECONDS": -1}, "takes longer to read than the limit"),
    ],
    ids=range(7),
)
def test_a_pdf_that_cannot_be_read_says_why(monkeypatch, data, limits, reason):
    for name, value in limits.items():
        monkeypatch.setattr(pdf_reader, name, value)
    with pytest.raises(PageError, match=f"^http://a.example/t.pdf is a PDF that .*{reason}"):
        main_text(Page(data, "http://a.example/t.pdf"))
