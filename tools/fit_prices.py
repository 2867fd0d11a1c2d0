"""Fit the weights that choose a product's price and old price, and cross-validate them by site.

    python tools/fit_prices.py CORPUS [--hold-out] [--write] [-v]

CORPUS has shops/, lists/, products/ and details/, each with SITE/*.html and the labelled records in *.json beside each
page. It needs NumPy.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from made_up_shops import made_up_cards, made_up_product_pages
from softmax import MADE_UP, Choice, Vector, cross_validated, fit, read_page, site_of, write

from pagelog.page import Element, Node, Page
from pagelog.page.folding import fold_text
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.money import read_money
from pagelog.records.values import Unreadable
from pagelog.roles import price_weights
from pagelog.roles.price import decide, old_price_options, price_candidates, ranked
from pagelog.roles.price_cues import SIDE_KINDS
from pagelog.roles.price_features import PriceCandidate
from pagelog.roles.scope import ProductScope

SHRINKAGE = 0.0006
MADE_UP_CARDS, MADE_UP_PAGES = 3000, 1500
# A site's cards weigh 1 together, and so do a site's pages.
MADE_UP_CARD_WEIGHT, MADE_UP_PAGE_WEIGHT, ALTERED_WEIGHT = 70, 45, 0.4
SIGN = re.compile("[$€£¥]|[A-Z]{3}\\s\\d|лв")
CLASSES = re.compile(r"(?<=\s)(?:class|id|data-test\w*)(?==)")
DECLARATIONS = re.compile(r"<script\b.*?</script>|itemprop|itemscope|typeof=|:price:", re.DOTALL)
# With few sites, a free fit finds nonsense for rare features.
SIDE = "|".join(sorted(SIDE_KINDS))
PRICE_SIGNS = {
    rf"\w+:({SIDE}|old|recommended|struck|hidden|rating|title|heading|option|small|bracket|spoken|per)": -1,
    r"region:(related|card|frame|overlay|link)|in_list.*|beside_.*|marked_.*|shares_only_body|\w+>\d+": -1,
    r"side_.*|smaller_part|above_.*|repeated_as_.*|sentence|unclear_sign|no_sign(_or.*)?": -1,
    r"not_declared|declared_but_undercut|offer:(undercut|aside)|declared_old|page_sold_out": -1,
    r"\w+:(price|now|itemprop|start|main|each|gross)|near_button|below_(old|declared)|range": 1,
    r"declared(_in_script)?|in_description|first_near_title|page_of_product": 1,
}
OLD_PRICE_SIGNS = {
    r"\w+:(old|struck|regular)|declared_old|repeated_as_old": 1,
    rf"\w+:({SIDE}|hidden|rating|title|heading|related|recommended)": -1,
    r"\w+>\d+|many_times|\w+_sign|across_title|region:.*|in_list.*|side_.*": -1,
}


@dataclass
class Sample:
    """A card or a page with its right prices. `group` names its row in the figures, if it is scored."""

    folder: Path
    group: str | None
    scope: ProductScope
    prices: set[Decimal]
    old_prices: set[Decimal] | None  # None if they are not labelled
    weight: float = 1.0

    @property
    def candidates(self) -> list[PriceCandidate]:
        return self.scope.once(price_candidates)


@dataclass
class PriceChoice(Choice):
    sample: Sample | None = None
    options: list[PriceCandidate] | None = None


def amounts(label: str | list[str] | None, page: Page) -> set[Decimal]:
    texts = [text.strip() for text in ([label] if isinstance(label, str) else label or [])]
    return {Decimal(t) if re.fullmatch(r"[\d.]+", t) else read_money(t, LocaleHints(page)).amount for t in texts}


def cards_of(page: Page, records: list[dict[str, Any]]) -> Iterator[tuple[dict[str, Any], Element]]:
    """Each record's card: the largest element around its link or its title that holds no other record's."""
    places = defaultdict(list)
    for element in page.document.select("body a[href], body :is(a, h2, h3, h4, p, div, span):not(:has(div, p))"):
        places[fold_text(element.text)].append(element)
        places[page.absolute(element.attr("href") or "#")].append(element)
    found = []
    for record in records:
        link = page.absolute(record.get("link") or record.get("url") or record.get("product_url") or "#none")
        title = fold_text(record.get("title") or record.get("name") or record.get("product_name") or "#none")
        found.append(places.get(link) or places.get(title) or [])
    holders = Counter(node for own in found for node in {n for element in own for n in (element, *element.ancestors)})
    for record, own in zip(records, found, strict=True):
        tops = [[n for n in (element, *element.ancestors) if holders[n] == 1][-1:] for element in own]
        cards = Counter(
            top[0] for top in tops if top and isinstance(top[0], Element) and len(top[0].text.split()) < 400
        )
        if cards:
            yield record, max(cards, key=lambda card: (bool(SIGN.search(card.text)), cards[card]))


def card_samples(path: Path, group: str) -> Iterator[Sample]:
    page, labels = read_page(path)
    cards = list(cards_of(page, [record for record in labels["records"] if "price" in record or group == "shops"]))
    for is_altered in (False, True):
        if is_altered:
            page = Page(CLASSES.sub("x", page.source), page.url)
            cards = list(cards_of(page, [record for record, _ in cards]))
        whole = ProductScope(page)
        for record, card in cards:
            yield Sample(
                path.parent,
                None if is_altered else group,
                whole.card((card,)),
                amounts(record.get("price"), page),
                amounts(record.get("old_price"), page) if group == "shops" else None,
                ALTERED_WEIGHT if is_altered else 1,
            )


def page_samples(path: Path, group: str) -> Iterator[Sample]:
    """A product's page as it is, without what it declares, and also without its price."""
    page, labels = read_page(path)
    if "price" not in labels["records"][0]:
        return
    prices = amounts(labels["records"][0]["price"], page)
    sample = Sample(path.parent, group, ProductScope(page), prices, None)
    yield sample
    plain = Page(DECLARATIONS.sub("", page.source), page.url)
    candidates = (undeclared := ProductScope(plain)).once(price_candidates)
    if own := [c for c in candidates if c.amount in prices]:
        yield replace(sample, group=f"{group}, undeclared", scope=undeclared, weight=ALTERED_WEIGHT)
        gone = {c.amount for one in own if "in_list_of_cards" not in one.features for c in one.near} | prices
        elements = [c.shown.element for c in candidates if c.shown and c.amount in gone]
        removed: frozenset[Node] = frozenset(node for element in elements for node in element.descendants)
        unpriced = ProductScope(plain, removed=removed)
        yield Sample(path.parent, f"{group}, price removed", unpriced, set(), None, ALTERED_WEIGHT / 2)


