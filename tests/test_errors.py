"""Errors and problems keep their advice for the command line apart from their message."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import pagelog
from pagelog.crawling import CrawlError
from pagelog.errors import Hint, PagelogError, UsageError, WrapperError
from pagelog.fetch.errors import FetchError, LoginError
from pagelog.records.wrapper import Problem

SOURCE = Path(pagelog.__file__).parent
RAISE = Hint("Raise that with --max-bytes.")
COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]|\s-[a-z]\b|\bpagelog [a-z]|\bpip install")
NOT_MESSAGES = {
    "export/text_table.py": "Cut to fit",  # the footer of a table in a terminal
    "fetch/browser/launcher.py": "--",  # Chromium's arguments
    "roles/display.py": "(?:",  # a regex for class names
    "service/web/accounts/signup.py": "It is part of the link",  # tells the operator where the setup code is
}
OWN_WORDING = ("cli/", "practice/__main__.py", "service/watch_files/")  # only the command line uses these


@pytest.mark.parametrize(
    ("error", "message", "text"),
    [
        (PagelogError("Too large."), "Too large.", "Too large."),
        (PagelogError("Too large.", hint=RAISE), "Too large.", "Too large. Raise that with --max-bytes."),
        (UsageError("jobs is 0.", hint=Hint("--jobs", replaces="jobs")), "jobs is 0.", "--jobs is 0."),
        (WrapperError("no rules", name="a.elog"), "a.elog: no rules", "a.elog: no rules"),
        (LoginError("Too large.", True, RAISE), "Too large.", "Too large. Raise that with --max-bytes."),
        (FetchError("Too large.", "/a", hint=RAISE), "/a: Too large.", "/a: Too large. Raise that with --max-bytes."),
    ],
)
def test_an_error_keeps_its_message_and_hint_between_processes(error, message, text):
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.message, str(copy), copy.hint) == (message, text, error.hint)


def test_a_problem_keeps_its_message_and_hint_between_processes():
    error = pickle.loads(pickle.dumps(CrawlError([Problem("page", "Too large.", "/a", hint=RAISE)])))
    assert error.message.endswith("/a: Too large.")
    assert str(error).endswith("/a: Too large. Raise that with --max-bytes.")


def advice_outside_hints(node):
    """The string literals that name a flag or a command, but for docstrings and the text of a Hint."""
    match node:
        case ast.Call(func=ast.Name(id="Hint")) | ast.Expr(value=ast.Constant()):
            return []
        case ast.Constant(value=str(text)):
            return [text] if COMMAND_LINE.search(text) else []
    return [text for child in ast.iter_child_nodes(node) for text in advice_outside_hints(child)]


@pytest.mark.parametrize(
    ("code", "is_found"),
    [
        ('raise UsageError(f"{limit} pages. Raise that with --max-pages.")', True),
        ('raise UsageError("Add -o FILE.")', True),
        ('Problem("empty", "Try `pagelog learn`.")', True),
        ('raise UsageError("Run: pip install x")', True),
        ('raise UsageError("Too many.", hint=Hint("Raise that with --max-pages."))', False),
    ],
)
def test_advice_in_a_message_is_noticed(code, is_found):
    assert bool(advice_outside_hints(ast.parse(code))) == is_found


def test_no_message_below_the_cli_names_a_flag_or_a_command():
    found = [
        (name, text)
        for path in SOURCE.rglob("*.py")
        if not (name := path.relative_to(SOURCE).as_posix()).startswith(OWN_WORDING)
        for text in advice_outside_hints(ast.parse(path.read_text("utf-8")))
        if not text.startswith(NOT_MESSAGES.get(name, ()))
    ]
    assert found == []
