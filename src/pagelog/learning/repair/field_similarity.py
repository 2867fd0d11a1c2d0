"""Score how likely a column of other records' values is to be the same field as a known one, from about 0 to 1."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from math import exp, sqrt

from pagelog.learning.repair.field_profiles import FieldProfile, form_similarity
from pagelog.learning.repair.value_context import SEVERAL_LINES, SIDE_LINK, ValueContext
from pagelog.learning.signals.sampling import USUAL, mean, shares
from pagelog.learning.signals.similarity import cosine, dice
from pagelog.page.folding import fold_text
from pagelog.roles.evidence import Features, weigh

# These are set by hand. Weights fitted to the labelled redesigns ranked columns no better, and confirmed wrong repairs.
FIELD_WEIGHTS = {
    "text_form": 0.22,
    "text_length": 0.11,
    "text_words": 0.11,
    "text_characters": 0.11,
    "link_form": 0.085,
    "link_length": 0.042,
    "link_words": 0.169,
    "link_caption": 0.254,
    "context_roles": 0.09,
    "context_before": 0.045,
    "context_after": 0.045,
    "context_place": 0.045,
    "context_share": 0.045,
    "context_variety": 0.09,
    "context_fill": 0.09,
    "same_label": 0.15,
    "other_label": -0.06,
    "same_classes": 0.08,
    "side_link_change": -0.06,
    "lines_change": -0.05,
    "emptier": -0.15,
}
LIKELY_SAME = 0.75  # the similarity from which a column is taken for the field, with nothing else to go by
PROSE_WORDS = 0.6  # the words that free texts share are those of a topic, which may well change
SAME_TYPE = 0.85  # two dates, or two prices, are at least this alike, however they are written
OTHER_TYPE = 0.5  # what is left of the similarity of a date or a price to something else
STRICT_TYPES = {"date": "date", "datetime": "date", "money": "money"}


def field_similarity(old: FieldProfile, new: FieldProfile) -> float:
    """The weights are scaled so that a column just like the field, with no label or class in common, scores 1."""
    return weigh(field_features(old, new), FIELD_WEIGHTS)


def text_similarity(old: FieldProfile, new: FieldProfile) -> float:
    """The similarity of the values alone."""
    features = _value_features(old, new)
    return weigh(features, FIELD_WEIGHTS) / sum(FIELD_WEIGHTS[name] for name in features)


def field_features(old: FieldProfile, new: FieldProfile) -> Features:
    """None for a column that cannot be the field at all."""
    if not old.filled or not new.filled or not _are_comparable(old, new):
        return {}
    changes = {role: abs(old.roles.get(role, 0.0) - new.roles.get(role, 0.0)) for role in old.roles | new.roles}
    is_same_label, has_variety = same_label(old, new), min(len(old.filled), len(new.filled)) > 2
    return _value_features(old, new) | {
        "context_roles": exp(-sum(changes.values()) / 2),
        "context_before": _trait_similarity(old, new, lambda context: _traits(context.before[::-1])),
        "context_after": _trait_similarity(old, new, lambda context: _traits(context.after)),
        "context_place": 1 - abs(mean(one.place for one in old.contexts) - mean(one.place for one in new.contexts)),
        "context_share": 1 - abs(mean(one.share for one in old.contexts) - mean(one.share for one in new.contexts)),
        "context_variety": 1 - abs(old.variety - new.variety) * has_variety,
        "context_fill": 1 - abs(old.fill - new.fill),
        "same_label": is_same_label is True,
        "other_label": is_same_label is False,
        "same_classes": _class_similarity(old, new),
        "side_link_change": changes.get(SIDE_LINK, 0.0),
        "lines_change": changes.get(SEVERAL_LINES, 0.0),
        "emptier": max(0.0, old.fill - new.fill),
    }


def _value_features(old: FieldProfile, new: FieldProfile) -> Features:
    features = {
        "form": form_similarity(new.texts, old.texts),
        "length": exp(-abs(old.length - new.length)),
        "words": max(cosine(old.words, new.words), PROSE_WORDS * old.is_prose * new.is_prose),
    }
    if old.is_link:
        return {
            f"link_{name}": value for name, value in (features | {"caption": _caption_similarity(old, new)}).items()
        }
    features["characters"] = sum(min(share, new.characters.get(kind, 0.0)) for kind, share in old.characters.items())
    ours, theirs = STRICT_TYPES.get(old.guessed_type), STRICT_TYPES.get(new.guessed_type)
    least = SAME_TYPE if ours and ours == theirs else 0.0
    most = OTHER_TYPE if ours != theirs and features["form"] < SAME_TYPE else 1.0
    return {f"text_{name}": least + (most - least) * value for name, value in features.items()}


def _are_comparable(old: FieldProfile, new: FieldProfile) -> bool:
    is_image = [each.roles.get("image", 0.0) > 0.5 for each in (old, new)]
    has_places = all(each.cells[each.sample[0]][0].element is not None for each in (old, new))
    if old.is_link != new.is_link or (has_places and is_image[0] != is_image[1]):
        return False
    is_monotonous = len(new.filled) > 3 and len(old.filled) > 2 and old.variety - new.variety > USUAL
    return not is_monotonous or old.guessed_type in STRICT_TYPES or bool(same_label(old, new))


def same_label(old: FieldProfile, new: FieldProfile) -> bool | None:
    """Whether the two have the same label, or None unless both have one."""
    if not old.label or not new.label:
        return None
    common = SequenceMatcher(None, old.label, new.label).find_longest_match().size
    return common >= USUAL * min(len(old.label), len(new.label))


def is_named_alike(old: FieldProfile, new: FieldProfile) -> bool:
    """Whether two columns have the same label, or a word of their classes in common."""
    return bool(same_label(old, new) or _class_similarity(old, new))


def has_distinct_form(old: FieldProfile, new: FieldProfile) -> bool:
    """Whether two columns share what most others lack: a label, a strict type, or the form of their addresses."""
    if not old.filled or not new.filled:
        return False
    if old.is_link:
        return address_form(old.texts) == address_form(new.texts) != ()
    return bool(same_label(old, new)) or STRICT_TYPES.get(old.guessed_type, "") == STRICT_TYPES.get(new.guessed_type)


def address_form(addresses: Iterable[str]) -> tuple[str, ...]:
    """The folders, endings and names of parameters that most of the addresses have."""
    parts = (re.findall(r"/[^/?]+(?=/.)|\.\w+$|[?&][^=&]+=", _masked_path(each)) for each in addresses)
    return tuple(sorted(part for part, share in shares(parts).items() if share >= USUAL))


def _masked_path(address: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"^\w+://[^/]*|#.*", "", address))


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
    return mean(holds) if holds else 0.0


def _caption_similarity(old: FieldProfile, new: FieldProfile) -> float:
    ours, theirs = ([context.caption for context in each.contexts if context.caption] for each in (old, new))
    if not ours or not theirs:
        is_image = old.roles.get("image", 0.0) > 0.5  # whether it has an `alt` is up to the design
        return 1.0 if not ours and not theirs else LIKELY_SAME * is_image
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
