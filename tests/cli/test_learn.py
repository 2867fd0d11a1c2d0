import json

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main
from pagelog.learning.examples import typed_records
from pagelog.practice import Shop
from tests.learning.examples.shops import NAMES, cards


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.html").write_text(cards().source, "utf-8")
    return tmp_path


@pytest.mark.parametrize("redesigned", [False, True])
def test_one_example_reads_the_whole_shop(redesigned):
    with Shop() as shop:
        shop.redesigned = redesigned
        item = next(item for item in shop.items if item.price)
        learned = run("learn", shop.url, "-e", f"name={item.name}", "-e", f"price=£{item.price}", "--save", "shop.elog")
        whole = run("extract", "shop.elog", shop.url)
    assert (learned.exit_code, whole.exit_code) == (0, 0)
    assert [(record["name"], record["price"] and record["price"]["amount"]) for record in records(whole)] == [
        (item.name, item.price and float(item.price)) for item in shop.items
    ]


@pytest.mark.parametrize(
    ("entries", "wanted"),
    [
        ("a=1 b=2 a=3 b=4", [{"a": "1", "b": "2"}, {"a": "3", "b": "4"}]),
        ("a=1 a=3 b=2 b=4", [{"a": "1", "b": "2"}, {"a": "3", "b": "4"}]),
        ("a=1 a=3 b=x=4", [{"a": "1"}, {"a": "3", "b": "x=4"}]),
        ("a=1 b[]=2 b[]=3 a=4 c=", [{"a": "1", "b": ["2", "3"]}, {"a": "4", "c": None}]),
    ],
)
def test_typed_examples(entries, wanted):
    assert typed_records(entries.split()) == wanted


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.json", '[{"name": "Oak table", "price": "£1.50"}]'),
        ("e.json", '{"name": "Oak table", "price": "£1.50"}'),
        ("e.csv", "name,price\nOak table,£1.50\nBlue teapot,\n"),
        ("e.csv", '\ufeffMy examples;\r\n;\r\nname;price\r\n"Oak table ";£1,5\r\n;\r\n'),
    ],
)
def test_examples_from_a_file(folder, name, text):
    (folder / name).write_bytes(text.encode())
    result = run("learn", "list.html", "--examples", name, "--save", "w.elog")
    assert result.exit_code == 0
    assert records(result)[5] == {"name": NAMES[5], "price": {"amount": 6.5, "currency": "GBP"}}


@pytest.mark.parametrize("name", ["out.csv", "out.json"])
def test_our_own_output_serves_as_examples(name):
    run("learn", "list.html", "-e", "name=Oak table", "-e", "price=£1.50", "--save", "a.elog", "-o", name)
    result = run("learn", "list.html", "--examples", name, "--save", "b.elog")
    assert [record["name"] for record in records(result)] == NAMES


def test_each_example_finds_its_own_page(folder):
    for name, other in (("Tent", "Stove"), ("Stove", "Tent"), ("Lamp", "Tent")):
        (folder / f"{name}.html").write_text(f"<h1>{name}</h1><p>See also <a>{other}</a>")
    result = run(
        "learn", "Lamp.html", "Stove.html", "Tent.html", "-e", "name=Tent", "-e", "name=Stove", "--save", "w.elog"
    )
    assert records(result) == [{"name": "Lamp"}, {"name": "Stove"}, {"name": "Tent"}]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-e", "name=Oak tabel"], 1, 'The nearest: "Oak table"'),
        (["-e", "name=Oak table", "-e", "name=Blue teapot", "-e", "name=Wool blankt"], 1, '"Wool blanket"'),
        (["-e", "Oak table"], 2, "FIELD=VALUE"),
        (["-e", "name="], 2, "nothing to learn from"),
        ([], 2, "either with --example"),
        (["--examples", "absent.csv"], 2, "does not exist"),
        (["-e", "name=Oak table", "--save", "list.html"], 2, "would overwrite"),
    ],
)
def test_a_failure_says_why_and_keeps_the_old_wrapper(folder, arguments, status, message):
    (folder / "w.elog").write_text("old")
    result = run("learn", "list.html", "--save", "w.elog", *arguments)
    assert (result.exit_code, (folder / "w.elog").read_text()) == (status, "old")
    assert message in result.stderr


def test_a_wrapper_that_misses_an_example_is_saved_aside(folder):
    entries = ["name=Oak table", "price=£1.50", "name=Blue teapot", "price=£2.50", "name=Reading lamp", "price=£6.50"]
    result = run("learn", "list.html", "--save", "w.elog", *(f"--example={entry}" for entry in entries))
    assert result.exit_code == 3
    assert "where the example has" in result.stderr
    assert [path.name for path in folder.glob("*.elog")] == ["w.partial.elog"]
