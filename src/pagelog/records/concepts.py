"""Concepts: kinds of text, such as a date or a city, that a rule can find and test."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from pagelog.records import places, recognizers
from pagelog.records.currencies import currency_of, is_currency
from pagelog.records.dates import read_date
from pagelog.records.locale_hints import LocaleHints
from pagelog.records.money import read_money
from pagelog.records.numbers import read_number
from pagelog.records.recognizers import Span, splits_a_word
from pagelog.records.regexes import compile_regex
from pagelog.records.values import Ambiguous, Unreadable

_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\S")  # Chinese and Japanese have no spaces between words


class Concept(ABC):
    """A kind of text that can be found, tested and normalized. It can be pickled."""

    def find(self, text: str) -> list[Span]:
        """The leftmost, longest matches that do not overlap and are not part of a word."""
        spans: list[Span] = []
        for start, end in sorted(self._candidates(text), key=lambda span: (span[0], -span[1])):
            if start < end and (not spans or start >= spans[-1][1]):
                spans.append((start, end))
        return spans

    def holds(self, text: str) -> bool:
        """Whether the whole trimmed text is a match."""
        text = text.strip()
        return self.find(text) == [(0, len(text))]

    def normal(self, text: str, hints: LocaleHints, report: Callable[[Ambiguous], None] | None = None) -> object | None:
        """Return the value to compare a match by, or None if the text is no match or is ambiguous."""
        try:
            return self._normal(text.strip(), hints) if self.holds(text) else None
        except Unreadable as error:
            if report and isinstance(error, Ambiguous):
                report(error)
            return None

    @abstractmethod
    def _candidates(self, text: str) -> Iterable[Span]: ...

    def _normal(self, text: str, hints: LocaleHints) -> object:
        return text


class _BuiltInConcept(Concept):
    """A built-in concept, made of a function that finds it and one that reads it."""

    def __init__(self, finder: Callable[[str], Iterable[Span]], read: Callable[[str, LocaleHints], object]) -> None:
        self._finder, self._read = finder, read

    def _candidates(self, text: str) -> Iterable[Span]:
        return self._finder(text)

    def _normal(self, text: str, hints: LocaleHints) -> object:
        return self._read(text, hints)


class _CurrencyConcept(_BuiltInConcept):
    def holds(self, text: str) -> bool:
        return is_currency(text.strip().removesuffix(".")) or super().holds(text)


class _RegexConcept(Concept):
    def __init__(self, text: str) -> None:
        import regex

        self._regex = compile_regex(text)
        # POSIX matching takes the longest alternative, not the first. Global flags must stay in front.
        flags = regex.match(r"(?:\(\?[a-zA-Z01]+\))*", text)
        head, body = (flags[0], text[flags.end() :]) if flags else ("", text)
        line_end = "\n" if "x" in head else ""
        edge = r"(?!(?<=[^\W\u3040-\u9fff])[^\W\u3040-\u9fff])"
        self._whole_words = compile_regex(f"(?p){head}{edge}(?:{body}{line_end}){edge}")

    def _candidates(self, text: str) -> Iterable[Span]:
        return [found.span() for found in self._whole_words.finditer(text)]

    def holds(self, text: str) -> bool:
        return self._regex.fullmatch(text.strip()) is not None


class _WordConcept(Concept):
    """Names, each with its normal form. Case and spacing do not count."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def _all_names(self) -> Mapping[str, str]:
        return self._names

    @cached_property
    def _forms(self) -> dict[tuple[str, ...], str]:
        return {_tokens(name): form for name, form in self._all_names().items()}

    @cached_property
    def _longest(self) -> dict[str, int]:
        """For each first token, the most tokens in a name."""
        return {tokens[0]: len(tokens) for tokens in sorted(self._forms, key=len) if tokens}

    def _candidates(self, text: str) -> Iterable[Span]:
        found = list(_TOKEN.finditer(text))
        tokens = [_folded(token[0]) for token in found]
        for first, token in enumerate(tokens):
            for last in range(first, min(len(tokens), first + self._longest.get(token, 0))):
                start, end = found[first].start(), found[last].end()
                if tuple(tokens[first : last + 1]) in self._forms and not splits_a_word(text, start, end):
                    yield start, end

    def _normal(self, text: str, hints: LocaleHints) -> object:
        return self._forms[_tokens(text)]


class _PlaceConcept(_WordConcept):
    """Place names, loaded at first use. Inside a text they must be capitalized: "nice turkey" names no place."""

    def __init__(self, load: Callable[[], Mapping[str, str]]) -> None:
        self._load = load

    def __reduce__(self) -> tuple[type[_PlaceConcept], tuple[object]]:
        return _PlaceConcept, (self._load,)

    def _all_names(self) -> Mapping[str, str]:
        return self._load()

    def _candidates(self, text: str) -> Iterable[Span]:
        spans = super()._candidates(text)
        return [(start, end) for start, end in spans if not text[start].islower() and not _is_word(text[start:end])]

    def holds(self, text: str) -> bool:
        return _tokens(text) in self._forms


def _is_word(name: str) -> bool:
    """Whether a two-letter name is an ordinary word, as "Us" is and "US" is not."""
    return len(name) <= 2 and name.isascii() and not name.isupper()


def _folded(token: str) -> str:
    return token.casefold().replace("’", "'")


def _tokens(name: str) -> tuple[str, ...]:
    return tuple(map(_folded, _TOKEN.findall(name)))


def _currency_code(text: str, hints: LocaleHints) -> str | None:
    return currency_of(text.removesuffix(".").replace(" ", ""), hints)


def regex_concept(regex_text: str) -> Concept:
    return _RegexConcept(regex_text)


def word_concept(words: Iterable[str]) -> Concept:
    """Build a concept from a list of words. A match's normal form is the word as listed."""
    return _WordConcept({word.strip(): word.strip() for word in words if word.strip()})


BUILT_IN: dict[str, Concept] = {
    "isCurrency": _CurrencyConcept(recognizers.currencies, _currency_code),
    "isNumber": _BuiltInConcept(recognizers.numbers, read_number),
    "isMoney": _BuiltInConcept(recognizers.prices, read_money),
    "isDate": _BuiltInConcept(recognizers.dates, read_date),
    "isEmail": _BuiltInConcept(recognizers.emails, recognizers.normal_email),
    "isURL": _BuiltInConcept(recognizers.urls, recognizers.normal_url),
    "isPhone": _BuiltInConcept(recognizers.phones, recognizers.normal_phone),
    "isCountry": _PlaceConcept(places.countries),
    "isCity": _PlaceConcept(places.cities),
}
