"""Fit the weights that choose one of several candidates, and cross-validate them by site. It needs NumPy."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagelog.page import Page

Vector = NDArray[np.float64]
Weights = dict[str, float]

FOLDS = 8
STEPS = 400
STEP_SIZE = 0.08
SHRINKAGE = 0.02
SHARPNESS = 12.0  # how much more a candidate is wanted for being a little more right
LEARNABLE = 0.6  # a choice teaches nothing unless one of its candidates is this right
MADE_UP = Path("made-up")  # the folder of what is always trained on, and never scored


@dataclass
class Choice:
    """One decision: each candidate's features, and how right it is, from 0 to 1."""

    folder: Path
    candidates: Sequence[Mapping[str, float]]
    rightness: Vector
    weight: float = 1.0

    def matrix(self, names: Sequence[str]) -> Vector:
        return np.array([[each.get(name, 0.0) for name in names] for each in self.candidates], dtype=float)

    def scores(self, weights: Weights) -> Vector:
        return self.matrix(list(weights)) @ np.array(list(weights.values()))


def read_page(path: Path) -> tuple[Page, dict[str, Any]]:
    """A saved page, and the labels beside it."""
    labels = json.loads(path.with_suffix(".json").read_text("utf-8"))
    url = labels["url"] or "https://site.example/list/"
    return Page(path.read_bytes().decode(labels["encoding"], "replace"), url=url), labels


def site_of(folder: Path) -> str:
    """Folders are named SOURCE--SITE-VARIANT. A site's templates and years must not be split between folds."""
    name = re.sub(r"^(?:same|new|emptied|article)--(\w+)-", r"\1--", folder.name).partition("--")[2]
    return re.sub(r"(?<=[a-z]{2})(\d+|ctapp|ctcl|ag|appct)$", "", re.split(r"[-.]", name)[0])


def fit(choices: Sequence[Choice], signs: Mapping[str, int], shrinkage: float = SHRINKAGE) -> Weights:
    """Softmax regression with Adam: raise the probability of the most right candidates.

    With few sites a free fit finds nonsense, so a feature in `signs` keeps its sign.
    """
    names = list(dict.fromkeys(name for choice in choices for each in choice.candidates for name in each))
    choices = [choice for choice in choices if choice.rightness.max() > LEARNABLE]
    rows = np.vstack([choice.matrix(names) for choice in choices])
    scale = np.maximum(rows.std(axis=0), 0.3)
    rows /= scale
    counts = [len(choice.candidates) for choice in choices]
    starts = np.cumsum([0, *counts[:-1]])
    wanted = np.concatenate([np.exp(SHARPNESS * (choice.rightness - choice.rightness.max())) for choice in choices])
    shares = np.repeat([choice.weight for choice in choices], counts) / sum(choice.weight for choice in choices)

    def normalised(values: Vector) -> Vector:
        return values / np.repeat(np.add.reduceat(values, starts), counts)

    sign = np.array([signs.get(name, 0) for name in names])
    weights, speed, spread = np.zeros((3, len(names)))
    for step in range(1, STEPS + 1):
        odds = np.exp(rows @ weights)
        slope = rows.T @ (shares * (normalised(odds) - normalised(odds * wanted))) + shrinkage * weights
        speed, spread = 0.9 * speed + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights = weights - STEP_SIZE * (1 - step / STEPS) * speed / (np.sqrt(spread) + 1e-8)
        weights[sign * weights < 0] = 0
    return dict(zip(names, (weights / scale).tolist(), strict=True))


def cross_validated(
    choices: Sequence[Choice], signs: Mapping[str, int], shrinkage: float = SHRINKAGE
) -> Iterator[tuple[Choice, Vector]]:
    """Each choice with its candidates' scores, by weights that were fitted without its site."""
    folds = [None if each.folder == MADE_UP else zlib.crc32(site_of(each.folder).encode()) % FOLDS for each in choices]
    for fold in range(FOLDS):
        weights = fit([choice for choice, own in zip(choices, folds, strict=True) if own != fold], signs, shrinkage)
        yield from ((choice, choice.scores(weights)) for choice, own in zip(choices, folds, strict=True) if own == fold)


def first_choice(scored: Sequence[tuple[Choice, Vector]]) -> float:
    """The mean rightness of the candidates with the highest scores."""
    right = sum(choice.weight * choice.rightness[scores.argmax()] for choice, scores in scored)
    return float(right / max(1e-9, sum(choice.weight for choice, _ in scored)))


def write(module: ModuleType, name: str, weights: Weights, digits: int = 2) -> None:
    """Replace one dictionary in a file of weights."""
    path, lines = Path(module.__file__ or ""), "".join(f'    "{key}": {weights[key]:.{digits}f},\n' for key in weights)
    path.write_text(
        re.sub(rf"^{name} = {{.*?^}}", f"{name} = {{\n{lines}}}", path.read_text(), count=1, flags=re.M | re.S)
    )
