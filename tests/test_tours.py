"""The demo and the tutorial, as a new user runs them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from pagelog.practice import Shop

ROOT = Path(__file__).parents[1]


def run(*words, **options):
    done = subprocess.run(
        [sys.executable, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_the_demo_tells_its_story_with_no_false_alert():
    told = run(ROOT / "examples" / "demo.py")
    assert re.findall(r"^(?:New|Gone|Back|Changed): .*|price: .* → .*|was repaired", told, re.MULTILINE) == [
        "Changed: Oak dining chair",
        "price: 129.00 GBP → 99.00 GBP",
        "price: (none) → 129.00 GBP",  # old_price
        "Changed: Brass desk lamp",
        "price: 48.00 GBP → 39.00 GBP",
        "was repaired",
        "Changed: Marble fruit bowl",
        "price: 52.00 GBP → 45.00 GBP",
    ]


def test_the_tutorial(tmp_path):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.DOTALL)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PAGELOG_")}
    with Shop() as shop:
        for language, block in blocks:
            if language == "elog":
                with (tmp_path / "shop.elog").open("a") as wrapper:
                    wrapper.write(block)
            if sale := re.search(r"--sale (\S+) (\S+)", block):
                shop.start_sale(*sale.groups())
            for step in block.replace("http://127.0.0.1:8642/", shop.url).split("$ ")[1:]:
                command, *pieces = step.splitlines()
                printed = run("-m", *shlex.split(command), cwd=tmp_path, env=environment | {"PAGELOG_HOME": "home"})
                assert [piece for piece in pieces if piece not in printed] == [], printed
    assert len((tmp_path / "shop.csv").read_text("utf-8").splitlines()) == 31


def test_starting_loads_nothing_heavy():
    code = "import sys, pagelog, pagelog.cli.main as m; m.main(['--help'], standalone_mode=False); print(*sys.modules)"
    assert not {"aiohttp", "django", "lxml", "rich", "turbohtml"} & set(run("-c", code).split())
