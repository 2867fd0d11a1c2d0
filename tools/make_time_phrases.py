"""Write records/time_phrases.json: how every language in CLDR writes ages, countdowns and lengths of time.

    python tools/make_time_phrases.py

The file maps a meaning, "KIND UNIT COUNT", to its phrases. In both, `#` stands for a number. KIND is `past`, `future`,
`length`, or `calendar` for words such as "yesterday". Loading the locales takes seconds, too long to do in a run.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product

from babel import Locale, localedata

from pagelog.records.clocks import PHRASES, UNITS, fold, plain

COUNTS = {"one": "1", "two": "2"}  # the plural forms that may leave the number out, as Arabic's dual does
NOT_TIMES = {"no", "na"}  # each means "now" or "today" somewhere, but far more often is an answer
WIDTHS = {"long": "", "short": "-short", "narrow": "-narrow"}

Entry = tuple[str, str]  # a meaning and a phrase


def entries(locale: Locale) -> Iterator[Entry]:
    data = locale._data  # Babel has no public way to these patterns
    for unit, (width, ending) in product(UNITS, WIDTHS.items()):
        yield from counted("length", unit, data["unit_patterns"].get(f"duration-{unit}", {}).get(width, {}))
        field = data["date_fields"].get(unit + ending, {})
        for kind in ("past", "future"):
            yield from counted(kind, unit, field.get(kind, {}))
        for count, word in field.get("relative", {}).items():
            yield f"calendar {unit} {count}", fold(plain(word))


def counted(kind: str, unit: str, patterns: Mapping[str, str]) -> Iterator[Entry]:
    for form, pattern in patterns.items():
        phrase = re.sub(r" ?\{0\} ?", "#", fold(plain(pattern)))
        if "#" in phrase:
            yield f"{kind} {unit} #", phrase.rstrip(".")
        if form in COUNTS and "#" not in (words := phrase.replace("(#)", "").strip()):  # Hebrew adds it in brackets
            yield f"{kind} {unit} {COUNTS[form]}", words.rstrip(".")


def inflected_units(known: set[Entry]) -> Iterator[Entry]:
    """The units in the cases that "ago" and "in" ask for, which a second unit takes too: "před 2 dny a 3 hodinami"."""
    units = defaultdict(set)
    for meaning, phrase in known:
        if word := re.search(r"#\S{4,}", phrase):
            units[word[0]].add(meaning.split()[1])
    # A word that follows the number with several units is no unit: some languages put the unit first.
    yield from ((f"length {min(found)} #", word) for word, found in units.items() if len(found) == 1)


def main() -> None:
    table = defaultdict(set)
    for name in localedata.locale_identifiers():
        known = set(entries(Locale.parse(name)))
        for meaning, phrase in known | set(inflected_units(known)):
            if re.search(r"[^\W\d]", phrase) and phrase not in NOT_TIMES:
                table[meaning].add(phrase)
    text = json.dumps({meaning: sorted(table[meaning]) for meaning in sorted(table)}, ensure_ascii=False)
    PHRASES.write_text(text.replace("], ", "],\n") + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
