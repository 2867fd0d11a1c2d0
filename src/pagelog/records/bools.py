"""Yes and no as pages write them, "in stock" among them."""

import re

from pagelog.records.locale_hints import LocaleHints
from pagelog.records.values import Unreadable

_YES = "true yes ja oui sí si sì sim tak ano да так evet kyllä igen ναι 是 はい 예 ✓ ✔ ✅ ☑"
_NO = "false no nein non não nie ne nee nej nei нет ні hayır ei nem όχι 否 いいえ 아니요 ✗ ✘ ✕ ❌ ☐"
_ON = (
    "1|y|on|checked|selected|enabled|in stock|instock|available|low stock|limitedavailability|auf lager|lieferbar|"
    "verfügbar|vorrätig|en stock|disponible|disponibile|disponível|em estoque|op voorraad|i lager|på lager|dostępny|"
    "skladem|в наличии|stokta|有货|在庫あり|재고 있음"
)
_OFF = (
    "0|n|off|unchecked|disabled|out of stock|outofstock|sold out|soldout|discontinued|unavailable|no longer available|"
    "ausverkauft|rupture de stock|en rupture de stock|épuisé|indisponible|agotado|sin stock|esaurito|esgotado|"
    "indisponível|uitverkocht|slut i lager|niedostępny|vyprodáno|tükendi|缺货|无货|在庫なし|売り切れ|품절"
)
YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_MEANINGS = YES_OR_NO | dict.fromkeys(_ON.split("|"), True) | dict.fromkeys(_OFF.split("|"), False)
_ASIDE = re.compile(
    r"^https?://schema\.org/|^[^:]*:|\([^()]*\)|\b(?:currently|temporarily|now|derzeit|sofort)\b|\ufe0f"
)
_NEGATION = re.compile(r"(?:not|nicht|non|no|não|niet|нет|0) ")
_COUNT = re.compile(r"^(?:only )?[1-9]\d*\+? (?:left )?")


def read_bool(text: str, hints: LocaleHints) -> bool:
    """Read a yes or a no. Only a whole phrase counts, so "back in stock soon" is unreadable."""
    phrase = " ".join(_ASIDE.sub(" ", text.lower()).replace("_", " ").split()).strip(" .!")
    phrase = _COUNT.sub("", phrase)
    if phrase in _MEANINGS:
        return _MEANINGS[phrase]
    if (negation := _NEGATION.match(phrase)) and _MEANINGS.get(phrase[negation.end() :]):
        return False
    raise Unreadable(text, "is neither a yes nor a no")
