import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from pagelog.practice import Shop, wrapper_text
from pagelog.service.models import Watch
from tests.fetch.server import Reply
from tests.service.passes import once
from tests.service.sites import WRAPPER


def pagelog(*words, status=0):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture
def added(db, site, tmp_path):
    (tmp_path / "shop.elog").write_text(WRAPPER)
    return lambda *words: pagelog("watch", "add", "shop", site.url(), "--wrapper", tmp_path / "shop.elog", *words)


@pytest.mark.parametrize("given", [True, False], ids=["written", "discovered"])
def test_a_price_falls_the_shop_is_redesigned_and_the_next_fall_is_still_caught(db, hook, smtp, tmp_path, given):
    (tmp_path / "shop.elog").write_text(wrapper_text())
    with Shop() as shop:
        flags = ["--notify", hook.target, "--notify", "mailto:ann@example.org", "--when", "new or gone or changed"]
        added = pagelog("watch", "add", "shop", shop.url, *flags, *["--wrapper", tmp_path / "shop.elog"] * given)
        assert "Brass desk lamp" in added.stdout and "Key: " in added.stdout and "No worker is running" in added.stderr
        assert "baseline, 30 records" in pagelog("watch", "run").stdout

        shop.set_price("LW-101", "39.00")
        assert "Changed: Brass desk lamp\n  price: 48.00 GBP → 39.00 GBP" in pagelog("watch", "run", "shop").stdout

        shop.redesigned = True
        assert "The wrapper was repaired" in pagelog("watch", "run", "shop").stdout

        shop.set_price("LW-130", "45.00")
        assert "price: 52.00 GBP → 45.00 GBP" in pagelog("watch", "run", "shop").stdout
    assert [alert["kind"] for alert in hook.alerts] == ["changed", "repaired", "changed"]
    assert [message["Subject"].strip() for message in smtp.messages] == [
        "[shop] Brass desk lamp, price: 48.00 GBP → 39.00 GBP",
        "[shop] repaired",
        "[shop] Marble fruit bowl, price: 52.00 GBP → 45.00 GBP",
    ]


def test_the_first_run_prints_what_already_meets_a_comparison(added, hook):
    added("--when", "price < 22", "--notify", hook.target)
    printed = pagelog("watch", "run").stdout
    assert "already meet" in printed and "21.00 GBP" in printed and "24.00 GBP" not in printed
    assert hook.seen == [] and "already meet" not in pagelog("watch", "run").stdout


def test_looking_at_a_watch(added, site, hook):
    added(
        "--notify", hook.target, "--cron", "30 7 * * *", "--zone", "Europe/Berlin", "--keep", "4w", "-H", "X-Key: t0ken"
    )
    pagelog("watch", "run")
    site.items["s0"] |= {"price": 5, "title": "Red \x1b[31mlamp"}
    hook.refusals = [500]
    ran = pagelog("watch", "run")
    assert "1 alert not delivered" in ran.stderr and site.seen[-1].headers["X-Key"] == "t0ken"

    shown, listed = pagelog("watch", "show", "SHOP").output, pagelog("watch", "list").output
    assert all(text in shown for text in ("'30 7 * * *' in Europe/Berlin", "28 days", "1 changed", "not delivered"))
    assert listed.splitlines()[1].split()[:3] == ["shop", "ok", "12"]
    assert "t0ken" not in shown + listed + ran.output and "\x1b" not in shown + ran.output
    assert pagelog("watch", "show", "shop", "--wrapper").stdout == WRAPPER
    assert "price: 21.00 GBP → 5.00 GBP" in pagelog("watch", "history", "shop", "s0").stdout
    versions = pagelog("watch", "history", "shop", "s0", "--json").stdout.splitlines()
    assert [json.loads(line)["record"]["price"]["amount"] for line in versions] == [21, 5]
    assert (
        pagelog("watch", "records", "shop", "--sort", "-price", "-f", "csv").stdout.splitlines()[1].startswith("s11,")
    )
    assert [json.loads(line)["key"] for line in pagelog("search", "red", "--max", "10").stdout.splitlines()] == ["s0"]
    assert "delivered" in pagelog("watch", "retry", "shop").stdout and len(hook.alerts) == 1


