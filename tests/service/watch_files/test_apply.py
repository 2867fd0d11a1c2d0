import json
from textwrap import indent

import pytest
import yaml

from pagelog.practice import Shop
from pagelog.service.alerts.targets import TargetSpec
from pagelog.service.models import Source, Target, Watch
from pagelog.service.watch_files.export import entry_of
from pagelog.service.watch_files.redaction import Redactor
from pagelog.service.watches import editing
from tests.fetch.server import Reply
from tests.service.commands.test_commands import pagelog
from tests.service.sites import WRAPPER, watching

WRAPPED = "  wrapper: |\n" + indent(WRAPPER.lstrip(), "    ")


def export():
    return pagelog("watch", "export").stdout


def everything():
    return [list(model.objects.order_by("pk").values()) for model in (Watch, Source, Target)]


@pytest.fixture
def secretive(owner, site, tmp_path):
    """A watch in which every secret begins with s3."""
    site.instead["/?q=a&api_key=s3key"] = lambda seen: site.html("/")
    return editing.add(
        owner,
        "shop",
        site.url("/?q={q}&api_key=s3key").replace("//", "//s3ann:s3pw@"),
        wrapper=WRAPPER,
        key=["title"],
        schedule="30 7 * * *",
        zone="Europe/Berlin",
        rules=['title contains "Lämpchen: #1"', "new"],
        params={"q": "a", "token": "s3param"},
        options={
            "headers": [["X-Shop", "s3header"], ["Accept-Language", "no"]],
            "cookies": [["id", "s3cookie"]],
            "auth": ["s3user", "s3:auth"],
            "tries": 1,
            "delay": 0.0,
        },
        secrets={"SHOP_PASSWORD": "s3login"},
        targets=[
            "mailto:ann@example.org",
            *(TargetSpec(site.url(f"/s3hook{number}"), f"s3sign{number}") for number in (1, 2, 3)),
            f"json://127.0.0.1:{site.server_port}/s3topic",
        ],
        allow=["127.0.0.1:9"],
        keep_days=30,
        database_url=f"sqlite:///{tmp_path}/shop.db",
        trusted=True,
    )


def test_an_export_has_no_secret_and_applying_it_changes_and_fetches_nothing(secretive, site, given):
    before, seen = everything(), len(site.seen)
    assert "s3" not in export() and "Lämpchen" in export() and "wrapper: |" in export()
    assert given("apply", export()) == "Unchanged shop.\n"
    assert everything() == before and len(site.seen) == seen


def test_an_export_and_its_variables_make_the_same_watch_elsewhere(secretive, given, monkeypatch):
    exported, redactor = export(), Redactor("shop")
    entry_of(secretive, redactor)
    editing.remove(secretive)
    assert "is not set" in given("apply", exported, status=1) and not Watch.objects.exists()
    for name, value in redactor.values.items():
        monkeypatch.setenv(name, value)
    assert given("apply", exported) == "Added shop.\n"
    again = Redactor("shop")
    entry_of(Watch.objects.get(), again)
    assert export() == exported and again.values == redactor.values
    assert given("apply", exported) == "Unchanged shop.\n"


def test_a_set_variable_replaces_its_secret_alone(secretive, given, monkeypatch):
    monkeypatch.setenv("WATCH_SHOP_X_SHOP", "new")
    monkeypatch.setenv("WATCH_SHOP_COOKIE_ID", "")
    monkeypatch.setenv("WATCH_SHOP_SHOP_PASSWORD", "newer")
    assert given("apply", export()) == "Changed shop: secrets, headers\n"
    source = Source.objects.get()
    assert dict(source.options["headers"])["X-Shop"] == "new" and source.secrets == {"SHOP_PASSWORD": "newer"}
    assert source.options["cookies"] == [["id", "s3cookie"]] and source.options["auth"] == ["s3user", "s3:auth"]


def test_deleting_one_of_several_hidden_targets_deletes_that_one(secretive, given):
    document = yaml.safe_load(export())
    del document["watches"][0]["notify"][1]
    for said in ("Changed shop: notify\n", "Unchanged shop.\n"):
        assert given("apply", yaml.dump(document)) == said
        hooks = Target.objects.filter(kind="webhook").order_by("pk")
        assert [(hook.url[-7:], hook.secret) for hook in hooks] == [("s3hook2", "s3sign2"), ("s3hook3", "s3sign3")]


