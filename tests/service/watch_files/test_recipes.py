"""The recipes of docs/watch-files.md, against the practice shop."""

import re
import shlex
from pathlib import Path

from pagelog.practice import Shop
from tests.service.commands.test_commands import pagelog

DOC = (Path(__file__).parents[3] / "docs" / "watch-files.md").read_text("utf-8")


def test_the_recipes(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Shop() as shop:
        for language, block in re.findall(r"```(\w+)\n(.*?)```", DOC.replace("https://shop.example/", shop.url), re.S):
            if language == "yaml":
                Path(block.split()[1]).write_text(block)
                continue
            for step in block.split("$ pagelog ")[1:]:
                line, *pieces = step.splitlines()
                command, _, file = line.partition(" > ")
                printed = pagelog(*shlex.split(command)).stdout
                assert [piece for piece in pieces if piece not in printed] == [], printed
                if file:
                    Path(file).write_text(printed, "utf-8")
    assert len(Path("lamps.csv").read_text("utf-8").splitlines()) == 31
