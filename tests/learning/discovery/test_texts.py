import pytest

from pagelog import Page
from pagelog.elog import ElogWrapper
from pagelog.errors import PageError, UsageError
from pagelog.learning.discovery import discover, is_mostly_text, text_wrapper
from tests.documents import CLAUSES, in_frame, pdf, sections, terms

PAGE = Page('<title>Site</title><h1>Fees</h1><div class="a"><p>One</p><div class="a">Two</div></div><p id="b">Three')
MANY = {f"{name} {n}": f"{text} See part {n}." for n in range(6) for name, text in CLAUSES.items()}


@pytest.mark.parametrize(
    ("selector", "text"),
    [
        (None, "Fees\nOne\nTwo\nThree"),
        (".a", "One\nTwo"),
        ('[id="b"], h1', "Fees\nThree"),
        ("//p", "One\nThree"),
        ("(//p)[2]/@id", "b"),
        ("count(//p)", "2"),
    ],
)
def test_the_text_of_all_matches_is_one_value(selector, text):
    assert ElogWrapper(text_wrapper(selector).source).extract(PAGE) == [{"title": "Fees", "text": text}]


@pytest.mark.parametrize(("selector", "words"), [("p[", "invalid CSS"), ("//p[", "invalid XPath"), (" ", "is empty")])
def test_a_bad_selector(selector, words):
    with pytest.raises(UsageError, match=words):
        text_wrapper(selector)


def test_only_the_main_text_is_read_from_a_pdf():
    page = Page(pdf(["Be kind."]))
    assert text_wrapper().extract(page) == [{"title": "Be kind.", "text": "Be kind."}]
    for read in (text_wrapper("p").extract, discover):
        with pytest.raises(PageError, match="is a PDF, not a web page"):
            read(page)


def each(template, count=8):
    return "".join(template.format(n=n, word=("Ash", "Elm", "Fir", "Oak")[n % 4]) for n in range(count))


TEXTS = [
    terms(),
    terms(MANY),
    in_frame("<h1>Rules</h1><ol>" + "".join(f"<li>{text}" for text in MANY.values()) + "</ol>"),
    in_frame("".join(f'<section><h2>{n} <a href="#{n}">¶</a></h2><p>{t}</section>' for n, t in MANY.items())),
    in_frame("<h1>Status</h1><p>All is well.</p>", menu=[f"Topic{n}" for n in range(14)]),
    in_frame(sections(MANY) + "<table><tr><th>Cookie<th>Days" + each("<tr><td>{word}_{n}<td>{n}0") + "</table>"),
    pdf(["Be kind."]),
    "User-agent: *\nDisallow: /private",
]
OTHERS = [
    in_frame(each('<article><h2><a href="/p/{n}">On {word} {n}</a></h2><p>We wrote of it at length.</p></article>')),
    in_frame("<table><tr><th>Tree<th>Height<th>Age" + each("<tr><td>{word} {n}<td>1{n}<td>{n}5", 12) + "</table>"),
    in_frame(each('<div class="card"><a href="/p/{n}">{word} stool {n}</a> <b>£2{n}.00</b></div>') + sections()),
    in_frame('<h1>Oak stool</h1><p class="price">£24.00</p><button>Add to basket</button><p>It has three legs.</p>'),
    '{"items": [' + each('{{"id": {n}, "name": "{word} {n}"}},')[:-1] + "]}",
]


@pytest.mark.parametrize("source", TEXTS + OTHERS, ids=range(len(TEXTS + OTHERS)))
def test_whether_a_page_is_mostly_text(source):
    assert is_mostly_text(Page(source, "http://kiln.example/")) == (source in TEXTS)
