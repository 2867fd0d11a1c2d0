import pytest
from click.testing import CliRunner

import pagelog
from pagelog.cli.main import main
from tests.elog.running import START


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "subelem(S, .*.ul.li, X) [1, 3], [-1, -1]",
            "Each <li> directly in a <ul> in the page; of these, only the first to number 3 and the last.",
        ),
        ('subatt(S, css("h3 a"), href, X)', "The href of each element `h3 a` in the page."),
        (
            'subelem(S, label("No"), P), subtext(P, "(\\d+)", 1, X)',
            'Group 1 of each match of "(\\d+)" in the text of each value after the label "No" in the page.',
        ),
        ("subelem(S, nearest(.h2), X)", "The nearest earlier <h2>, seen from the page."),
        (
            "subsq(S, .*.dl, .dt, _, X)",
            "Each run from a child <dt> up to the next one, among the children of each <dl> in the page.",
        ),
        (
            "subline(S, _, X), not isCity(X), X != 0",
            "Each line of the page, where it is not so that it is a city; and it is not 0.",
        ),
        (
            "subelem(S, .*.b, X), before(S, X, .i, 0, 30, Y, _), isEmail(Y)",
            "Each <b> in the page, where a <i> comes before it in the page, "
            "at a distance of 0 to 30 (call that Y); and Y is an email address.",
        ),
        (
            "subelem(S, .*.p, X), forall(contains(X, .b, Y), Y < 5)",
            "Each <p> in the page, where whenever it holds a <b> (call that Y), Y is less than 5.",
        ),
        ('between(S, "a(", _, X)', 'Each piece of the source of the page from "a(" to the next one, or its end.'),
    ],
)
def test_a_rule_in_words(body, words):
    assert pagelog.compile(f"{START}v(S, X) <- page(_, S), {body}").explain().splitlines()[-1].strip() == words


def test_the_explain_and_xml_commands(tmp_path):
    (tmp_path / "w.elog").write_text(START + "v(S, X) <- page(_, S), subelem(S, .*.p, X)\n@field v: money optional")
    (tmp_path / "p.html").write_text("<a href=b>é", "utf-8")
    explained = CliRunner().invoke(main, ["explain", str(tmp_path / "w.elog")])
    assert (
        explained.stdout
        == "page (pages)\n  The page at the source.\n\nv (money; at most one)\n  Each <p> in the page.\n"
    )
    xml = CliRunner().invoke(main, ["xml", str(tmp_path / "p.html"), "--url", "http://h.example/", "--textflow"])
    assert '<A HREF="http://h.example/b"><TEXTFLOW>é</TEXTFLOW></A>' in xml.stdout