def test_an_edited_url_keeps_its_hidden_key(secretive, site, given):
    edited = export().replace("?q={q}", "?sort=up&q={q}")
    assert given("apply", edited) == "Changed shop: url\n"
    assert site.paths[-1] == "/?sort=up&q=a&api_key=s3key" and Source.objects.get().secrets
    assert given("apply", edited) == "Unchanged shop.\n"


def test_json_has_no_secret_even_where_an_error_quotes_the_url(secretive, site):
    pagelog("watch", "run")
    site.instead = {"*": Reply(status=500)}
    pagelog("watch", "run", status=1)
    listed, shown = pagelog("watch", "list", "--json").stdout, pagelog("watch", "show", "shop", "--json").stdout
    assert "s3" not in listed + shown
    [summary], details = json.loads(listed), json.loads(shown)
    assert (summary["status"], summary["records"]) == ("failing", 12) and "500" in summary["reason"]
    assert summary.items() <= details.items() and details["settings"]["cron"] == "30 7 * * *"
    assert [run["outcome"] for run in details["runs"]] == ["baseline", "failed"]


def test_with_no_watches(given):
    assert json.loads(pagelog("watch", "list", "--json").stdout) == []
    assert given("apply", export()) == given("apply", "") == "The file has no watches.\n"


def test_a_file_sets_and_unsets_and_never_removes(owner, site, given):
    watching(owner, site, "other")
    plain = f"- name: shop\n  url: {site.url()}\n"
    full = (
        plain + "  every: 30m\n  paused: yes\n  when: price < 20\n  notify: ann@example.org\n  keep: 4w\n  tries: 1\n"
    )
    assert given("apply", plain) == "Added shop.\n"
    before, seen = everything(), len(site.seen)
    assert given("apply", full, "--dry-run") == "Would change shop: schedule, when, paused, keep, notify, tries\n"
    assert everything() == before
    given("apply", full)
    watch = Watch.objects.get(name="shop")
    assert (watch.schedule, watch.paused, watch.rules, watch.source.keep_days) == ("30m", True, ["price < 20"], 28)
    assert given("apply", full) == "Unchanged shop.\n"
    given("apply", plain)
    watch = Watch.objects.get(name="shop")
    assert (watch.schedule, watch.paused, watch.rules, watch.targets.count()) == ("12h", False, [], 0)
    assert len(site.seen) == seen and Watch.objects.count() == 2


def test_a_name_is_the_same_however_its_accents_are_encoded(site, given):
    given("apply", f"name: café\nurl: {site.url()}")
    assert given("apply", f"name: cafe\u0301\nurl: {site.url()}") == "Unchanged café.\n"


def test_a_dry_run_fetches_and_adds_nothing(site, given):
    assert given("apply", f"name: shop\nurl: {site.url()}", "--dry-run") == "Would add shop.\n"
    assert not site.seen and not Watch.objects.exists()


def test_a_repair_stays_until_the_files_wrapper_changes(given):
    with Shop() as shop:
        pagelog("watch", "add", "shop", shop.url)
        pagelog("watch", "run")
        exported = export()
        shop.redesigned = True
        assert "repaired" in pagelog("watch", "run").stdout
        repaired = Source.objects.get().wrapper_text
        assert "Unchanged shop.\n  It keeps the repair" in given("apply", exported)
        assert "Changed shop: schedule\n" in given("apply", exported.replace("every: 12h", "every: 1h"))
        assert Source.objects.get().wrapper_text == repaired

        document = yaml.safe_load(export())
        document["watches"][0]["wrapper"] += "@ignore title\n"
        assert given("apply", yaml.dump(document)) == "Changed shop: wrapper\n"
        assert Source.objects.get().wrapper_text == repaired + "@ignore title\n"
        assert "Would change shop: schedule, wrapper" in given("apply", exported, "--dry-run")


