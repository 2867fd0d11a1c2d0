"""Month names: English ones built in, and other languages' from CLDR."""

from __future__ import annotations

from functools import cache, lru_cache

from pagelog.records.locale_hints import known_locale

_NAMES = "january february march april may june july august september october november december"
_ENGLISH = {name[:length]: number for number, name in enumerate(_NAMES.split(), 1) for length in (3, 9)} | {"sept": 9}
# Tried when a page does not say its language, or says it wrongly.
_LANGUAGES = "de de-AT fr es pt it nl sv da nb fi pl cs sk hu ro hr tr el ru uk bg id ca ar he"


def month_number(word: str, language: str, any_language: bool) -> int | None:
    word = word.lower()
    if word in _ENGLISH:
        return _ENGLISH[word]
    if language not in ("", "en") and (number := _months_in(language).get(word)):
        return number
    return _unambiguous_names().get(word) if any_language else None


@lru_cache(maxsize=128)
def _months_in(language: str) -> dict[str, int]:
    if (locale := known_locale(language)) is None:
        return {}
    forms = [
        locale.months[context][width] for context in ("format", "stand-alone") for width in ("wide", "abbreviated")
    ]
    return {name.lower().rstrip(".").split()[-1]: number for form in forms for number, name in form.items()}


@cache
def _unambiguous_names() -> dict[str, int]:
    """The names that mean one month everywhere. Listopad is November in Polish and October in Croatian."""
    numbers: dict[str, set[int]] = {"mrz": {3}, "mär": {3}, "fevrier": {2}, "aout": {8}, "decembre": {12}}
    for language in _LANGUAGES.split():
        for name, number in _months_in(language).items():
            numbers.setdefault(name, set()).add(number)
    return {name: min(found) for name, found in numbers.items() if len(found) == 1}
