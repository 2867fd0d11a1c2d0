"""Fit the weights that rank a page's candidate lists, and cross-validate them by site.

    python tools/fit_discovery.py CORPUS [--hold-out] [--write]

CORPUS has lists/SITE/*.html with the labelled records in *.json beside each page. Pages with one labelled record,
in details/ and redesigns/, teach what a page with no list looks like. It needs NumPy.
"""

from __future__ import annotations

import argparse
import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from made_up_pages import Labels, made_up_pages
from numpy.typing import NDArray

from pagelog.learning.discovery import weights as weights_module
from pagelog.learning.discovery.list_features import Features, page_features
from pagelog.learning.discovery.list_ranking import BENEFIT_OF_DOUBT, ranked_lists
from pagelog.learning.discovery.spans import BoxSpan
from pagelog.page import Page
from pagelog.page.boxes import BoxTree

Vector = NDArray[np.float64]

FOLDS = 8
STEPS = 400
STEP_SIZE = 0.08
SHRINKAGE = 0.02
SHARPNESS = 12.0  # how much more a candidate is wanted for being a little more right
PAGES_OF_A_SITE = 3
NO_LIST_SHARE = 0.4  # of a list site's weight
MADE_UP, MADE_UP_PAGES, MADE_UP_WEIGHT = Path("made-up"), 800, 0.1
HELD_SHARE = 0.6  # of a labelled record's values, in a record that matches it
LUMP = 4  # a record that holds so many labelled ones matches none

# With so few sites a free fit finds nonsense, such as that prices count against a list. These keep their signs.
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


@dataclass
class Case:
    """A page's choices, of which the last is "no list", and how right each is."""

    folder: Path
    choices: list[Features]
    rightness: Vector
    weight: float
    has_list: bool

    @property
    def site(self) -> str:
        return site_of(self.folder)


def site_of(folder: Path) -> str:
    """Folders are named SOURCE--SITE-VARIANT. A site's templates and years must not be split between folds."""
    name = folder.name.partition("--")[2]
    return re.sub(r"(?<=[a-z]{2})(\d+|ctapp|ctcl|ag|appct)$", "", re.split(r"[-.]", name)[0])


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


def case_of(page: Page, records: Labels, folder: Path, weight: float) -> Case:
    tree = page.index.boxes
    candidates = ranked_lists(page, tree)
    has_list = len(records) > 1
    labelled = [needles_of(record) for record in records] if has_list else []
    right = [rightness([content_of(span, tree) for span in each.spans], labelled) for each in candidates]
    choices = [*(each.features for each in candidates), page_features(page, tree)]
    return Case(
        folder, choices, np.array([*right, float(not has_list)]), weight * (has_list or NO_LIST_SHARE), has_list
    )


def read_case(path: Path, weight: float) -> Case:
    labels = json.loads(path.with_suffix(".json").read_text("utf-8"))
    page = Page(path.read_bytes().decode(labels["encoding"], "replace"), url=labels["url"])
    return case_of(page, labels["records"], path.parent, weight)


def read_cases(corpus: Path) -> Iterator[Case]:
    for folder in sorted([*corpus.glob("lists/*"), *corpus.glob("details/*"), *corpus.glob("redesigns/*")]):
        paths = sorted(folder.glob("*.html"))[:PAGES_OF_A_SITE]
        for path in paths:
            case = read_case(path, 1 / len(paths))
            # A list page may happen to hold one record.
            if case.has_list or folder.parent.name != "lists":
                yield case
    for text, records in made_up_pages(MADE_UP_PAGES):
        yield case_of(Page(text), records, MADE_UP, MADE_UP_WEIGHT)


def matrix(case: Case, names: list[str]) -> Vector:
    return np.array([[choice.get(name, 0.0) for name in names] for choice in case.choices], dtype=float)


