"""Fit the weights of titles, SKUs, stock and of telling a product's page, and cross-validate them by site.

    python tools/fit_products.py CORPUS [MODEL...] [--write] [-v]

CORPUS has shops/, products/, lists/, details/, redesigns/ and decoys/, each with SITE/*.html and the labelled records
in *.json beside each page. The models are fitted in order, since the later ones use the title. It needs NumPy.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from made_up_stock import made_up_codes, made_up_lists, made_up_notices, made_up_others, made_up_products
from softmax import MADE_UP, Choice, Vector, cross_validated, fit, read_page, site_of, write

from pagelog.learning.discovery import find_lists
from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_text
from pagelog.roles import product_weights
from pagelog.roles.evidence import Features
from pagelog.roles.identifiers import sku_candidates
from pagelog.roles.product_area import shows_amount
from pagelog.roles.product_page import product_page_evidence
from pagelog.roles.scope import ProductScope, RoleValue
from pagelog.roles.stock import stock_evidence
from pagelog.roles.title import card_title_candidates, page_title_candidates

Record = dict[str, Any]

MADE_UP_COUNT = 1200
MADE_UP_ADDRESS = "https://shop.example/own"
PAGES_OF_A_SITE = 2  # outside products/ and shops/
DECLARATIONS = re.compile(r"<script\b.*?</script>|itemprop|itemscope|itemtype|typeof=|\b(?:og|product):", re.DOTALL)


@dataclass
class Example(Choice):
    """A choice whose last candidate is "none" or "no". `group` names its row in the figures."""

    group: str = "made up"
    note: str = ""


@dataclass(frozen=True)
class Model:
    """How to fit one dictionary of weights. With few sites a free fit finds nonsense, so most features keep a sign."""

    examples: Callable[[Path], Iterable[Example]]
    helps: str
    hurts: str
    shrinkage: float
    made_up_share: float = 0.0


def choice(
    folder: Path, group: str, scored: Iterable[tuple[RoleValue, Features, float]], none: bool = False
) -> Example:
    values, candidates, rightness = zip(*scored, (None, {}, float(none)), strict=True)
    return Example(folder, candidates, np.array(rightness), 1, group, str([v.text[:40] for v in values[:-1]][:8]))


def yes_or_no(folder: Path, group: str, evidence: Features, is_so: bool) -> Example:
    note = " ".join(f"{name}={value:.1f}" for name, value in evidence.items() if value)
    return Example(folder, [evidence | {"any": 1}, {}], np.array([is_so, not is_so], dtype=float), 1, group, note)


def saved(corpus: Path, pattern: str, limit: int | None = None) -> Iterator[tuple[Path, Page, list[Record]]]:
    for folder in sorted(corpus.glob(pattern)):
        for path in sorted(folder.glob("*.html"))[:limit]:
            page, labels = read_page(path)
            yield folder, page, labels["records"]


def without(page: Page, markup: re.Pattern[str]) -> Page:
    return Page(markup.sub("x", page.source), url=page.url)


def title_rightness(text: str, labelled: str) -> float:
    short, long = sorted((fold_text(text), fold_text(labelled)), key=len)
    return (1 + len(short) / len(long)) / 2 if short in long and 2 * len(short) >= len(long) > 0 else 0.0


@cache
def labelled_cards(corpus: Path) -> list[tuple[Path, Page, tuple[Node, ...], Record]]:
    """The cards of each list of priced things, each with the record whose title it holds."""
    found = []
    for folder, page, records in (*saved(corpus, "shops/*"), *saved(corpus, "lists/*", 1)):
        titled = sorted((r for r in records if isinstance(r.get("title"), str)), key=lambda r: -len(r["title"]))
        if titled and sum(bool(shows_amount(text)) for text in page.document.stripped_strings) > len(titled) / 2:
            for nodes in next((one.nodes for one in find_lists(page)), []):
                text = fold_text("".join(node.text for node in nodes))
                links = {page.absolute(a.attr("href") or "") for node in nodes for a in node.select("a")}
                held = [record for record in titled if fold_text(record["title"]) in text]
                linked = [record for record in held if page.absolute(record.get("link") or "#") in links]
                found += [(folder, page, tuple(nodes), record) for record in (linked or held)[:1]]
    return found


def card_scopes(corpus: Path) -> Iterator[tuple[Path, ProductScope, Record]]:
    whole = cache(ProductScope)
    return ((folder, whole(page).card(nodes), record) for folder, page, nodes, record in labelled_cards(corpus))


def page_titles(corpus: Path) -> Iterator[Example]:
    """Articles and recipes have titles too. Where a product's has no label, the declared name is taken away as one."""
    pages = [*saved(corpus, "products/*"), *saved(corpus, "details/*", PAGES_OF_A_SITE), *saved(corpus, "redesigns/*")]
    for folder, page, records in pages:
        title = records[0].get("title") if len(records) == 1 else None
        versions = {folder.parent.name: page, "undeclared": without(page, DECLARATIONS)}
        if not title and folder.parent.name == "products":
            named = page.document.select_one(
                "h1[itemprop=name], h1 [itemprop=name], [itemtype$=Product] > [itemprop=name]"
            )
            title, versions = named and named.text.strip(), {"undeclared": versions["undeclared"]}
        for group, version in versions.items() if isinstance(title, str) and title else ():
            found = [(v, e, title_rightness(v.text, title)) for v, e in page_title_candidates(ProductScope(version))]
            yield choice(folder, group, found, none=not any(right for _, _, right in found))


