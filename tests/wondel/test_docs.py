"""The examples in the docs give what the docs say."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from pagelog.page import Page
from pagelog.wondel.pointer_wrapper import PointerWrapper
from tests.wondel.university import university_site

DOCS = Path(__file__).parents[2] / "docs"
FILE = re.compile(r"^`([\w.]+)`:\n\n```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ pagelog ([^\n]*)\n(.*?)(?=^\$|^```)", re.MULTILINE | re.DOTALL)
XPOINTER = (DOCS / "xpointer.md").read_text("utf-8")


@pytest.mark.parametrize("page", ["wondel.md", "xpointer.md", "score.md", "map.md"])
def test_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with university_site() as server:
        text = (DOCS / page).read_text("utf-8").replace("http://127.0.0.1:8000/", server.url("/"))
        for name, content in FILE.findall(text):
            Path(name).write_text(content, "utf-8")
        assert COMMAND.search(text)
        for line, output in COMMAND.findall(text):
            assert CliRunner().invoke(main, shlex.split(line)).output == output


@pytest.mark.parametrize(
    ("pointer", "result"), re.findall(r"\| `([A-Z]+\(.[^`]*)` \| ([^|`]+) \|$", XPOINTER, re.MULTILINE)
)
def test_pointers(pointer, result):
    page = Page(dict(FILE.findall(XPOINTER))["staff.html"])
    assert " / ".join(record["text"] for record in PointerWrapper(pointer).extract(page)) == result
