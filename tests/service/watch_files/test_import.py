import io
import json
import zipfile

import pytest

from pagelog.service.models import Watch
from pagelog.service.watch_files.importing import changedetection_backup
from tests.fetch.server import Server
from tests.service.commands.test_commands import pagelog
from tests.service.sites import framed, told

TERMS = framed(
    '<h1>Terms</h1><div id="terms"><p>Goods may be returned within thirty days.</p>'
    '<p class="stamp">Seen 41 times</p></div>'
    '<p class="fees">Delivery is free.</p>'
)


def product(price, stock="InStock"):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "GBP", "availability": f"https://schema.org/{stock}"}
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": "Brass lamp", "offers": offer})
    button = "<button>Add to basket</button>" if stock == "InStock" else "<button disabled>Sold out</button>"
    return framed(
        f'<script type="application/ld+json">{data}</script><h1>Brass lamp</h1><p class="price">£{price}</p>{button}'
    )


@pytest.fixture
def pages():
    with Server({"/terms": TERMS, "/lamp": product("48.00")}) as server:
        yield server


def text_of(name):
    pagelog("watch", "run", name)
    return " ".join(json.loads(pagelog("watch", "records", name).stdout)["text"].split())


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("chain", "text"),
    [
        ("css:.fees,html2text:re,strip", "Delivery is free."),
        ("[{xpath: '//p[@class=\"fees\"]'}, html2text]", "Delivery is free."),
        ("[{xpath: 'descendant::p[@class=\"fees\"]'}]", "Delivery is free."),
        ("[{element-by-class: fees}, {html2text: {method: re}}]", "Delivery is free."),
        ("[{element-by-id: terms}]", "Goods may be returned within thirty days. Seen 41 times"),
        ("[{css: {selector: '#terms', exclude: .stamp}}]", "Goods may be returned within thirty days."),
        ("[{xpath: {path: //div, exclude: '//p[@class=\"stamp\"]'}}]", "Goods may be returned within thirty days."),
    ],
)
def test_urlwatch_filters_select_the_same_text(pages, given, chain, text):
    assert "Not carried" not in given("import", f"name: terms\nurl: {pages.url('/terms')}\nfilter: {chain}\n")
    assert text_of("terms") == text


def test_a_selector_that_finds_nothing_is_told(pages, given):
    said = given("import", f"url: {pages.url('/terms')}\rfilter: css:.nowhere\r")
    assert "has no `text`" in said.splitlines()[1]


def test_urlwatch_jobs(pages, given, tmp_path):
    jobs = f"""\
# My jobs
---
kind: url
name: no
url: {pages.url("/terms")}
headers:
  X-Version: 1.10
cookies: {{id: "${{HOME}}"}}
timeout: 5
enabled: false
diff_tool: wdiff
filter:
  - css: p
  - shellpipe: touch {tmp_path}/ran
  - css: b
---
command: touch {tmp_path}/ran
---
name: NO
url: {pages.url("/terms")}
---
url: {pages.url("/missing?token=s3")}
---
name: search
url: {pages.url("/terms")}
data: q=lamp
---
name: file
url: file:///notes.txt
---
"""
    assert "Would add no." in given("import", jobs, "--dry-run") and not pages.seen
    said = given("import", jobs, status=3)
    assert (
        "Added no.\n  Not carried over: the filter `shellpipe`.\n  Not carried over: the filter `css`.\n"
        "  Not carried over: `diff_tool`.\nSkipped the job in line 17: It is a shell job"
    ) in said
    assert all(text in said for text in ("Added NO (2).", "/missing: ", "Skipped search", "Skipped file", "reporters"))
    assert "s3" not in said and not (tmp_path / "ran").exists()
    watch, headers = Watch.objects.get(name="no"), next(seen.headers for seen in pages.seen if seen.path == "/terms")
    assert watch.paused and watch.source.options["timeout"] == 5
    assert (headers["X-Version"], headers["Cookie"]) == ("1.10", "id=${HOME}")

    pagelog("watch", "edit", "no", "--name", "renamed")
    pages.routes["/missing?token=s3"] = TERMS
    said = given("import", jobs)
    assert "Unchanged renamed." in said and "Unchanged NO (2)." in said and said.count("Added") == 1
    assert "Added" not in given("import", jobs) and Watch.objects.count() == 3