def card_titles(corpus: Path) -> Iterator[Example]:
    for folder, card, record in card_scopes(corpus):
        found = [(v, e, title_rightness(v.text, record["title"])) for v, e in card_title_candidates(card)]
        yield choice(folder, folder.parent.name, found)
        for group, lost in (("unnamed", ("title",)), ("unlabelled", ("like_label", "like_link", "in_link_words"))):
            yield choice(folder, group, [(v, {n: e[n] for n in e if not n.endswith(lost)}, r) for v, e, r in found])


def skus(corpus: Path) -> Iterator[Example]:
    pages = [(folder, page, r[0]["sku"]) for folder, page, r in saved(corpus, "products/*") if "sku" in r[0]]
    pages += [(MADE_UP, Page(text, url), [sku] if sku else []) for text, url, sku in made_up_codes(MADE_UP_COUNT // 4)]
    for folder, page, right in pages:
        found = [(v, e, float(v.text in right)) for v, e in sku_candidates(ProductScope(page))]
        yield choice(folder, "with a SKU" if right else "with none", found, none=not right)


def page_stock(corpus: Path) -> Iterator[Example]:
    pages = [(folder, page, r[0].get("in_stock")) for folder, page, r in saved(corpus, "products/*")]
    pages += [(MADE_UP, Page(text, MADE_UP_ADDRESS), not gone) for text, gone in made_up_products(3 * MADE_UP_COUNT)]
    for folder, page, in_stock in pages:
        evidence, _ = stock_evidence(ProductScope(page))
        if in_stock and evidence.get("sold_out") and evidence.get("declared_out"):
            print(f"Left out: {folder.name} is labelled in stock, but both shows and declares that it is not.")
        elif in_stock is not None and (evidence or folder != MADE_UP):
            yield yes_or_no(folder, "in stock" if in_stock else "sold out", evidence, not in_stock)


def card_stock(corpus: Path) -> Iterator[Example]:
    cards = [(f, card, bool(r.get("sold_out"))) for f, card, r in card_scopes(corpus) if f.parent.name == "shops"]
    for text, states in made_up_lists(4 * MADE_UP_COUNT):
        whole = ProductScope(Page(text, MADE_UP_ADDRESS))
        cards += [(MADE_UP, whole.card((li,)), gone) for li, gone in zip(whole.select("li"), states, strict=True)][:2]
    for folder, card, gone in cards:
        yield yes_or_no(folder, "sold out" if gone else "in stock", stock_evidence(card)[0], gone)


def shortened(page: Page, cards: list[tuple[Node, ...]], keep: int) -> Page:
    """A list's page with only its first cards, and without the data that tells of the others."""
    copy = Page(page.data, url=page.url)
    gone = [copy.order.nodes[page.order.start[node]] for nodes in cards[keep:] for node in nodes]
    for node in [*gone, *copy.document.select("script")]:
        node.extract()
    return Page(copy.document.html, url=page.url)


def unpriced(page: Page) -> Page:
    """A product's page as if it were sold out: no prices, and nothing to buy with."""
    copy = Page(page.data, url=page.url)
    for element in copy.document.select("[class*=price i]:not(:has(h1)), [id*=price i]:not(:has(h1)), button, input"):
        element.extract()
    if isinstance(heading := copy.document.select_one("h1"), Element):
        heading.insert_adjacent_html("afterend", "<p>Out of stock</p>")
    return Page(copy.document.html, url=page.url)


def page_kinds(corpus: Path) -> Iterator[Example]:
    def example(folder: Path, group: str, page: Page, is_product: bool) -> Example:
        return yes_or_no(folder, group, product_page_evidence(ProductScope(page)), is_product)

    for folder, page, _ in saved(corpus, "products/*"):
        yield example(folder, "products", page, True)
        yield example(folder, "products, undeclared", without(page, DECLARATIONS), True)
        yield example(folder, "products, unpriced", unpriced(page), True)
    for pattern in ("shops/*", "lists/*", "details/*", "redesigns/*", "decoys/*"):
        for folder, page, records in saved(corpus, pattern, 1 if pattern == "decoys/*" else PAGES_OF_A_SITE):
            is_product = pattern == "details/*" and bool(records[0].keys() & {"price", "isbn_13"})
            yield example(folder, "products in details" if is_product else folder.parent.name, page, is_product)
            if len(records) == 1 and not is_product:
                yield example(folder, "articles, undeclared", without(page, DECLARATIONS), False)
    lists = defaultdict(list)
    for folder, page, nodes, _ in labelled_cards(corpus):
        lists[folder, page].append(nodes)
    for (folder, page), cards in lists.items():
        yield from (example(folder, "one or two cards", shortened(page, cards, keep), False) for keep in (1, 2))
    count = MADE_UP_COUNT // 2
    yield from (example(MADE_UP, "", Page(text, url), False) for text, url in made_up_notices(count // 3))
    products = [text for text, _ in made_up_products(2 * count)]
    others = [*made_up_others(count), *(text for text, _ in made_up_lists(count))]
    for number, text in enumerate([*products, *others]):
        is_product = number < len(products)
        # A list may stand under /products/ too.
        folder = "/products" * (number % (3 if is_product else 10) == 0)
        page = Page(text.replace('"/own"', f'"{folder}/own"'), f"https://shop.example{folder}/own")
        yield example(MADE_UP, "", page, is_product)


SOLD_OUT_SIGNS = r"sold_out.*|mentions.*|notify.*|buy_disabled|.*_out"
IN_STOCK_SIGNS = r"buy|in_stock|.*_in|disabled_.*|badge_.*|.*_elsewhere"
MODELS = {
    "PAGE_TITLE": Model(
        page_titles,
        helps=r"like_.*|.*h1|first|heading|known_words|.*title",
        hurts=r"other_.*|unseen|.*margin|hidden|linked|holds.*|one_word",
        shrinkage=0.01,
    ),
    "CARD_TITLE": Model(
        card_titles,
        helps=r"like_.*|heading|main_link|.*title|in_link_words|letters|length|longest",
        hurts=r".*other_.*|.*unseen|button|sentences|place|amount|repeated|phrase|.*margin",
        shrinkage=0.01,
    ),
    "SKU": Model(
        skus,
        helps=r"declared.*|meta|labelled.*|.*attribute|address.*|in_address|script",
        hurts=r"words|short|gtin|in_title",
        shrinkage=0.004,
        made_up_share=0.3,
    ),
    "PAGE_SOLD_OUT": Model(page_stock, SOLD_OUT_SIGNS, IN_STOCK_SIGNS, shrinkage=0.0005, made_up_share=0.6),
    "CARD_SOLD_OUT": Model(card_stock, SOLD_OUT_SIGNS, IN_STOCK_SIGNS, shrinkage=0.0002, made_up_share=0.7),
    "PRODUCT_PAGE": Model(
        page_kinds,
        helps=r"declared_.*|meta.*|title_shown|.*own.*|price_.*|stock.*|quantity|.*code.*|product_address",
        hurts=r"declared_(others|list|text)|.*in_cards?|many.*|.*repeats|sorting|byline|filters|next_page|list_address|.*linked",
        shrinkage=0.002,
        made_up_share=0.3,
    ),
}


def weighted(examples: list[Example], made_up_share: float) -> list[Example]:
    """Give each site the same weight in each group, and the made-up pages their share of the whole."""
    counts = Counter((site_of(each.folder), each.group) for each in examples if each.folder != MADE_UP)
    made_up = len(counts) * made_up_share / (1 - made_up_share) / max(1, len(examples) - counts.total())
    return [
        replace(e, weight=made_up if e.folder == MADE_UP else 1 / counts[site_of(e.folder), e.group]) for e in examples
    ]


def report(what: str, scored: Iterable[tuple[Choice, Vector]], verbose: bool) -> None:
    """Print how many are right in each group, and the mean over sites."""
    groups = defaultdict(list)
    for example, scores in scored:
        assert isinstance(example, Example)
        right = example.rightness[scores.argmax()] > 0
        groups["made up" if example.folder == MADE_UP else example.group].append((right, example.weight))
        if verbose and not right and example.folder != MADE_UP:
            print(f"    {example.group}: {example.folder.name} {scores.argmax()} {scores[0]:.1f} {example.note}")
    figures = []
    for name, rows in sorted(groups.items()):
        rights, weights = zip(*rows, strict=True)
        figures.append(f"{name} {sum(rights)}/{len(rows)} ({np.average(rights, weights=weights):.2f})")
    print(f"  {what}:", ", ".join(figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("models", nargs="*", help=f"default: {' '.join(MODELS)}")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    parser.add_argument("-v", "--verbose", action="store_true", help="list what cross-validation gets wrong")
    args = parser.parse_args()
    for name in args.models or MODELS:
        model = MODELS[name]
        examples = weighted(list(model.examples(args.corpus)), model.made_up_share)
        features = {feature for example in examples for candidate in example.candidates for feature in candidate}
        signs = {f: -1 if re.fullmatch(model.hurts, f) else int(bool(re.fullmatch(model.helps, f))) for f in features}
        weights = dict(sorted(fit(examples, signs, model.shrinkage).items()))
        getattr(product_weights, name).update(weights)  # the later models read titles with these
        print(name)
        report("fitted", ((example, example.scores(weights)) for example in examples), verbose=False)
        report("cross-validated by site", cross_validated(examples, signs, model.shrinkage), args.verbose)
        if args.write:
            write(product_weights, name, weights)


if __name__ == "__main__":
    main()