def fit(cases: list[Case], names: list[str]) -> Vector:
    """Softmax regression with Adam: raise the probability of each page's most right choices."""
    cases = [case for case in cases if case.rightness.max() > HELD_SHARE]
    rows = np.vstack([matrix(case, names) for case in cases])
    scale = np.maximum(rows.std(axis=0), 0.3)
    rows /= scale
    counts = [len(case.choices) for case in cases]
    starts = np.cumsum([0, *counts[:-1]])
    wanted = np.concatenate([np.exp(SHARPNESS * (case.rightness - case.rightness.max())) for case in cases])
    shares = np.repeat([case.weight for case in cases], counts) / sum(case.weight for case in cases)

    def normalised(values: Vector) -> Vector:
        return values / np.repeat(np.add.reduceat(values, starts), counts)

    signs = np.array([(name in HELPS) - (name in HURTS) for name in names])
    weights, speed, spread = np.zeros((3, len(names)))
    for step in range(1, STEPS + 1):
        odds = np.exp(rows @ weights)
        slope = rows.T @ (shares * (normalised(odds) - normalised(odds * wanted))) + SHRINKAGE * weights
        speed, spread = 0.9 * speed + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights = weights - STEP_SIZE * (1 - step / STEPS) * speed / (np.sqrt(spread) + 1e-8)
        weights[signs * weights < 0] = 0
    return weights / scale


def cross_validated(cases: list[Case], names: list[str]) -> Iterator[tuple[Case, Vector]]:
    for fold in range(FOLDS):
        inside = [zlib.crc32(case.site.encode()) % FOLDS == fold and case.folder != MADE_UP for case in cases]
        weights = fit([case for case, held in zip(cases, inside, strict=True) if not held], names)
        yield from ((case, matrix(case, names) @ weights) for case, held in zip(cases, inside, strict=True) if held)


def report(what: str, scored: list[tuple[Case, Vector]]) -> None:
    def mean(values: list[tuple[float, Case]]) -> float:
        return sum(value * case.weight for value, case in values) / max(1e-9, sum(case.weight for _, case in values))

    scored = [(case, np.append(scores[:-1] + BENEFIT_OF_DOUBT, scores[-1])) for case, scores in scored]
    lists = [(case, scores) for case, scores in scored if case.has_list]
    first = mean([(case.rightness[scores.argmax()], case) for case, scores in lists])
    best = mean([(case.rightness.max(), case) for case, _ in lists])
    others = [(case.rightness[scores.argmax()], case) for case, scores in scored if not case.has_list]
    told = f", pages with no list told {mean(others):.3f}" if others else ""
    print(f"{what}: first choice {first:.3f}, best candidate {best:.3f}{told}")


def write(names: list[str], weights: Vector) -> None:
    lines = [f'    "{name}": {weight:.2f},' for name, weight in zip(names, weights, strict=True)]
    head = '"""The weight of each feature of a candidate list. tools/fit_discovery.py writes this file."""'
    Path(weights_module.__file__).write_text("\n".join([head, "", "WEIGHTS = {", *lines, "}", ""]))


def is_held(case: Case, held: list[Path]) -> bool:
    """A redesign's pages may have the template of one of its site's lists."""
    return case.folder in held or (case.folder.parent.name == "redesigns" and case.site in map(site_of, held))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--hold-out", action="store_true", help="fit without every third list folder, and score those")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    args = parser.parse_args()
    held = sorted(args.corpus.glob("lists/*"))[::3] if args.hold_out else []
    cases = list(read_cases(args.corpus))
    names = list(dict.fromkeys(name for case in cases for choice in case.choices for name in choice))
    fitted = [case for case in cases if not is_held(case, held)]
    weights = fit(fitted, names)
    report("fitted", [(case, matrix(case, names) @ weights) for case in fitted if case.folder != MADE_UP])
    report("cross-validated by site", list(cross_validated(fitted, names)))
    if held:
        report("held out", [(case, matrix(case, names) @ weights) for case in cases if case.folder in held])
    if args.write:
        write(names, weights)


if __name__ == "__main__":
    main()