def test_a_stored_problem_is_printed_with_its_hint(added, site):
    site.per_page = 4
    added("--max-pages", "2")
    line = "The crawl stopped at its limit of 2 pages. Raise that with --max-pages.\n"
    assert line in pagelog("watch", "run").stderr and line in pagelog("watch", "show", "shop").stdout


def test_a_failure_is_printed_with_its_hint_and_sent_without_it(added, site, hook):
    added("--notify", hook.target)
    site.instead["*"] = Reply(status=401)
    line = "HTTP 401 Unauthorized. Give credentials with --auth, --header or --cookie.\n"
    for _ in range(3):
        assert line in pagelog("watch", "run", status=1).stderr
    assert pagelog("watch", "show", "shop").stdout.count(line) == 5  # the status, three runs and the alert
    assert hook.alerts[0]["message"].endswith("HTTP 401 Unauthorized.")


def test_changing_a_watch(added, site, hook):
    added("--max-pages", "7", "--when", "gone")
    pagelog("watch", "test", "shop", status=2)
    pagelog(
        "watch",
        "edit",
        "shop",
        "--name",
        "lamps",
        "--every",
        "1h",
        "--when",
        "",
        "--tries",
        "1",
        "--notify",
        hook.target,
    )
    watch = Watch.objects.get()
    assert (watch.name, watch.schedule, watch.rules) == ("lamps", "1h", [])
    assert watch.source.options == {"max_pages": 7, "tries": 1}
    pagelog("watch", "test", "lamps")
    assert [alert["kind"] for alert in hook.alerts] == ["test"]

    pagelog("watch", "pause", "lamps")
    pagelog("worker", "--once")
    assert "paused" in pagelog("watch", "list").stdout and not watch.source.runs.exists()
    pagelog("watch", "resume", "lamps")
    assert "lamps: baseline" in pagelog("worker", "--once").stderr
    pagelog("watch", "remove", "lamps")
    assert "no watches" in pagelog("watch", "list").stderr


def test_answering_a_proposal(added, site):
    added()
    pagelog("watch", "run")
    site.style, site.items = "v2-", dict(list(site.items.items())[:6])
    assert "watch accept" in pagelog("watch", "run", status=1).stderr
    assert "With the repair:" in pagelog("watch", "show", "shop").stdout
    pagelog("watch", "accept", "shop")
    assert "Recovered" in pagelog("watch", "run").stdout
    assert "has wrapper 1 again" in pagelog("watch", "restore", "shop").stdout


@pytest.mark.parametrize(("path", "status"), [("/", 1), ("/page/2", 3)])
def test_the_exit_status_tells_a_failed_run_from_a_partial_one(added, site, path, status):
    site.per_page = 6
    added("--tries", "1")
    site.instead[path] = Reply(status=500)
    assert "500" in pagelog("watch", "run", status=status).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("show shp", "Did you mean 'shop'?"),
        ("history shop zzz", "no record with the key"),
        ("edit shop", "Say what to change"),
        ("edit shop --every 1h --cron x", "not both"),
        ("edit shop --keep 3h", "whole days"),
        ("edit shop --cache x", "never see a change"),
        ("refuse shop", "No repair is proposed"),
        ("restore shop", "no other wrapper"),
    ],
)
def test_wrong_calls(added, words, message):
    added()
    assert message in pagelog("watch", *words.split(), status=2).stderr


@once
def test_a_new_home_needs_no_set_up_and_is_private(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PAGELOG_HOME", str(tmp_path / "home"))
    subprocess.run(
        [sys.executable, "-m", "pagelog", "watch", "add", "shop", site.url()], check=True, capture_output=True
    )
    modes = [path.stat().st_mode & 0o777 for path in (tmp_path / "home", tmp_path / "home/pagelog.sqlite3")]
    assert modes == [0o700, 0o600]