def real_samples(corpus: Path) -> list[Sample]:
    cards, pages = [], []
    for path in sorted([*corpus.glob("shops/*/*.html"), *corpus.glob("lists/*/*.html")]):
        if path.parts[-3] == "shops" or '"price"' in path.with_suffix(".json").read_text("utf-8"):
            cards += card_samples(path, path.parts[-3])
            whole = ProductScope(read_page(path)[0])
            pages.append(Sample(path.parent, "list as a page", whole, set(), None, ALTERED_WEIGHT))
    for path in sorted(corpus.glob("products/*/*.html")):
        pages += page_samples(path, f"products.{path.parent.name.partition('--')[0]}")
    for folder in sorted(corpus.glob("details/*")):
        pages += [sample for path in sorted(folder.glob("*.html"))[:3] for sample in page_samples(path, "details")]
    for samples in (cards, pages):
        # A site with many pages counts for more, but not in proportion.
        counts = Counter(site_of(sample.folder) for sample in samples if sample.weight == 1)
        for sample in samples:
            sample.weight /= max(1, counts[site_of(sample.folder)]) ** (1 if samples is cards else 0.5)
    return cards + pages


def made_up_samples(seed: int = 0) -> Iterator[Sample]:
    cards, pages = made_up_cards(MADE_UP_CARDS, seed), made_up_product_pages(MADE_UP_PAGES, seed)
    for group, made, weight in (("cards", cards, MADE_UP_CARD_WEIGHT), ("pages", pages, MADE_UP_PAGE_WEIGHT)):
        for one in made:
            scope = ProductScope(page := Page(one.html))
            scope = scope.card(tuple(page.document.select("li"))) if made is cards else scope
            prices, old_prices = ({amount} if amount else set() for amount in (one.price, one.old_price))
            yield Sample(MADE_UP, f"made-up {group}", scope, prices, old_prices, weight / len(made))


