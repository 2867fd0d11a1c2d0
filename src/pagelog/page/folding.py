"""Fold texts so that those which a reader takes for the same compare equal."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

# Nobody who types a value tells these apart.
_PLAIN_FORMS = {**dict.fromkeys("‘’‚", "'"), **dict.fromkeys("“”„", '"'), **dict.fromkeys("‐–—−", "-")}
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN_FORMS)}{_INVISIBLE}]")


def fold_text(text: str) -> str:
    """The text without its differences of case, spacing and typography."""
    if not text.isascii():
        text = _TYPOGRAPHIC.sub(lambda found: _PLAIN_FORMS.get(found[0], ""), unicodedata.normalize("NFKC", text))
    return "".join(text.casefold().split())


@lru_cache(maxsize=4096)
def fold_value(text: str) -> str:
    """As `fold_text`, for a value that may be a percent-encoded link."""
    return fold_text(unquote(text))
