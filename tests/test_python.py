"""The examples of docs/python.md and of the folder examples."""

import doctest
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pagelog
from pagelog.practice import Shop, wrapper_text

ROOT = Path(__file__).parent.parent


def test_the_docs_examples():
    results = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_docs_name_every_public_call():
    text = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in pagelog.__all__ if name not in text and name != "Wrapper"] == []


def test_a_wrapper_inside_a_scrapy_spider(tmp_path):
    (tmp_path / "shop.elog").write_text(wrapper_text())
    with Shop() as shop:
        command = ["runspider", str(ROOT / "examples/scrapy_spider.py"), "-a", "wrapper=shop.elog"]
        quiet = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "HTTPPROXY_ENABLED=0", "-L", "ERROR"]
        arguments = [sys.executable, "-m", "scrapy", *command, "-a", f"url={shop.url}", "-O", "shop.jsonl", *quiet]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    items = [json.loads(line) for line in (tmp_path / "shop.jsonl").read_text().splitlines()]
    assert sorted((item["sku"], item["stock"]) for item in items) == [(item.sku, item.stock) for item in shop.items]
    assert {"amount": "48.00", "currency": "GBP"} in [item["price"] for item in items]


def test_records_in_a_polars_frame():
    frame_of = runpy.run_path(str(ROOT / "examples/polars_frame.py"))["frame_of"]
    with Shop() as shop:
        frame = frame_of(pagelog.compile(wrapper_text()), shop.url)
    assert frame.select("sku", "price", "stock").rows() == [(item.sku, item.price, item.stock) for item in shop.items]
