"""Fit the weights that rank a page's candidate lists, and cross-validate them by site.

    python tools/fit_discovery.py CORPUS [--hold-out] [--write]

CORPUS has lists/SITE/*.html and shops/SITE/*.html, with the labelled records in *.json beside each page. Pages with one
labelled record, in details/, products/ and redesigns/, teach what a page with no list looks like. It needs NumPy.
"""

from __future__ import annotations

import argparse
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from made_up_pages import Labels, made_up_pages
from softmax import MADE_UP, Choice, Vector, cross_validated, first_choice, fit, read_page, site_of, write

from pagelog.learning.discovery import weights as weights_module
from pagelog.learning.discovery.list_features import page_features
from pagelog.learning.discovery.list_ranking import BENEFIT_OF_DOUBT, ranked_lists
from pagelog.learning.discovery.spans import BoxSpan
from pagelog.page import Page
from pagelog.page.boxes import BoxTree

PAGES_OF_A_SITE = 3
NO_LIST_SHARE = 0.4  # of a list site's weight
MADE_UP_PAGES, MADE_UP_WEIGHT = 800, 0.1
PRODUCT_WEIGHT = 0.3  # there are many such pages, and most are known by other means
HELD_SHARE = 0.6  # of a labelled record's values, in a record that matches it
LUMP = 4  # a record that holds so many labelled ones matches none

HELPS = set(
    """count page_share log_page_share dense alike least_alike one_parent one_path one_class own_link link_length
    image heading price date distinct same_start same_end in_main run_from_title record_class
    content_share log_content_share one_title under_header pager_follows on_topic""".split()  # noqa: SIM905
)
HURTS = set(
    """pair few huge_records tiny_records uneven largest smallest all_linked before_title holds_title odd one_field
    similar_left_out any_similar_left_out inner_list many_headings in_navigation in_margin in_aside run_leftover
    menu prose prose_beside parts_left_out
    groups_records within_a_record hard_to_name same_class_left_out near_similar_left_out run_across_rule
    some_untitled titles_left_out any_title_left_out holds_header""".split()  # noqa: SIM905
)


SIGNS = dict.fromkeys(HELPS, 1) | dict.fromkeys(HURTS, -1)


def squash(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", unquote(text)).casefold().split())


def needles_of(record: Mapping[str, object]) -> list[str]:
    values = [part for value in record.values() for part in (value if isinstance(value, list) else [value])]
    if record.keys() == {"text"}:
        values = str(values[0]).split()
    return [squash(re.sub(r"^(https?:)?//[^/]+/(?=.)", "", str(value))) for value in values if value]


def content_of(span: BoxSpan, tree: BoxTree) -> str:
    leaves = tree.leaves[span[0].start : span[-1].end]
    links = dict.fromkeys(leaf.href for leaf in leaves if leaf.href)
    nodes = (node for box in span if box.tag[0] != "#" for node in box.node.iter_elements(("a", "img"), True))
    attributes = [node.attr(name) or "" for node in nodes for name in ("href", "src", "title")]
    return squash("".join([*tree.texts[span[0].start : span[-1].end], *links, *attributes]))


def rightness(contents: list[str], labelled: list[list[str]]) -> float:
    """The F1 of the records, each counted by the share of its labelled values that it holds."""
    shares = {}
    for i, needles in enumerate(labelled):
        for j, content in enumerate(contents):
            if (share := sum(needle in content for needle in needles) / max(1, len(needles))) >= HELD_SHARE:
                shares[i, j] = share
    whole = Counter(j for (_, j), share in shares.items() if share == 1)
    matched: dict[int, float] = {}
    taken = set()
    for i, j in sorted(shares, key=lambda pair: (-shares[pair], abs(pair[0] - pair[1]))):
        if i not in matched and j not in taken and whole[j] < LUMP:
            matched[i] = (1 + shares[i, j]) / 2
            taken.add(j)
    return 2 * sum(matched.values()) / (len(contents) + len(labelled))


def case_of(page: Page, records: Labels, folder: Path, weight: float) -> Choice:
    """A page's candidate lists, and last the choice of no list."""
    tree = page.index.boxes
    candidates = ranked_lists(page, tree)
    has_list = len(records) > 1
    labelled = [needles_of(record) for record in records] if has_list else []
    right = [rightness([content_of(span, tree) for span in each.spans], labelled) for each in candidates]
    choices = [*(each.features for each in candidates), page_features(page, tree)]
    return Choice(folder, choices, np.array([*right, float(not has_list)]), weight * (has_list or NO_LIST_SHARE))


def read_cases(corpus: Path) -> Iterator[Choice]:
    for folder in sorted([*corpus.glob("lists/*"), *corpus.glob("details/*"), *corpus.glob("redesigns/*")]):
        paths = sorted(folder.glob("*.html"))[:PAGES_OF_A_SITE]
        for path in paths:
            page, labels = read_page(path)
            # A list page may happen to hold one record.
            if len(labels["records"]) > 1 or folder.parent.name != "lists":
                yield case_of(page, labels["records"], folder, 1 / len(paths))
    for folder in sorted(corpus.glob("shops/*")):  # their prices are labelled as amounts, and not as shown
        page, labels = read_page(min(folder.glob("*.html")))
        yield case_of(page, [{"title": one["title"], "link": one.get("link")} for one in labels["records"]], folder, 1)
    for folder in sorted(corpus.glob("products/*")):
        yield case_of(read_page(min(folder.glob("*.html")))[0], [], folder, PRODUCT_WEIGHT)
    for text, records in made_up_pages(MADE_UP_PAGES):
        yield case_of(Page(text), records, MADE_UP, MADE_UP_WEIGHT)


def report(what: str, scored: list[tuple[Choice, Vector]]) -> None:
    scored = [(case, np.append(scores[:-1] + BENEFIT_OF_DOUBT, scores[-1])) for case, scores in scored]
    lists, others = ([each for each in scored if each[0].rightness[-1] == no_list] for no_list in (0, 1))
    best = first_choice([(case, case.rightness) for case, _ in lists])
    told = f", pages with no list told {first_choice(others):.3f}" if others else ""
    print(f"{what}: first choice {first_choice(lists):.3f}, best candidate {best:.3f}{told}")


def is_held(case: Choice, held: list[Path]) -> bool:
    """A redesign's pages may have the template of one of its site's lists."""
    return case.folder in held or (
        case.folder.parent.name == "redesigns" and site_of(case.folder) in map(site_of, held)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--hold-out", action="store_true", help="fit without every third list folder, and score those")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    args = parser.parse_args()
    held = sorted(args.corpus.glob("lists/*"))[::3] if args.hold_out else []
    cases = list(read_cases(args.corpus))
    fitted = [case for case in cases if not is_held(case, held)]
    weights = fit(fitted, SIGNS)
    report("fitted", [(case, case.scores(weights)) for case in fitted if case.folder != MADE_UP])
    report("cross-validated by site", list(cross_validated(fitted, SIGNS)))
    if held:
        report("held out", [(case, case.scores(weights)) for case in cases if case.folder in held])
    if args.write:
        write(weights_module, "LIST_WEIGHTS", weights)


if __name__ == "__main__":
    main()