def backup(pages, layout):
    here = f"127.0.0.1:{pages.server_port}"
    restock = {
        "in_stock_processing": "in_stock_only",
        "follow_price_changes": True,
        "price_change_min": 40.0,
        "price_change_max": None,
        "price_change_threshold_percent": 10,
    }
    watches = {
        "w1": {
            "url": pages.url("/terms"),
            "title": "Terms",
            "paused": True,
            "include_filters": ["#terms", ".fees", "xpath://h1"],
            "subtractive_selectors": [".stamp"],
            "ignore_text": ["Seen"],
            "trigger_text": [],
            "browser_steps": [{"operation": "Choose one", "selector": ""}],
            "headers": {"x-shop": "7"},
            "notification_urls": [f"post://{here}/s3", "nosuch://s3", "json://{{s3}}"],
            "time_between_check": {"weeks": None, "days": None, "hours": 1, "minutes": 30, "seconds": None},
            "time_between_check_use_default": False,
        },
        "w2": {
            "url": pages.url("/lamp"),
            "title": None,
            "page_title": "Lamp",
            "processor": "restock_diff",
            "tags": ["t1"],
            "time_between_check": {"minutes": 5},
            "time_between_check_use_default": True,
        },
    }
    tags = {"t1": {"title": "Shops", "notification_urls": [f"json://{here}/tag"]}}
    application = {"notification_urls": [f"json://{here}/all"], "fetch_backend": "html_requests"}
    settings = {"requests": {"time_between_check": {"hours": 6}}, "application": application}
    if layout == "old":
        watches["w2"]["restock_settings"], application["tags"] = restock, tags
        return {"url-watches.json": {"watching": watches, "settings": settings}, "w1/history.txt": "1,a.txt"}
    return {
        "changedetection.json": {"settings": settings},
        "url-watches.json": {"watching": {"w0": {"url": pages.url("/deleted")}}},
        "t1/tag.json": tags["t1"],
        **{f"{uuid}/watch.json": watch for uuid, watch in watches.items()},
        "w2/restock_diff.json": {"restock_diff": restock},
    }


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("layout", ["old", "new"])
def test_a_changedetection_backup(pages, given, tmp_path, layout, packed):
    files = backup(pages, layout)
    for name, content in {} if packed else files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    name, main = next(iter(files.items()))
    content, name = (zipped(files), "backup.zip") if packed else (json.dumps(main), name)
    said = given("import", content, name=name)
    terms, lamp = Watch.objects.order_by("pk")
    assert [(w.name, w.schedule, w.paused) for w in (terms, lamp)] == [("Terms", "90m", True), ("Lamp", "6h", False)]
    assert [[target.url for target in watch.targets.all()] for watch in (terms, lamp)] == [
        [pages.url("/s3")],
        [pages.url("/tag").replace("http", "json")],
    ]
    assert terms.source.options == {"headers": [["X-Shop", "7"]]}
    assert all(lost in said for lost in ("`//h1`", "`ignore_text`", "nosuch://…", "Jinja", "`tags`"))
    assert not any(text in said for text in ("s3", "trigger_text", "browser_steps"))
    assert text_of("Terms") == "Goods may be returned within thirty days. Delivery is free."
    assert lamp.rules == ["back in stock", "(price drops 10% or price rises 10%) and (price < 40)"]
    assert given("import", content, name=name) == "Unchanged Terms.\nUnchanged Lamp.\n"


