"""Recognises records whose key has changed, by the rest of their data.

A record that is listed again under another id is another record. So a pair needs a reason why the key changed: only a
page's number moved, links have another form, or most keys changed at once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Generic, TypeVar

from pagelog.page.folding import fold_text
from pagelog.records.keys import canonical, is_identifier_name, is_image, is_link, is_volatile
from pagelog.records.links import form_of, naming_words, path_of, without_places
from pagelog.records.schema import PATTERN, Record

Old = TypeVar("Old")
New = TypeVar("New")

TITLES = ("title", "name", "headline", "heading")


class Traits:
    """The values by which a record may be known, whatever its fields are called."""

    def __init__(self, record: Record) -> None:
        self._values = {name: value for name, value in record.items() if name != PATTERN and value is not None}
        self._texts = {name: value for name, value in self._values.items() if isinstance(value, str)}

    @cached_property
    def link(self) -> str:
        links = {name.lower(): text for name, text in self._texts.items() if is_link(text) and not is_image(text)}
        return canonical(links.get("link") or links.get("url") or next(iter(links.values()), ""))

    @cached_property
    def name(self) -> str:
        texts = {name.lower(): text for name, text in self._texts.items() if not is_link(text)}
        named = [texts[name] for name in TITLES if name in texts]
        return fold_text(
            next(iter(named), "") or max((t for t in texts.values() if not is_volatile(t)), key=len, default="")
        )

    @cached_property
    def identifiers(self) -> set[str]:
        return {canonical(value) for name, value in self._values.items() if is_identifier_name(name)}

    @cached_property
    def words(self) -> set[str]:
        return naming_words(self.link)

    def contradicts(self, other: Traits) -> bool:
        """Whether a value that should last differs, such as a place, a date or an id. Prices and counts may."""
        pairs = ((value, other._values.get(name, value)) for name, value in self._values.items())
        return any(
            _is_lasting(own) and _is_lasting(theirs) and canonical(own) != canonical(theirs) for own, theirs in pairs
        ) or bool(self.identifiers and other.identifiers and self.identifiers.isdisjoint(other.identifiers))

    @cached_property
    def content(self) -> frozenset[str]:
        """All but its links."""
        return frozenset(text for text in map(canonical, self._values.values()) if not is_link(text))


def _is_lasting(value: object) -> bool:
    return type(value) is date or (isinstance(value, str) and not is_link(value) and not is_volatile(value))


Signs = Callable[[Traits], Iterable[Hashable]]


def _named(signs: Signs) -> Signs:
    return lambda traits: [(traits.name, sign) for sign in signs(traits)]


def _link(traits: Traits) -> list[str]:
    return [traits.link] if traits.link else []


def _name(traits: Traits) -> list[str]:
    return [traits.name] if traits.name else []


class Pairing(Generic[Old, New]):
    """Pairs old records with new ones, by one kind of sign after another. A sign counts if only one of each has it."""

    def __init__(self, old: Mapping[Old, Record], new: Mapping[New, Record]) -> None:
        self.old = {key: Traits(record) for key, record in old.items()}
        self.new = {key: Traits(record) for key, record in new.items()}
        self.pairs: dict[New, Old] = {}

    def by(self, signs: Signs, accepts: Callable[[Traits, Traits], bool] = lambda old, new: True) -> int:
        """Pair the records that are still free. Returns how many pairs that made."""
        count, taken = len(self.pairs), set(self.pairs.values())
        olds = _owners(((key, traits) for key, traits in self.old.items() if key not in taken), signs)
        news = _owners(((key, traits) for key, traits in self.new.items() if key not in self.pairs), signs)
        for sign, new in news.items():
            is_free = sign in olds and olds[sign] not in taken and new not in self.pairs
            if is_free and accepts(self.old[olds[sign]], self.new[new]):
                self.pairs[new] = olds[sign]
                taken.add(olds[sign])
        return len(self.pairs) - count


def _owners(records: Iterable[tuple[Old, Traits]], signs: Signs) -> dict[Hashable, Old]:
    held = [(sign, key) for key, traits in records for sign in set(signs(traits))]
    counts = Counter(sign for sign, _ in held)
    return {sign: key for sign, key in held if counts[sign] == 1}


def with_same_path(old: Mapping[Old, Record], new: Mapping[New, Record]) -> dict[New, Old]:
    """The pairs whose links differ at most in their queries. They show which parameters vary."""
    pairing = Pairing(old, new)
    pairing.by(_named(lambda traits: [path_of(traits.link)] if traits.link else []))
    pairing.by(_named(lambda traits: traits.words), _have_same_path)
    return pairing.pairs


def _have_same_path(old: Traits, new: Traits) -> bool:
    return path_of(old.link) == path_of(new.link)


def rekeyed(
    old: Mapping[Old, Record], new: Mapping[New, Record], kept: Sequence[Record], is_edited: bool = False
) -> dict[New, Old]:
    """For each new record that is an old one under another key, that one.

    Neither has a partner by key; `kept` are the listed records that have. After an edit any key may have changed.
    """
    pairing = Pairing(old, new)
    if is_edited or len(new) > len(kept):
        _by_any_sign(pairing)
        have_most_changed = len(pairing.pairs) > max(1, 2 * len(kept), min(len(old), len(new)) / 2)
        if is_edited or have_most_changed:
            return pairing.pairs
        pairing.pairs.clear()
    listed = [*pairing.new.values(), *map(Traits, kept)]
    forms = {form_of(traits.link) for traits in listed}
    words = Counter(word for traits in listed for word in traits.words)
    folders = Counter(_folder(traits) for traits in listed)

    def has_moved(was: Traits, now: Traits) -> bool:
        shared = {word for word in was.words & now.words if words[word] == 1}
        if any(word.isdecimal() for word in shared):
            return True
        is_on_other_page = without_places(was.link) == without_places(now.link) and (
            folders[_folder(was)] > 0 or folders[_folder(now)] > 1
        )
        is_reformed = form_of(was.link) not in forms and (bool(shared) or not _has_number(was, now))
        return bool(was.link and now.link) and (is_on_other_page or is_reformed) and not was.contradicts(now)

    pairing.by(_named(lambda traits: traits.words), has_moved)
    pairing.by(_named(lambda traits: [without_places(traits.link)]), has_moved)
    pairing.by(_name, has_moved)
    return pairing.pairs


def _folder(traits: Traits) -> str:
    return path_of(traits.link).rstrip("/").rpartition("/")[0]


def _has_number(*records: Traits) -> bool:
    """Whether each link has a number. If they were one record, it would be the same."""
    return all(any(word.isdecimal() for word in traits.words) for traits in records)


def _by_any_sign(pairing: Pairing[Old, New]) -> None:
    """The surest signs first. Where links or ids tell most records apart, a shared name alone is a relisting."""
    has_ids = sum(map(pairing.by, _sure_signs())) > min(len(pairing.old), len(pairing.new)) / 2
    pairing.by(_named(lambda traits: traits.words), lambda old, new: not old.contradicts(new))
    if has_ids:
        pairing.by(lambda traits: traits.words, lambda old, new: not _has_number(old, new) or _share_number(old, new))
    for signs in (_named(lambda traits: [traits.content]), _name):
        pairing.by(signs, lambda old, new: not old.contradicts(new) and not (has_ids and _has_number(old, new)))


def _sure_signs() -> Iterator[Signs]:
    yield _link
    yield lambda traits: traits.identifiers
    yield _named(lambda traits: [word for word in traits.words if word.isdecimal()])


def _share_number(old: Traits, new: Traits) -> bool:
    return any(word.isdecimal() for word in old.words & new.words)
