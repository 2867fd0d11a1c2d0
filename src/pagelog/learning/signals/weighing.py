"""Score a candidate by its features, with weights that a script in tools/ has fitted."""

from collections.abc import Mapping

Features = dict[str, float]


def weigh(features: Features, weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())
