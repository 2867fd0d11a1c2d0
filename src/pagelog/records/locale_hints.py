"""Locale hints for ambiguous numbers, dates and currency signs: from the wrapper's `@locale`, else from the page."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from pagelog.errors import PagelogError
from pagelog.page import Page, text_of

if TYPE_CHECKING:
    from babel import Locale

DateOrder = Literal["DMY", "MDY", "YMD"]

_GENERIC_COUNTRY_DOMAINS = {"ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "nu", "sh", "so", "to", "tv", "ws"}
_DOMAIN_REGIONS = {"uk": "GB", "gov": "US", "edu": "US", "mil": "US"}
# The languages whose main country decides a shared currency sign.
_LANGUAGE_REGIONS = {
    "ja": "JP",
    "zh": "CN",
    "sv": "SE",
    "da": "DK",
    "no": "NO",
    "nb": "NO",
    "nn": "NO",
    "is": "IS",
    "ro": "RO",
}
_CURRENCY_STEM = "urrency"  # in every spelling of the word within a name
_CODE_AFTER = re.compile(r"""\\?["']?(?:\s*:\s*\\?["']|[^<>]{0,80}?content=["']?|>\s*)([A-Z]{3})\b""")
_CODE_BEFORE = re.compile(r"""content=["']?([A-Z]{3})\b[^<>]{0,95}$""")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(?:(?:19|20)\d\d|(?<=/)\d\d)(?![\d/-]|\.\d)")
_DATED_RUNS = (
    "//body//text()[contains(translate(., '123456789.-', '000000000//'), '0/0')]"
    "[not(ancestor::*[self::script or self::style or @hidden or contains(translate(@style, ' ', ''), 'display:none')])]"
)
_FRACTION = re.compile(r"(?<![\w.,])(?:\d+(?:[.,]\d{3})*([.,])(?:\d\d?|\d{4,})|0([.,])\d+)(?![.,]?\d)")
_CLEAR_MAJORITY = 4  # times as many numbers with one decimal mark as with the other