def test_an_imported_restock_watch_alerts_as_it_was_set_to(pages, given):
    given("import", zipped(backup(pages, "new")))
    lamp, alerted = Watch.objects.get(name="Lamp"), []
    told(lamp)
    for state in (("41.00",), ("39.00",), ("30.00",), ("30.00", "OutOfStock"), ("30.00",)):
        pages.routes["/lamp"] = product(*state)
        alerted.append(bool(told(lamp)))
    assert alerted == [False, False, True, False, True]


def test_the_oldest_keys_and_a_tag_that_overrides(pages, given):
    tag = {"overrides_watch": True, "restock_settings": {"in_stock_processing": "all_changes"}}
    watching = {
        "a": {"url": pages.url("/terms"), "title": "a", "css_filter": ".fees", "minutes_between_check": 120},
        "b": {"url": pages.url("/lamp"), "title": "b", "processor": "restock_diff", "tags": ["t"]},
        "c": {"url": pages.url("/terms"), "title": "c", "notification_muted": True},
    }
    application = {"tags": {"t": tag}, "notification_urls": ["mailto:ann@example.org"]}
    assert "muted" in given("import", json.dumps({"watching": watching, "settings": {"application": application}}))
    a, b, c = Watch.objects.order_by("name")
    assert (a.schedule, text_of("a"), b.rules) == ("2h", "Delivery is free.", ["back in stock", "sold out"])
    assert [watch.targets.count() for watch in (a, b, c)] == [1, 1, 0]


def test_a_restock_watch_is_not_put_on_a_list(site, given):
    watch = json.dumps({"url": site.url(), "processor": "restock_diff"})
    assert "not about one product" in given("import", watch, status=1) and not Watch.objects.exists()


def test_a_list_of_urls(pages, given):
    terms = pages.url("/terms")
    listed = f"\ufeff{terms} []\r\n\r\n{pages.url('/lamp')} shops, lamps\r\n{terms}\r\nshop.example\r\n"
    here = f"127.0.0.1:{pages.server_port}"
    assert given("import", listed).splitlines() == [
        f"Added {here}/terms.",
        f"Added {here}/lamp.",
        "  Not carried over: its tags.",
        "Skipped line 5: It does not begin with http:// or https://.",
    ]
    assert "thirty days" in text_of(f"{here}/terms") and "Added" not in given("import", listed)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "is not urlwatch's"),
        ("watches:\n- name: a\n", "pagelog watch apply"),
        ('{"watching":\n{]', "line 2: this is not JSON"),
        ("name: a\nurl: b: c", "line 2: this is not YAML"),
        (zipped({"notes.txt": "a"}), "holds no watches"),
        (zipped({"url-watches.json": "{}"})[:40], "cannot be unpacked"),
        (zipped({"url-watches.json": " " * 2**21}), "unpack to more than 1 MB"),
    ],
)
def test_other_files_are_refused(given, monkeypatch, content, said):
    monkeypatch.setattr(changedetection_backup, "LARGEST", 2**20)
    assert said in given("import", content, status=2)


@pytest.mark.parametrize(
    ("setting", "lacking"),
    [
        ({"notification_urls": ["mailto:ann@example.org"]}, "targets"),
        ({"time_between_check": {"hours": 5}, "time_between_check_use_default": False}, "interval"),
        ({"restock_settings": {"in_stock_processing": "all_changes"}}, "rules"),
        ({"headers": {"x-shop": "7"}}, "fetch options"),
        ({"paused": True}, "paused state"),
    ],
)
def test_a_watch_on_the_same_page_hides_no_setting(pages, given, setting, lacking):
    def imported(title, **more):
        return given(
            "import", json.dumps({"url": pages.url("/lamp"), "title": title, "processor": "restock_diff"} | more)
        )

    assert "Added lamp." in imported("lamp")
    assert imported("light") == "Unchanged lamp.\n  The file calls it light.\n"
    assert imported("lamp", **setting) == f"Unchanged lamp.\n  Not carried over, as the watch exists: its {lacking}.\n"
    assert "Added light." in imported("light", **setting)
    assert imported("light", **setting) == "Unchanged light.\n"
