"""Whole `pagelog extract` processes: a crawl beside Scrapy, --jobs 2, start-up time and peak memory.

python -m benchmarks.crawl [crawl] [jobs] [start] [memory] [addresses] [journal] [--scale 0.1]
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.measure import report
from pagelog.practice import designs, wrapper_text
from pagelog.practice.catalogue import initial_items
from pagelog.practice.server import PracticeResponse, PracticeServer

EXTRACT = [sys.executable, "-m", "pagelog", "extract", "list.elog"]
SCRAPY = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-L", "ERROR", "-a"]
ITEMS = initial_items()
PER_PAGE = 20

SPIDER = """
import scrapy

class Shop(scrapy.Spider):
    name = "shop"
    custom_settings = {"TELNETCONSOLE_ENABLED": False, "ROBOTSTXT_OBEY": True}

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        for card in response.css("li.product"):
            price = card.css(".price::text").get()
            yield {
                "sku": card.css(".sku::text").get(),
                "name": card.css("h2 a::text").get(),
                "price": price and {"amount": float(price[1:].replace(",", "")), "currency": "GBP"},
                "link": response.urljoin(card.css("h2 a::attr(href)").get()),
                "image": response.urljoin(card.css("img::attr(src)").get()),
            }
        yield from response.follow_all(css="a.next")
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory: int


def run(*command: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def wall_times(*commands: list[str], rounds: int) -> list[float]:
    times = [[run(*command).wall for command in commands] for _ in range(rounds)]
    return [statistics.median(taken) for taken in zip(*times, strict=True)]


def list_page(number: int, last: int, size: int = PER_PAGE) -> str:
    """A page of the practice shop, grown to any length. No two items are equal."""
    numbers = range(number * size, (number + 1) * size)
    items = [
        replace(item := ITEMS[n % len(ITEMS)], sku=f"LW-{n}", price=item.price and item.price + n) for n in numbers
    ]
    return designs.list_page(designs.CLASSIC, items, "", last * size, number, last)


@contextmanager
def shop(pages: int, size: int = PER_PAGE) -> Iterator[str]:
    def respond(path: str) -> PracticeResponse:
        number = path.partition("=")[2]
        return PracticeResponse(list_page(int(number), pages, size)) if number else PracticeResponse("", status=404)

    server = PracticeServer(0, respond, lambda request: None)
    try:
        yield f"http://127.0.0.1:{server.server_port}/?page=1"
    finally:
        server.stop()


def same_records(*files: str) -> bool:
    first, second = ([json.loads(line) for line in Path(file).read_bytes().splitlines()] for file in files)
    return bool(first) and first == second


def crawl(scale: float) -> None:
    pages = int(3000 * scale)
    with shop(pages) as url:
        ours = run(*EXTRACT, url, "-o", "ours.jsonl")
        theirs = run(*SCRAPY, f"url={url}", "-O", "theirs.jsonl")
    assert same_records("ours.jsonl", "theirs.jsonl")
    report(f"A crawl of {pages:,} pages: pages for each CPU second", pages / ours.cpu)
    report(f"A crawl of {pages:,} pages: the same, times Scrapy's", theirs.cpu / ours.cpu, at_least=6)


def jobs(scale: float) -> None:
    pages = int(10_000 * scale)
    Path("pages").mkdir()
    with Path("pages.warc.gz").open("wb") as archive:
        for number in range(1, pages + 1):
            page = list_page(number, pages).encode()
            Path(f"pages/{number}.html").write_bytes(page)
            archive.write(gzip.compress(warc_record(f"https://shop.example/?page={number}", page)))
    for source in ("pages", "pages.warc.gz"):
        commands = ([*EXTRACT, source, "--url", "https://shop.example/", "--jobs", n, "-o", f"{n}.jsonl"] for n in "12")
        one, two = wall_times(*commands, rounds=3)
        assert Path("1.jsonl").read_bytes() == Path("2.jsonl").read_bytes()
        kind = "a WARC" if "." in source else "a folder"
        report(f"{pages:,} pages in {kind}: speed with --jobs 2, times --jobs 1", one / two, at_least=1.7)


def warc_record(url: str, page: bytes) -> bytes:
    http = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + page
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(http)}\r\n\r\n"
    return head.encode() + http + b"\r\n\r\n"


def start(scale: float) -> None:
    Path("page.html").write_text(list_page(1, 1), "utf-8")
    extract = [*EXTRACT, "page.html", "--url", "https://shop.example/"]
    ours, theirs = wall_times(extract, [sys.executable, "-c", "import parsel"], rounds=15)
    report("Extracting one saved page: the process's time, times importing parsel", ours / theirs, at_most=2)


def memory(scale: float) -> None:
    def peak(pages: int) -> int:
        with shop(pages, size=2) as url:
            return run(*EXTRACT, url, "--max-pages", str(pages), "-o", "ours.jsonl").memory

    few, many = int(10_000 * scale), int(100_000 * scale)
    report(f"Peak memory of a crawl of {many:,} pages, times that of {few:,}", peak(many) / peak(few), at_most=1.5)


def addresses(scale: float) -> None:
    def peak(count: int) -> int:
        with ExitStack() as stack, Path("urls.txt").open("w") as file:
            shops = [stack.enter_context(shop(1, size=2)).removesuffix("1") for _ in range(10)]
            file.writelines(f"{shops[10 * n // count]}{n + 1}\n" for n in range(count))
            file.flush()
            return run(*EXTRACT, "--urls", "urls.txt", "--assume-complete", "-o", "ours.jsonl").memory

    few, many = int(10_000 * scale), int(100_000 * scale)
    report(
        f"Peak memory for {many:,} addresses on ten shops, times that for {few:,}", peak(many) / peak(few), at_most=1.5
    )


def journal(scale: float) -> None:
    """Only a run with -o or --db can be resumed, so only that keeps a journal."""
    with shop(int(3000 * scale)) as url:
        ratios = [run(*EXTRACT, url, "-o", "ours.jsonl").cpu / run(*EXTRACT, url).cpu for _ in range(5)]
    report(
        "A crawl that can be resumed: its time, times that of one that cannot", statistics.median(ratios), at_most=1.15
    )


def compile_all(folder: Path) -> None:
    """Give every contender its bytecode, as an install by pip has, whatever this environment holds."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    with shop(1) as url:
        run(*EXTRACT, url)
        run(*SCRAPY, f"url={url}")


def main() -> None:
    parts = {part.__name__: part for part in (start, memory, addresses, journal, crawl, jobs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count of pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        without_details = [line for line in wrapper_text().splitlines() if not _is_of_details(line)]
        Path("list.elog").write_text("\n".join(without_details))
        os.environ["PAGELOG_HOME"] = folder
        Path("spider.py").write_text(SPIDER)
        compile_all(Path(folder))
        for name in arguments.parts or parts:
            parts[name](arguments.scale)


def _is_of_details(line: str) -> bool:
    return any(pattern in line for pattern in ("detail", "stock", "description"))


if __name__ == "__main__":
    main()
