"""Score how likely a column of other records' values is to be the same field as a known one, from about 0 to 1."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from math import exp, sqrt
from statistics import fmean

from pagelog.learning.repair.field_profiles import FieldProfile, form_similarity
from pagelog.learning.repair.value_context import SEVERAL_LINES, SIDE_LINK, ValueContext
from pagelog.learning.signals.sampling import shares
from pagelog.learning.signals.similarity import cosine, dice
from pagelog.page.folding import fold_text

# The weights of what the values say, and of what their surroundings say.
TEXT_WEIGHTS = {"shape": 3.0, "characters": 1.5, "length": 1.5, "words": 1.5}
LINK_WEIGHTS = {"shape": 1.0, "length": 0.5, "words": 2.0, "caption": 3.0}
CONTEXT_WEIGHTS = {"roles": 2.0, "before": 1.0, "after": 1.0, "place": 1.0, "share": 1.0, "variety": 2.0, "fill": 2.0}
PROSE_WORDS = 0.6  # the words that free texts share are those of a topic, which may well change
VALUE_SHARE = 0.55
ROLE_COSTS = {SIDE_LINK: 0.06, SEVERAL_LINES: 0.05}
EMPTIER = 0.15  # for a column that has none of a field's fill
SAME_LABEL = 0.15
OTHER_LABEL = -0.06
LABEL_OVERLAP = 0.6  # of their letters, for two labels to say the same
MONOTONY = 0.6  # a column that lacks this much of a field's variety is not that field
SAME_NAMES = 0.08
SAME_TYPE = 0.85  # two dates, or two prices, are at least this alike, however they are written
OTHER_TYPE = 0.5  # what is left of the similarity of a date or a price to something else
STRICT_TYPES = {"date": "date", "datetime": "date", "money": "money"}


def field_similarity(old: FieldProfile, new: FieldProfile) -> float:
    if not old.filled or not new.filled or not _are_comparable(old, new):
        return 0.0
    mixed = VALUE_SHARE * text_similarity(old, new) + (1 - VALUE_SHARE) * _context_similarity(old, new)
    label = {True: SAME_LABEL, False: OTHER_LABEL, None: 0.0}[same_label(old, new)]
    changes = sum(cost * abs(old.roles.get(role, 0.0) - new.roles.get(role, 0.0)) for role, cost in ROLE_COSTS.items())
    changes += EMPTIER * max(0.0, old.fill - new.fill)
    return mixed - changes + label + SAME_NAMES * _class_similarity(old, new)


def text_similarity(old: FieldProfile, new: FieldProfile) -> float:
    signs = {
        "shape": form_similarity(new.texts, old.texts),
        "characters": sum(min(share, new.characters.get(kind, 0.0)) for kind, share in old.characters.items()),
        "length": exp(-abs(old.length - new.length)),
        "words": max(cosine(old.words, new.words), PROSE_WORDS * old.is_prose * new.is_prose),
    }
    if old.is_link:
        return _weighed(signs | {"caption": _caption_similarity(old, new)}, LINK_WEIGHTS)
    similarity = _weighed(signs, TEXT_WEIGHTS)
    ours, theirs = STRICT_TYPES.get(old.guessed_type), STRICT_TYPES.get(new.guessed_type)
    if ours and ours == theirs:
        return SAME_TYPE + (1 - SAME_TYPE) * similarity
    return similarity * OTHER_TYPE if ours != theirs and signs["shape"] < SAME_TYPE else similarity


def same_label(old: FieldProfile, new: FieldProfile) -> bool | None:
    """Whether the two have the same label, or None unless both have one."""
    if not old.label or not new.label:
        return None
    common = SequenceMatcher(None, old.label, new.label).find_longest_match().size
    return common >= LABEL_OVERLAP * min(len(old.label), len(new.label))


def has_name(name: str, new: FieldProfile) -> float:
    """Whether a field's name is in a column's label or classes."""
    words = re.findall(r"[^\W\d_]{4,}", name.casefold())
    return float(any(word in text.casefold() for word in words for text in (new.label, *new.names)))


def relation_change(old: FieldProfile, new: FieldProfile, other_old: FieldProfile, other_new: FieldProfile) -> float:
    """How much a field's relation to another has changed: whether its text or its link holds the other's value."""
    if not other_new.filled:
        return 0.0
    return abs(_holding(old, other_old) - _holding(new, other_new))


def _holding(outer: FieldProfile, inner: FieldProfile) -> float:
    holds = [
        inner.cells[row][0].key in (fold_text(context.caption) if outer.is_link else outer.cells[row][0].key)
        for row, context in zip(outer.sample, outer.contexts, strict=True)
        if inner.cells.get(row)
    ]
    return fmean(holds) if holds else 0.0


def _are_comparable(old: FieldProfile, new: FieldProfile) -> bool:
    is_image = [each.roles.get("image", 0.0) > 0.5 for each in (old, new)]
    has_places = all(each.cells[each.sample[0]][0].element is not None for each in (old, new))
    is_monotonous = len(new.filled) > 3 and len(old.filled) > 2 and old.variety - new.variety > MONOTONY
    is_named = old.guessed_type not in STRICT_TYPES and not same_label(old, new)
    return (
        old.is_link == new.is_link
        and not (has_places and is_image[0] != is_image[1])
        and not (is_monotonous and is_named)
    )


def _context_similarity(old: FieldProfile, new: FieldProfile) -> float:
    roles = (abs(old.roles.get(role, 0.0) - new.roles.get(role, 0.0)) for role in old.roles | new.roles)
    places = [fmean(context.place for context in each.contexts) for each in (old, new)]
    shares_of = [fmean(context.share for context in each.contexts) for each in (old, new)]
    signs = {
        "roles": exp(-sum(roles) / 2),
        "before": _trait_similarity(old, new, lambda context: _traits(context.before[::-1])),
        "after": _trait_similarity(old, new, lambda context: _traits(context.after)),
        "place": 1 - abs(places[0] - places[1]),
        "share": 1 - abs(shares_of[0] - shares_of[1]),
        "variety": 1 - abs(old.variety - new.variety) * (min(len(old.filled), len(new.filled)) > 2),
        "fill": 1 - abs(old.fill - new.fill),
    }
    return _weighed(signs, CONTEXT_WEIGHTS)


def _caption_similarity(old: FieldProfile, new: FieldProfile) -> float:
    ours, theirs = ([context.caption for context in each.contexts if context.caption] for each in (old, new))
    if not ours or not theirs:
        return float(not ours and not theirs)
    varieties = [len(set(captions)) / len(captions) for captions in (ours, theirs)]
    return sqrt(form_similarity(theirs, ours)) * (1 - abs(varieties[0] - varieties[1]) / 2)


def _trait_similarity(old: FieldProfile, new: FieldProfile, traits: Callable[[ValueContext], Iterable[str]]) -> float:
    return cosine(shares(map(traits, old.contexts)), shares(map(traits, new.contexts)))


def _traits(text: str) -> list[str]:
    """The traits of the text beside a value, read outwards from the value."""
    mask = re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", text[:40]))
    return [f"text {text[:8]}", f"mask {mask[:1]}", f"mask {mask[:4]}.", f"size {len(text).bit_length()}"]


def _class_similarity(old: FieldProfile, new: FieldProfile) -> float:
    """The words that their classes share. A new class often has one of the old, as `tile-price` has of `price`."""
    words = [
        {word for name in each.names if name[0] == "." for word in re.findall(r"[a-z]{3,}", name.lower())}
        for each in (old, new)
    ]
    return dice(*words) if all(words) else 0.0


def _weighed(signs: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weight * signs[name] for name, weight in weights.items()) / sum(weights.values())
