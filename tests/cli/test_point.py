import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from tests.fetch.server import Server

PAGE = '<a href="a"><img src="a.png"></a><a href="gone">\x1b[2JGone</a>'


@pytest.mark.parametrize(
    ("arguments", "status", "output"),
    [
        (["DESCENDANT(ALL,A)"], 0, '<a href="a">\n\ufffd[2JGone\n'),
        (["DESCENDANT(1,IMG).ATTR(SRC)", "--url", "https://uni.example/"], 0, "https://uni.example/a.png\n"),
        (["DESCENDANT(1,IMG)", "-f", "jsonl"], 0, '{"node": "<img src=\\"a.png\\">", "text": null}\n'),
        (["DESCENDANT(1,A).CHILD(2).ATTR(x)"], 1, "term 2 of the pointer's 3"),
        (["DESCENDANT(1,A).WEBPAGE(HREF)"], 1, "links of a saved page are not followed"),
        (["DESCENDANT(1,A).WEBPAGE(HREF)", "--url", "https://uni.example/"], 1, "links of a saved page are not"),
        (["DESCENDANT(1,A"], 2, "\n  DESCENDANT(1,A\n                ^"),
    ],
)
def test_a_saved_page(arguments, status, output):
    result = CliRunner().invoke(main, ["point", "-", *arguments], input=PAGE)
    assert result.exit_code == status
    assert output in result.output


def test_links_are_followed_from_a_url():
    with Server({"/": PAGE, "/a": "<h1>Alder</h1>"}) as server:
        result = CliRunner().invoke(main, ["point", server.url("/"), "DESCENDANT(ALL,A).WEBPAGE(HREF)"])
    assert (result.exit_code, result.stdout) == (3, "Alder\n")
    assert "/gone: " in result.stderr
