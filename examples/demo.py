"""A tour of Pagelog on its practice shop, which is served on loopback. It keeps nothing."""

import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from pagelog.practice import Shop, wrapper_text


def say(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n{text}", flush=True)


def pagelog(*words: str) -> None:
    print(f"\n$ pagelog {shlex.join(words)}", flush=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PAGELOG_")}
    command = [sys.executable, "-m", "pagelog", *words]
    subprocess.run(command, env=environment | {"PAGELOG_HOME": "home"}, stderr=subprocess.STDOUT, check=True)


def tour(shop: Shop) -> None:
    say("1. To watch a product, give its URL and a rule. The first run notes what is there now.")
    pagelog("watch", "add", "chair", f"{shop.url}item/LW-104", "--when", "price drops or back in stock")
    pagelog("watch", "run", "chair")

    say("2. A sale starts. The page shows it in other markup, with the old price struck out.")
    shop.start_sale("LW-104", "99.00")
    pagelog("watch", "run", "chair")
    shop.end_sale("LW-104")

    say("3. On a list, Pagelog finds the records by itself, and writes a wrapper for them.")
    pagelog("discover", shop.url, "--save", "shop.elog", "-f", "table")
    print(f"\n$ cat shop.elog\n{Path('shop.elog').read_text('utf-8')}", end="")

    say("4. With no edit, that wrapper gives typed records from every page. A missing price is null.")
    pagelog("extract", "shop.elog", shop.url, "-f", "table")

    say("5. A few more rules add the fields of each item's own page.")
    Path("details.elog").write_text(wrapper_text(), "utf-8")
    pagelog("extract", "details.elog", f"{shop.url}?q=lamp", "-f", "table")

    say("6. A watch on the list keeps every record's history.")
    pagelog("watch", "add", "shop", shop.url, "--wrapper", "shop.elog", "--when", "new or gone or price drops 10%")
    pagelog("watch", "run", "shop")

    say("7. A price falls.")
    shop.set_price("LW-101", "39.00")
    pagelog("watch", "run", "shop")

    say("8. The shop is redesigned, with other tags and classes. The watch repairs its wrapper.")
    shop.redesigned = True
    pagelog("watch", "run", "shop")

    say("9. The next fall is still caught.")
    shop.set_price("LW-130", "45.00")
    pagelog("watch", "run", "shop")

    say("For the web app on the same shop, run: .venv/bin/pagelog serve --demo")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), Shop() as practice_shop:
        tour(practice_shop)