def choice_of(sample: Sample, options: list[tuple[PriceCandidate, set[str]]], right: set[Decimal]) -> PriceChoice:
    """The last candidate, which has no features, stands for no amount."""
    rightness = np.array([*(candidate.amount in right for candidate, _ in options), not right], dtype=float)
    rows = [*(dict.fromkeys(sorted(features), 1.0) for _, features in options), {}]
    return PriceChoice(sample.folder, rows, rightness, sample.weight, sample, [candidate for candidate, _ in options])


def price_choices(samples: list[Sample]) -> list[PriceChoice]:
    return [choice_of(sample, [(c, c.features) for c in sample.candidates], sample.prices) for sample in samples]


def old_price_choices(samples: list[Sample]) -> Iterator[PriceChoice]:
    for sample in samples:
        shown = [c for c in sample.candidates if c.amount in sample.prices and c.shown]
        if shown and sample.old_prices is not None:
            price = max(shown, key=lambda c: ("in_list_of_cards" not in c.features, c.is_plain, not c.is_old))
            yield choice_of(sample, old_price_options(sample.scope, price), sample.old_prices)


def signs_of(choices: list[PriceChoice], patterns: dict[str, int]) -> dict[str, int]:
    names = {name for choice in choices for each in choice.candidates for name in each}
    return {name: sign for name in names for pattern, sign in patterns.items() if re.fullmatch(pattern, name)}


def report(title: str, scored: Iterable[tuple[Any, Vector]], is_old: bool, verbose: bool) -> None:
    """Print each group's shares of outcomes: means over sites for cards, and over pages for pages."""
    groups: dict[str, dict[Path, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for choice, scores in scored:
        sample = choice.sample
        right = sample.old_prices if is_old else sample.prices
        if sample.group is None:
            continue
        order = ranked(zip(choice.options, scores.tolist(), strict=False))
        try:
            best = order[0].candidate if is_old else decide(order)
            outcome = "right" if (best.amount in right if best else not right) else "wrong" if best else "missed"
        except Unreadable:
            outcome = "doubt"
        groups[sample.group][sample.folder][outcome] += 1
        if verbose and outcome != "right" and sample.folder != MADE_UP:
            top = [f"{one.candidate and one.candidate.amount} {one.probability:.2f}" for one in order[:3]]
            print(f"  {outcome} {sample.group} {sample.folder.name}: {[*map(str, right)]} {top}")
    for group, folders in sorted(groups.items()):
        shares = (
            f"{outcome}={np.mean([counts[outcome] / counts.total() for counts in folders.values()]):.3f}"
            for outcome in ("right", "wrong", "missed", "doubt")
        )
        print(f"{title:26} {group:32}", *shares, f"n={sum(counts.total() for counts in folders.values())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--hold-out", action="store_true", help="also score each site by weights fitted without it")
    parser.add_argument("--write", action="store_true", help="write the weights into the package")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the mistakes")
    args = parser.parse_args()
    samples = [*real_samples(args.corpus), *made_up_samples()]
    models = (
        ("PRICE_WEIGHTS", price_choices(samples), PRICE_SIGNS),
        ("OLD_PRICE_WEIGHTS", list(old_price_choices(samples)), OLD_PRICE_SIGNS),
    )
    for name, choices, patterns in models:
        signs, is_old = signs_of(choices, patterns), patterns is OLD_PRICE_SIGNS
        weights = fit(choices, signs, SHRINKAGE)
        title = "old price" if is_old else "price"
        report(
            f"{title}, fitted", ((c, c.scores(weights)) for c in choices), is_old, args.verbose and not args.hold_out
        )
        if args.hold_out:
            report(f"{title}, held out", cross_validated(choices, signs, SHRINKAGE), is_old, args.verbose)
        if args.write:
            write(price_weights, name, {key: weights[key] for key in sorted(weights) if abs(weights[key]) >= 0.005})


if __name__ == "__main__":
    main()
