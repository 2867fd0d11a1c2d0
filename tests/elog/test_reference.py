"""The examples of docs/elog.md."""

import re
from pathlib import Path

import pytest

from pagelog.records.values import parse_json, to_json
from tests.elog.running import START, Crawled

TEXT = (Path(__file__).parents[2] / "docs" / "elog.md").read_text("utf-8")
EXAMPLES = re.findall(r"```elog\n(.*?)```\n(.*?)```jsonl\n(.*?)```", TEXT, re.DOTALL)


@pytest.mark.parametrize(("rules", "pages", "records"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_gives_its_records(rules, pages, records):
    site = dict(re.findall(r"```html ?/?(.*?)\n(.*?)```", pages, re.DOTALL))
    crawled = Crawled(rules if "getDocument(S =" in rules else START + rules, site)
    assert parse_json(to_json(crawled.records)) == [parse_json(line) for line in records.splitlines()]
    assert crawled.problems == []


def test_every_example_is_run():
    assert len(EXAMPLES) == TEXT.count("```elog") > 0
