import re
from pathlib import Path

import click
import pytest

from pagelog.cli.main import COMMANDS, main

DOCS = "\n".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").rglob("*.md"))


def usages(words, command):
    """How a command, its subcommands and their flags are written."""
    yield words
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            yield max(option.opts, key=len)
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from usages(f"{words.split()[-1]} {name}", subcommand)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_in_the_docs(name):
    written = usages(f"pagelog {name}", main.get_command(click.Context(main), name))
    assert [usage for usage in written if not re.search(rf"{usage}(?![\w-])", DOCS)] == []
