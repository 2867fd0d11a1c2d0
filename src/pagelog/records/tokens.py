"""Finds the tokens that a page prints anew for each visit, such as a request's id, a nonce or its own timing.

A commit, a checksum, a key or an account number looks just as random, and matters. So only its label makes a token.
"""

import re

_LABEL = (
    r"(?:request|req|ray|trace|correlation|session|sess|visitor|visit|debug|render|span)[ _.-]?"
    r"(?:id|token|key|uuid)|nonce|[cx]srf(?:[ _-]?(?:middleware)?token)?|(?:authenticity|form|verification)[ _-]?token"
    r"|(?:anfrage|sitzungs)[ -]?(?:id|kennung)"
    r"|(?:id|identifiant) de (?:la )?(?:requête|session|solicitud|sesión|sessão)"
    r"|(?:请求|會話|会话|リクエスト|セッション) ?id|id (?:запроса|сессии)"
)
_WEAK_LABEL = r"request|session|trace|token|sid"  # these are also words of prose, so the token must look random
_BETWEEN = r"""(?: is| was)?["']?\s?[:=#：]?\s?["']?"""
_VALUE = r"[a-z0-9_+/=~-]++(?:[.:][a-z0-9_+/=~-]++)*+"
_LABELLED = re.compile(rf"(?<![a-z])(?:({_LABEL})|{_WEAK_LABEL})(?![a-z]){_BETWEEN}({_VALUE})", re.IGNORECASE)
_TIMING = re.compile(
    r"\b((?:generated|rendered|created|served|loaded|(?:query|render|generation|execution) time)(?: in|:)? )"
    r"(?:\d+[.,]\d\d+ ?s(?:ec(?:ond)?s?)?|[\d.,]+ ?ms)\b",
    re.IGNORECASE,
)
_CHANGE_OF_KIND = re.compile(r"\d[a-zA-Z]|[a-zA-Z]\d|[a-z][A-Z]")
SHORTEST, SHORTEST_WEAK = 6, 16


def without_tokens(text: str) -> str:
    """The text with a mark in place of each token."""
    text = _TIMING.sub(r"\1#", text)
    return _LABELLED.sub(
        lambda found: text[found.start() : found.start(2)] + "#" if _is_token(found) else found[0], text
    )


def _is_token(found: re.Match[str]) -> bool:
    value, changes = found[2], len(_CHANGE_OF_KIND.findall(found[2]))
    if found[1]:
        return len(value) >= SHORTEST and (changes > 1 or any(map(str.isdigit, value)) or len(value) >= SHORTEST_WEAK)
    return len(value) >= SHORTEST_WEAK and changes > 2
