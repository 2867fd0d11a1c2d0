import pytest
from click.testing import CliRunner

import pagelog
from pagelog.cli.main import main
from pagelog.practice import Shop, wrapper_text
from tests.learning.repair.pages import FIRST, OTHERS, RULES, cards, tiles, wanted


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = {"good": cards().source, "empty": cards([]).source, "new": tiles().source, "block": "<h1>Hold on</h1>"}
    for name, text in (
        pages | {"dropped": tiles().source.replace("£", "No. "), "unknown": tiles(OTHERS[:1]).source}
    ).items():
        (tmp_path / f"{name}.html").write_text(text, "utf-8")
    (tmp_path / "shop.elog").write_text(RULES)


def run(line):
    return CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    ("page", "status", "said"),
    [
        ("good", 0, "The wrapper fits.\n"),
        ("empty", 0, "The wrapper fits, and the list is empty.\n"),
        ("block", 1, "The site did not give its page.\n- "),
        ("new", 1, "The wrapper no longer fits.\n- Nothing is found for `item`"),
    ],
)
def test_check(page, status, said):
    result = run(f"check shop.elog good.html {page}.html")
    assert result.exit_code == status
    assert result.stdout.startswith(said)


def test_repair_saves_or_prints_the_wrapper(tmp_path):
    saved = run("repair shop.elog good.html new.html --save mended.elog")
    assert (saved.exit_code, saved.stdout) == (0, "")
    assert '-price(S, X) <- item(_, S), subelem(S, css(".price"), X)' in saved.stderr
    assert pagelog.load("mended.elog").extract(tiles(), raw=True) == wanted(FIRST)
    assert run("repair shop.elog good.html new.html").stdout == (tmp_path / "mended.elog").read_text()


@pytest.mark.parametrize(("page", "said"), [("block", "nothing to mend it from"), ("unknown", "No repair is sure")])
def test_a_failed_repair_writes_nothing(tmp_path, page, said):
    result = run(f"repair shop.elog good.html {page}.html --save shop.elog")
    assert (result.exit_code, said in result.stderr) == (1, True)
    assert (tmp_path / "shop.elog").read_text() == RULES


def test_a_lost_field_is_named_and_the_rest_is_mended():
    result = run("repair shop.elog good.html dropped.html --save mended.elog")
    assert (result.exit_code, "are now null: price\n" in result.stderr) == (3, True)
    assert pagelog.load("mended.elog").extract(tiles(), raw=True) == [row | {"price": None} for row in wanted(FIRST)]


def test_a_saved_page_against_the_live_site(tmp_path):
    (tmp_path / "shop.elog").write_text(wrapper_text())
    with Shop() as shop:
        (tmp_path / "good.html").write_text(shop.html("/"), "utf-8")
        assert run(f"check shop.elog good.html {shop.url}").exit_code == 0
        shop.redesigned = True
        result = run(f"repair shop.elog good.html {shop.url} --save shop.elog")
    assert result.exit_code == 0
    assert "These pages do not show stock, description" in result.stderr


def test_folders_with_detail_pages(tmp_path):
    (tmp_path / "shop.elog").write_text(wrapper_text())
    shop = Shop()
    for folder, shop.redesigned in [("before", False), ("after", True)]:
        (tmp_path / folder).mkdir()
        for number, path in enumerate(["/", *(f"/item/{item.sku}" for item in shop.items[:3])]):
            (tmp_path / folder / f"{number}.html").write_text(shop.html(path), "utf-8")
    result = run("repair shop.elog before after")
    assert (result.exit_code, ".stock" in result.stdout, "do not show" in result.stderr) == (0, False, False)


def test_an_empty_folder_is_refused(tmp_path):
    (tmp_path / "none").mkdir()
    result = run("check shop.elog good.html none")
    assert (result.exit_code, result.stderr) == (2, "Error: none holds no pages.\n")
