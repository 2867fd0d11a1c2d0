"""Fit the weights that choose a discovered list's title column, and cross-validate them by site.

    python tools/fit_titles.py CORPUS [--write]

It learns from the pages in CORPUS's lists/, shops/ and redesigns/ whose labelled records have a `title` or a `name`.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from softmax import Choice, cross_validated, first_choice, fit, read_page, write

from pagelog.learning.discovery import column_roles, find_lists
from pagelog.learning.discovery import weights as weights_module
from pagelog.page.folding import fold_text

SIGNS = dict.fromkeys(("in_heading", "linked", "named_title", "stressed", "linked_like_picture", "variety", "fill"), 1)
SIGNS |= dict.fromkeys(("address", "small_print", "prose", "texts_before"), -1)


def choices_in(path: Path, weight: float) -> Iterator[Choice]:
    """The choice of a title that discovery faces in the page's main list."""
    page, labels = read_page(path)
    titles = {fold_text(str(one[name])) for one in labels["records"] for name in ("title", "name") if one.get(name)}
    if len(titles) < 2:
        return
    with patch.object(column_roles, "title_features", wraps=column_roles.title_features) as asked:
        find_lists(page, limit=1)
    for call in asked.call_args_list[:1]:
        features, count = column_roles.title_features(*call.args), call.args[2].count
        right = [sum(fold_text(value) in titles for value in column.values.values()) / count for column in features]
        if len(right) > 1 and max(right) > 0.5:
            yield Choice(path.parent, list(features.values()), np.array(right) / max(right), weight)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    args = parser.parse_args()
    choices: list[Choice] = []
    for folder in sorted(
        folder for kind in ("lists", "shops", "redesigns") for folder in args.corpus.glob(f"{kind}/*")
    ):
        paths = sorted(folder.glob("*.html"))[: 2 if folder.parent.name == "redesigns" else 1]
        choices += (choice for path in paths for choice in choices_in(path, 1 / len(paths)))
    weights = fit(choices, SIGNS)
    print(f"{len(choices)} lists, fitted: {first_choice([(choice, choice.scores(weights)) for choice in choices]):.3f}")
    print(f"cross-validated by site: {first_choice(list(cross_validated(choices, SIGNS))):.3f}")
    if args.write:
        write(weights_module, "TITLE_WEIGHTS", weights)


if __name__ == "__main__":
    main()