class LocaleHints:
    """What one page says of its locale. Cheap to create: each hint is computed when a value first needs it."""

    def __init__(self, page: Page | None = None, locale: str | None = None, now: datetime | None = None) -> None:
        self.page, self.locale, self._now = page, locale, now
        self.settled_signs: dict[str, str] = {}  # what each shared currency sign, such as $, means here

    @cached_property
    def now(self) -> datetime:
        return self._now or datetime.now(UTC)

    @cached_property
    def machine(self) -> LocaleHints:
        """The same hints for machine-readable values, as in JSON, where the decimal mark is always a point."""
        hints = LocaleHints(self.page, self.locale, self._now)
        hints.fixed_decimal_mark = "."
        return hints

    @cached_property
    def lang(self) -> str:
        """A language tag such as `en-GB`, or an empty string."""
        return (self.locale or (self.page and self.page.lang) or "").replace("_", "-").split(",")[0].strip()

    @cached_property
    def language(self) -> str:
        return self.lang.partition("-")[0].lower()

    @cached_property
    def regions(self) -> list[str]:
        """The page's likely countries, best first. Its host outranks its `lang`, which is often a default en-US."""
        of_lang = _region(self.lang) or _LANGUAGE_REGIONS.get(self.language)
        regions = [of_lang, self.host_region] if self.locale else [self.host_region, of_lang]
        return [region for region in regions if region]

    @cached_property
    def currencies(self) -> frozenset[str]:
        """The currencies that the page declares in its structured data."""
        source = self.page.source if self.page else ""
        ends = (at + len(_CURRENCY_STEM) for at in self.currency_words if source.endswith(("priceC", "price:c"), 0, at))
        codes = (_CODE_AFTER.match(source, end) or _CODE_BEFORE.search(source, max(0, end - 110), end) for end in ends)
        return frozenset(code[1] for code in codes if code)

    @cached_property
    def currency_words(self) -> list[int]:
        """The places of "urrency" in the page's source. One plain search is faster than several regexes."""
        source, places, at = self.page.source if self.page else "", [], -1
        while (at := source.find(_CURRENCY_STEM, at + 1)) >= 0:
            places.append(at)
        return places

    @property
    def currency(self) -> str | None:
        """The currency of an amount that names none."""
        return next(iter(self.currencies)) if len(self.currencies) == 1 else None

    @cached_property
    def fixed_decimal_mark(self) -> str | None:
        """The decimal mark of the wrapper's `@locale`, which overrides the page."""
        return _decimal_mark(self.locale) if self.locale else None

    @cached_property
    def decimal_mark(self) -> str | None:
        return self.fixed_decimal_mark or self._shown_decimal_mark() or _decimal_mark(self.lang)

    @cached_property
    def date_order(self) -> DateOrder | None:
        if self.locale:
            return _date_order(self.locale)
        dates = [(int(first), int(second)) for first, _, second in _NUMERIC_DATE.findall(self._dated_text)]
        day_first, month_first = any(31 >= a > 12 >= b for a, b in dates), any(31 >= b > 12 >= a for a, b in dates)
        if day_first or month_first:
            return None if day_first and month_first else "DMY" if day_first else "MDY"
        if self.language not in ("", "en"):
            return _date_order(self.lang)
        orders = {_date_order(f"en-{region}") or _date_order(f"und-{region}") for region in self.regions}
        return orders.pop() if len(orders) == 1 else None

    def _shown_decimal_mark(self) -> str | None:
        marks = [one or other for one, other in _FRACTION.findall(self._text)]
        points, commas = marks.count("."), marks.count(",")
        if commas > _CLEAR_MAJORITY * points and commas > 1:
            return ","
        # Versions, times and section numbers have points in every language, so points do not overrule `lang`.
        return "." if points > _CLEAR_MAJORITY * commas and not self.lang else None

    @property
    def _dated_text(self) -> str:
        """The text nodes that may hold a numeric date. XPath finds them many times faster than joining all text."""
        runs = self.page.document.xpath(_DATED_RUNS) if self.page else []
        return " ".join(map(str, runs)) if isinstance(runs, list) else ""

    @cached_property
    def _text(self) -> str:
        root = self.page.document.root if self.page else None
        return "" if root is None else text_of(root)

    @cached_property
    def host_region(self) -> str | None:
        try:
            labels = (urlsplit((self.page and self.page.url) or "").hostname or "").split(".")
        except ValueError:
            return None
        last = labels[-1]
        if last in _GENERIC_COUNTRY_DOMAINS and labels[-2:-1] != ["com"]:
            return None
        return _DOMAIN_REGIONS.get(last) or (last.upper() if len(last) == 2 and last.isalpha() else None)


def check_locale(name: str) -> None:
    if known_locale(name) is None:
        raise PagelogError(f"unknown locale {name!r}; write a language and a region, such as en-GB or de-DE")


@lru_cache(maxsize=256)
def known_locale(tag: str) -> Locale | None:
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return None


def _region(tag: str) -> str | None:
    region = next((part.upper() for part in re.split("[-_]", tag)[1:] if len(part) == 2), None)
    return "GB" if region == "UK" else region


def _decimal_mark(tag: str) -> str | None:
    if tag.lower() in ("", "en", "en-us", "en-gb"):
        return "." if tag else None
    locale = known_locale(tag) or known_locale(tag.partition("-")[0])
    return str(locale.number_symbols["latn"]["decimal"]) if locale else None


def _date_order(tag: str) -> DateOrder | None:
    language, region = re.split("[-_]", tag)[0].lower(), _region(tag)
    if language == "en" and region in (None, "US", "GB"):
        return None if region is None else "MDY" if region == "US" else "DMY"
    locale = known_locale(tag) or known_locale(language)
    if locale is None or region == "CA" or (language == "en" and locale.territory != region):
        return None  # Canada writes dates in every order
    first = re.search("[dMy]", locale.date_formats["short"].pattern)
    return None if not first else "DMY" if first[0] == "d" else "MDY" if first[0] == "M" else "YMD"
