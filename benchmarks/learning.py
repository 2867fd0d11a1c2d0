"""How long learning takes, how it grows with a page, and how fast the learned wrappers run."""

import json
import statistics
from functools import partial
from pathlib import Path

import turbohtml

from benchmarks.measure import corpus, cpu_seconds, report
from pagelog import Page
from pagelog.learning.examples import learn_field, learn_records, study
from pagelog.records.schema import Record

CARD = (
    '<li class="card"><a href="/p/{n}"><img src="/m/{n}.jpg" alt=""></a><div class="body">'
    '<h3><a href="/p/{n}">Teapot number {n}</a></h3><p class="blurb">Glazed by hand, in batch {n} of the year.</p>'
    '<p class="price">£{n}.50</p><ul class="tags"><li>tea</li><li>gifts</li></ul></div></li>'
)
EXAMPLES = [{"title": f"Teapot number {n}", "link": f"/p/{n}", "price": f"£{n}.50"} for n in (3, 41)]


def shop(records: int) -> str:
    return "<h1>Shop</h1><ul id=products>" + "".join(CARD.format(n=n) for n in range(records)) + "</ul>"


def learn_from(data: str, url: str | None, examples: list[Record]) -> None:
    study([(Page(data, url), examples)]).plan.wrapper()


def growth() -> None:
    small, large = cpu_seconds(*(partial(learn_from, shop(records), None, EXAMPLES) for records in (500, 5000)))
    report("learn: 5,000 records against 500", large / small, at_most=12)


def clicks() -> None:
    page = Page(shop(2**20 // len(CARD)))
    cards, title = page.document.select(".card"), page.document.select(".card h3")[9]
    contenders = {
        "a field": lambda: learn_field([(page, cards)], [title]),
        "a record": lambda: learn_records([(page, [page.document])], [cards[9]]),
        "a value, with no records yet": lambda: study([(page, [{"title": title}])]),
    }
    for what, seconds in zip(contenders, cpu_seconds(*contenders.values()), strict=True):
        report(f"learn: a click on {what} in a 1 MB page, seconds", seconds, at_most=0.3)


def labelled(folder: Path) -> tuple[str, str, list[Record]]:
    """A site's first page, its URL, and two of its records."""
    path = min(folder.glob("*.html"))
    labels = json.loads(path.with_suffix(".json").read_text("utf-8"))
    records = labels["records"]
    examples = records[:: len(records) // 2 + 1]
    return path.read_bytes().decode(labels["encoding"], "replace"), labels["url"] or "https://site.example/", examples


def real_pages() -> None:
    folders = sorted([*corpus().glob("lists/*"), *corpus().glob("details/*")])
    samples = [sample for sample in map(labelled, folders) if sample[2][0].keys() != {"text"}]
    seconds = [cpu_seconds(partial(learn_from, *sample), rounds=1)[0] for sample in samples]
    report("learn: the median real page, seconds", statistics.median(seconds), at_most=0.2)
    report("learn: the slowest real page, seconds", max(seconds))
    wrappers = [study([(Page(data, url), examples)]).plan.wrapper() for data, url, examples in samples]
    pages = [(data.encode(), url) for data, url, _ in samples]
    runs = list(zip(wrappers, pages, strict=True))
    parsing, raw, typed = cpu_seconds(
        lambda: [turbohtml.parse(data, encoding="utf-8") and None for data, _ in pages],
        lambda: [wrapper.extract(Page(data, url, "utf-8"), raw=True) for wrapper, (data, url) in runs],
        lambda: [wrapper.extract(Page(data, url, "utf-8")) for wrapper, (data, url) in runs],
    )
    report("learned wrappers: parse and extract raw values, against the parse alone", raw / parsing, at_most=2.5)
    report("learned wrappers: parse and extract typed values, against the parse alone", typed / parsing, at_most=2.5)


if __name__ == "__main__":
    growth()
    clicks()
    real_pages()
