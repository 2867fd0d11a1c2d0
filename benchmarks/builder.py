"""From a click in the builder to its highlights on the screen, on a 1 MB page, in Chromium."""

import random
import statistics
import tempfile
from pathlib import Path

from benchmarks.measure import report
from tests.chromium import chromium, tab
from tests.service.builder.browser import Screen, running_builder

SIZE = 2**20
GOAL_MS = 300
ROUNDS = 5
WORDS = "oak copper linen glass iron wool kettle stool apron carafe skillet blanket small tall round folding".split()  # noqa: SIM905
FIELDS = (".title a", ".price", ".seller", ".summary")

# From the button's release to the first frame that is drawn after the last record has its mark.
STOPWATCH = """(last) => {
  window.taken = new Promise((resolve) => {
    let start;
    const view = document.getElementById("page").contentWindow;
    view.addEventListener("mouseup", () => (start = performance.now()), { capture: true, once: true });
    const drawn = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    const element = [...view.document.querySelectorAll(last)].at(-1);
    new MutationObserver(drawn).observe(element, { attributeFilter: ["data-pagelog-value"] });
  });
}"""


def card(number: int, chance: random.Random) -> str:
    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, k=count)).capitalize()

    return f"""<li class="result" data-id="{number}"><div class="frame">
<div class="picture"><span class="badge">New</span></div>
<div class="facts"><h3 class="title"><a href="/item/{number}?from=list&amp;place={number}">{words(5)}</a></h3>
<div class="offer"><span class="price">£{chance.randrange(100, 90000) / 100:.2f}</span>
<span class="delivery">Free delivery</span></div>
<p class="summary">{words(40)}.</p><div class="meta">Sold by <span class="seller">{words(2)} {number}</span></div>
<div class="actions"><button class="add" data-item="{number}">Add to basket</button>
<a href="/compare?item={number}">Compare</a></div>
</div></div></li>
"""


def made_up_page() -> tuple[str, int]:
    chance, cards, size = random.Random(1), [], 0
    while size < SIZE:
        cards.append(card(len(cards), chance))
        size += len(cards[-1])
    return f"<!doctype html><meta charset=utf-8><title>Shop</title><h1>All</h1><ul>{''.join(cards)}</ul>", len(cards)


def main() -> None:
    html, count = made_up_page()
    times: dict[str, list[float]] = {field: [] for field in FIELDS}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text(html, "utf-8")
        with (
            running_builder(Path(folder), "page.html", "--offline") as server,
            chromium() as browser,
            tab(browser, server.url) as page,
        ):
            screen = Screen(page, server.link)
            for turn in range(ROUNDS):
                # Another text each time, so that nothing comes from what the last round compiled and matched.
                page.locator("#tab-elog").click()
                page.locator("#text").fill(f"% {turn}\npage(S, X) <- getDocument(S = $1, X)\n")
                screen.click(page.locator("#tab-patterns"))
                page.locator(".suggestion").first.wait_for()
                screen.settle()
                for field in FIELDS:
                    page.evaluate(STOPWATCH, field)
                    screen.click(screen.page.locator(field).nth(turn), position={"x": 5, "y": 8})
                    times[field].append(page.evaluate("window.taken"))
    every = [taken for each in times.values() for taken in each]
    print(f"A page of {len(html) / 2**20:.1f} MiB with {count:,} records; {len(every)} clicks, each making a field.")
    report("click to highlight, median (ms)", statistics.median(every), at_most=GOAL_MS)
    report(
        "the first click, which also makes the list, median (ms)", statistics.median(times[FIELDS[0]]), at_most=GOAL_MS
    )
    report("the slowest click (ms)", max(every))


if __name__ == "__main__":
    main()
