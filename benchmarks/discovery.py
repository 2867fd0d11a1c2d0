"""How discovery's time grows with a list's length, and what it takes on real pages."""

import json
import statistics
from functools import partial

from benchmarks.measure import corpus, cpu_seconds, report
from pagelog import Page, discover

LAYOUTS = {
    "cards": (
        "<div class=products>{}</div>",
        '<div class=card><img src="/i/{n}.jpg"><h3><a href="/p/{n}">Teapot number {n}</a></h3>'
        "<p class=price>£{n}.50</p><p class=maker>Works {n}</p></div>",
    ),
    "table rows": (
        "<table><tr><th>Name<th>Town<th>Members{}</table>",
        '<tr><td><a href="/c/{n}">Club {n}</a><td>Town {n}<td>{n}',
    ),
    "runs of siblings": (
        "<div id=results>{}</div>",
        '<h3><a href="/a/{n}">Report number {n}</a></h3><p>What report {n} found, in short.</p><cite>Office {n}</cite>',
    ),
}


def discover_in(text: str, url: str | None = None) -> None:
    discover(Page(text, url=url))


def made_up(layout: str, records: int) -> str:
    frame, record = LAYOUTS[layout]
    return frame.format("".join(record.format(n=n) for n in range(records)))


def main() -> None:
    for layout in LAYOUTS:
        few, many = cpu_seconds(*(partial(discover_in, made_up(layout, count)) for count in (500, 5000)), rounds=3)
        report(f"discover, {layout}: time for 5,000 records / time for 500", many / few, at_most=12)
    times = []
    for folder in sorted(corpus().glob("lists/*")):
        path = min(folder.glob("*.html"))
        labels = json.loads(path.with_suffix(".json").read_text("utf-8"))
        text = path.read_bytes().decode(labels["encoding"], "replace")
        times += cpu_seconds(partial(discover_in, text, labels["url"]), rounds=1)
    report(f"discover, {len(times)} real pages: median CPU seconds", statistics.median(times), at_most=0.2)
    report("discover, the slowest of them: CPU seconds", max(times))


if __name__ == "__main__":
    main()
