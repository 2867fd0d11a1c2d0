"""What reading by roles costs, on real product pages and shops' lists."""

import json
import statistics
from collections.abc import Iterator
from functools import partial

from benchmarks.measure import corpus, cpu_seconds, report
from pagelog import Page, discover
from pagelog.learning.discovery.products import product_plan
from pagelog.records.wrapper import Wrapper


def pages(kind: str) -> Iterator[tuple[str, str]]:
    """The text and address of each site's first page."""
    for folder in sorted(corpus().glob(f"{kind}/*")):
        path = min(folder.glob("*.html"))
        labels = json.loads(path.with_suffix(".json").read_text("utf-8"))
        yield path.read_bytes().decode(labels["encoding"], "replace"), labels["url"]


def parse(text: str, url: str) -> object:
    return Page(text, url=url).document


def extract(wrapper: Wrapper, text: str, url: str) -> object:
    return wrapper.extract(Page(text, url=url))


def main() -> None:
    wrapper = product_plan().wrapper()
    times = [1000 * cpu_seconds(partial(extract, wrapper, *page), rounds=3)[0] for page in pages("products")]
    report(f"parse and read {len(times)} product pages: median CPU milliseconds", statistics.median(times), at_most=50)
    report("the slowest of them: CPU milliseconds", max(times))
    ratios = []
    for text, url in pages("shops"):
        wrapper = discover(Page(text, url=url))[0]
        whole, parsing = cpu_seconds(partial(extract, wrapper, text, url), partial(parse, text, url))
        ratios.append(whole / parsing)
    report(f"discovered wrappers of {len(ratios)} shops: median time / the parse", statistics.median(ratios), at_most=5)


if __name__ == "__main__":
    main()
