"""Precision and recall of extracted values against expected ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

from pagelog.errors import UsageError
from pagelog.records.normalization import NormalizedRecord, NormalizedValue, normalize_records
from pagelog.records.schema import Field, Record, Schema

EVERY_FIELD = ""
MAX_SHARING = 50  # of the records that share a value, only this many are tried as a match
MAX_PAIRS = 20_000  # with at most this many pairs of unmatched records, every pair is compared

_Member = NormalizedValue | NormalizedRecord
_TOLERANCE = re.compile(r"(?P<characters>[1-9]\d*)|(?P<percent>\d+(?:\.\d+)?)%|(?P<share>\d*\.\d+|\d+/[1-9]\d*)")


@dataclass(frozen=True, slots=True)
class Tolerance:
    """The number of extra characters at which a value scores 0: fixed, or a share of the expected length."""

    characters: int = 1
    share: Fraction = Fraction(0)

    @classmethod
    def parse(cls, text: str) -> Tolerance:
        if match := _TOLERANCE.fullmatch(text.strip()):
            if match["characters"]:
                return cls(characters=int(match["characters"]))
            if (share := Fraction(match["share"] or match["percent"]) / (100 if match["percent"] else 1)) <= 1:
                return cls(share=share)
        raise UsageError(f"A tolerance is a number of characters such as 5, or a share such as 25% or 1/4, not {text}.")

    def relevance(self, extracted: str, expected: str) -> float:
        if expected not in extracted:
            return 0
        allowed = max(Fraction(self.characters), self.share * len(expected))
        k = max(Fraction(1), min(Fraction(len(expected)), allowed))
        return max(0, 1 - float((len(extracted) - len(expected)) / k))


@dataclass(frozen=True, slots=True)
class ScoredValue:
    """An extracted value and the expected one that corresponds to it. Either may be missing."""

    field: str
    extracted: NormalizedValue | None
    expected: NormalizedValue | None
    relevance: float = 0


@dataclass(frozen=True, slots=True)
class Score:
    cells: list[ScoredValue]
    unscored: list[str] = field(default_factory=list)  # the wrapper's fields that no expected record names
    foreign: list[str] = field(default_factory=list)  # the expected fields that the wrapper does not have

    @property
    def extracted(self) -> int:
        return sum(cell.extracted is not None for cell in self.cells)

    @property
    def expected(self) -> int:
        return sum(cell.expected is not None for cell in self.cells)

    @property
    def precision(self) -> float:
        return sum(cell.relevance for cell in self.cells) / (self.extracted or 1)

    @property
    def recall(self) -> float:
        return sum(cell.relevance for cell in self.cells) / (self.expected or 1)

    def by_field(self) -> dict[str, Score]:
        scores: dict[str, Score] = {}
        for cell in self.cells:
            scores.setdefault(cell.field, Score([])).cells.append(cell)
        return scores


def score(
    extracted: Iterable[Record],
    expected: Iterable[Record],
    schema: Schema,
    key: Sequence[str] = (),
    tolerances: Mapping[str, Tolerance] | None = None,
) -> Score:
    """Score extracted records against expected ones. They are paired by key or, with no key, by best agreement."""
    fields = {one.name: one for kind in schema.kinds for one in kind.fields}
    own_key = schema.kinds[0].key if len(schema.kinds) == 1 else ()
    shape = Field(schema.kinds[0].name, fields=tuple(fields.values()), key=tuple(key) or own_key)
    got, wanted = normalize_records(list(extracted), shape), normalize_records(list(expected), shape)
    named = dict.fromkeys(name for entry in wanted for name in _names(entry, ""))
    _check_names(named, fields, key, tolerances or {})
    cells = list(_Scorer(named, tolerances or {}).lists(got, wanted, ""))
    unscored = dict.fromkeys(name for entry in got for name in _names(entry, "") if name not in named)
    foreign = dict.fromkeys(name for entry in wanted for name in entry.fields if name not in fields)
    return Score(cells, [name for name in unscored if name.rpartition(".")[0] not in unscored], list(foreign))


def _check_names(named: Mapping[str, None], fields: Iterable[str], key: Sequence[str], tolerant: Iterable[str]) -> None:
    if not any(name in named for name in fields):
        raise UsageError(
            f"The expected records have the fields {', '.join(named)}, but the wrapper gives {', '.join(fields)}."
        )
    own_names = {name.rpartition(".")[2] for name in named}
    for name in [*key, *filter(None, tolerant)]:
        if name not in named and (name in key or name not in own_names):
            raise UsageError(f"The expected records have no field {name}. They have {', '.join(named)}.")


def _path(parent: str, name: str) -> str:
    return f"{parent}.{name}" if parent else name


def _names(member: _Member, path: str) -> Iterator[str]:
    for name, members in member.fields.items() if isinstance(member, NormalizedRecord) else ():
        yield _path(path, name)
        for inner in members:
            yield from _names(inner, _path(path, name))


@dataclass(frozen=True, slots=True)
class _Scorer:
    named: Mapping[str, None]
    tolerances: Mapping[str, Tolerance]

    def lists(self, got: Sequence[_Member], wanted: Sequence[_Member], path: str) -> Iterator[ScoredValue]:
        partners = {0: 0} if path and len(got) == len(wanted) == 1 else self._partners(got, wanted, path)
        for number, member in enumerate(wanted):
            yield from self._cells(got[partners[number]] if number in partners else None, member, path)
        paired = set(partners.values())
        for number, member in enumerate(got):
            if number not in paired:
                yield from self._cells(member, None, path)

    def _cells(self, got: _Member | None, wanted: _Member | None, path: str) -> Iterator[ScoredValue]:
        ours, theirs = (one if isinstance(one, NormalizedValue) else None for one in (got, wanted))
        if ours or theirs:
            yield ScoredValue(path, ours, theirs, self._relevance(ours, theirs, path) if ours and theirs else 0)
        left, right = (one.fields if isinstance(one, NormalizedRecord) else {} for one in (got, wanted))
        for name in {**right, **left}:
            if _path(path, name) in self.named:
                yield from self.lists(left.get(name, []), right.get(name, []), _path(path, name))

    def _relevance(self, got: NormalizedValue, wanted: NormalizedValue, path: str) -> float:
        if not got.is_text:
            # An expected value with no currency, or only a symbol such as $, accepts any currency.
            names_currency = wanted.currency and wanted.currency.isalpha() and wanted.currency.isupper()
            return got.text == wanted.text and (not names_currency or got.currency == wanted.currency)
        names = (path, path.rpartition(".")[2], EVERY_FIELD)
        tolerance = next((self.tolerances[name] for name in names if name in self.tolerances), Tolerance())
        return tolerance.relevance(got.text, wanted.text)

    def _partners(self, got: Sequence[_Member], wanted: Sequence[_Member], path: str) -> dict[int, int]:
        """Pair the members: map each expected member's index to that of its extracted one, if it has one."""
        key = wanted[0].key if wanted and isinstance(wanted[0], NormalizedRecord) else ()
        key = key if all(_path(path, name) in self.named for name in key) else ()
        ours, theirs = ([self._marks(member, path) for member in members] for members in (got, wanted))
        partners = _equal(ours, theirs)
        paired = set(partners.values())
        left = {n: _key_marks(one, key) if key else ours[n] for n, one in enumerate(got) if n not in paired}
        right = {n: _key_marks(one, key) if key else theirs[n] for n, one in enumerate(wanted) if n not in partners}
        pairs = _sharing(left, right) if key or len(left) * len(right) > MAX_PAIRS else product(left, right)
        ranked = [(-sum(cell.relevance for cell in self._cells(got[a], wanted[b], path)), a, b) for a, b in pairs]
        for worth, a, b in sorted(ranked):
            if (worth or key) and a not in paired and b not in partners:
                partners[b] = a
                paired.add(a)
        return partners

    def _marks(self, member: _Member, path: str) -> frozenset[object]:
        cells = self._cells(member, None, path)
        return frozenset((cell.field, cell.extracted.text) for cell in cells if cell.extracted)


def _key_marks(member: _Member, key: Sequence[str]) -> frozenset[object]:
    fields = member.fields if isinstance(member, NormalizedRecord) else {}
    return frozenset(
        {tuple(tuple(one.text for one in fields.get(name, ()) if isinstance(one, NormalizedValue)) for name in key)}
    )


def _equal(got: list[frozenset[object]], wanted: list[frozenset[object]]) -> dict[int, int]:
    unused: dict[frozenset[object], list[int]] = {}
    for number in reversed(range(len(got))):
        unused.setdefault(got[number], []).append(number)
    return {number: unused[marks].pop() for number, marks in enumerate(wanted) if unused.get(marks)}


def _sharing(got: Mapping[int, frozenset[object]], wanted: Mapping[int, frozenset[object]]) -> set[tuple[int, int]]:
    holders: dict[object, list[int]] = {}
    for number, marks in got.items():
        for mark in marks:
            holders.setdefault(mark, []).append(number)
    return {(a, b) for b, marks in wanted.items() for mark in marks for a in holders.get(mark, [])[:MAX_SHARING]}