def test_a_logins_secret_comes_from_its_own_variable_if_the_file_names_none(site, given, monkeypatch):
    login = '    @login "/login" [(password, secret("WATCH_PW"))] css("a.out")\n'
    text = f"- name: shop\n  url: {site.url()}\n{WRAPPED}{login}"
    assert "WATCH_PW is not set" in given("apply", text, "--dry-run", status=1)
    monkeypatch.setenv("WATCH_PW", "pw")
    assert given("apply", text, "--dry-run") == "Would add shop.\n"


def test_a_failing_site_stops_no_other(site, given):
    watches = "".join(f"- name: {name}\n  url: {site.url(path)}\n" for name, path in (("a", "/no?key=s3"), ("b", "/")))
    said = given("apply", watches, status=3)
    assert "Failed a: " in said and "404" in said and "s3" not in said
    assert [watch.name for watch in Watch.objects.all()] == ["b"]


@pytest.mark.parametrize(
    ("lines", "line", "said"),
    [
        ("  evry: 1h", 5, "Did you mean `every`?"),
        ("  every: 1:30", 5, "'1:30' is not a schedule"),
        ("  every: 30", 5, "not a schedule"),
        ("  cron: */5 * * * *", 5, "quote a value"),
        ("  every: 1h\n  cron: 0 7 * * *", 6, "not both"),
        ("  zone: Berlin", 5, "not a time zone"),
        ("  paused: maybe", 5, "true or false"),
        ("  keep: 3h", 5, "whole days"),
        ("  name: c", 5, "given twice"),
        ("\tevery: 1h", 5, "Indent with spaces"),
        ("  text: #terms", 5, "Quote one that begins with #"),
        ("  text: main #terms", 5, "cut off at its #"),
        ("  text: 'p['", 5, "cannot be used"),
        ("  notify:\n  - ann@example.org\n  - s3cret", 7, "A target is"),
        ("  headers:\n    Bad name: s3cret", 5, "cannot be the name"),
        ("  headers: [s3cret]", 5, "name: value"),
        ('  auth: "s3cret\n  every: 1h', 5, "not YAML"),
        ("  tries: 0", 5, "at least 1"),
        ("  db: oracle://ann:s3cret@db", 5, "must look like"),
        ("  wrapper: nonsense(", 5, "column"),
        ("  when:\n  - new\n  - prize < 3\n" + WRAPPED, 7, "did you mean price?"),
        ("  key: colour\n" + WRAPPED, 5, "no field 'colour'"),
        ("- name: A\n  url: http://a.example", 5, "in line 1 already"),
        ("- name: c", 5, "needs the URL"),
        ("- name: c\n  url: shop.example", 6, "whole URL"),
        ("- name: c\n  url: shop.example/?key=s3cret", 6, "whole URL"),
        ("- url: http://a.example", 5, "no `name`"),
        ("- &loop\n  <<: *loop", 6, "into itself"),
        ("  user_agent: caf\udce9", 5, "not UTF-8"),
    ],
)
def test_a_bad_file_names_the_line_and_changes_nothing(site, given, lines, line, said):
    text = f"- name: a\n  url: {site.url()}\n- name: b\n  url: {site.url()}\n{lines}\n"
    error = given("apply", text.encode(errors="surrogateescape"), status=2)
    assert f"watches.yaml, line {line}: " in error and said in error and "s3cret" not in error
    assert not site.seen and not Watch.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hand_typed_file_from_windows(site, given, encoding):
    text = f"""\
defaults: &usual
  url: {site.url()}   # the shop
  every: 30m
  when:
{WRAPPED}
watches:
  - name: no
    <<: *usual
    params: {{country: NO, zip: 01234, at: 1:30, size: 1.10}}
  - <<: *usual
    name: 1:30
    every: Daily
"""
    assert given("apply", text.replace("\n", "\r\n").encode(encoding)) == "Added no.\nAdded 1:30.\n"
    first, second = Watch.objects.order_by("pk")
    assert first.source.params == {"country": "NO", "zip": "01234", "at": "1:30", "size": "1.10"}
    assert (first.schedule, second.schedule) == ("30m", "Daily")
    assert given("apply", text) == "Unchanged no.\nUnchanged 1:30.\n"
    assert given("apply", export()) == "Unchanged 1:30.\nUnchanged no.\n"
