"""Removes tracking and session parameters from URLs."""

import re

_ALWAYS = re.compile(
    r"(?:utm|mtm|matomo|hsa|pf_rd|pd_rd|ga|gad|oly|vero|aff|algo)_\w+|_(?:ga|gl|hsenc|hsmi|openstat|trk\w+)|mc_[ce]id"
    r"|(?:g|d|fb|ms|tt|tw|y|ys|ir)cl(?:k|ick)?id|[gw]braid|gclsrc|srsltid|igshid|mkt_tok|li_fat_id|s_kwcid|ef_id"
    r"|pk_(?:campaign|source|medium|content|kwd)|(?:jsession|phpsess|aspsession|oscs|zen|cf)id|cftoken|referr?er"
    r"|ref_(?:src|url)?|spm|scm|[ic]cid|cmpid|trk|trkid|click[-_]?(?:id|key|sum)|(?:search|impression)[-_]?id"
    r"|affid|affiliate[-_]?id|amdata|itmmeta|itmprp|dib|dib_tag|wt\.\w+",
    re.IGNORECASE,
)
# These identify the item on some sites (`show.php?ref=A12`), so they are dropped only if something else does.
_MOSTLY = re.compile(
    r"ref|refid|src|source|from|origin|via|pos|position|rank|qid|sr|crid|sprefix|keywords|trackid"
    r"|(?:campaign|tracking|request|session|affiliate)(?:[-_]?(?:id|code))?",
    re.IGNORECASE,
)
_PLACE = re.compile(r"home\w*|list\w*|search\w*|news\w*|feed|rss|e?mail|nav\w*|sidebar|footer|header|related|share")
_NAMING_PATH = re.compile(r"/[^/]*?\d{5}|/(?!v\d/?$)(?=[^/]*?(?:\d|\w-\w+-\w))[^/.]*(?:\.html?)?/?$")
_NAMING_PARAMETER = re.compile(r"(?:item|product|article|listing)?[-_]?id|sku", re.IGNORECASE)
_SESSION = re.compile(r"(?:sid|sess(?:ion)?(?:[-_]?id)?)=\w{20,}", re.IGNORECASE)
_IN_PATH = re.compile(r";jsessionid=[^/;]*|/ref=[^/]*(?:/[\d-]+)?$", re.IGNORECASE)
_IN_FRAGMENT = re.compile(r":~:.*|^(?:utm_\w+|xtor)=.*")


def without_tracking(url: str) -> str:
    """The URL without campaign, click and session parameters, and with the others in order. It is for comparing."""
    if "=" not in url:
        return url
    rest, _, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    path, fragment = _IN_PATH.sub("", path), _IN_FRAGMENT.sub("", fragment)
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    named = bool(_NAMING_PATH.search(path.split("//", 1)[-1])) or any(_NAMING_PARAMETER.fullmatch(p[0]) for p in pairs)
    query = "&".join("".join(pair) for pair in sorted(pairs) if not _tracks(pair[0], pair[2], named))
    return path + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")


def _tracks(name: str, value: str, named_elsewhere: bool) -> bool:
    if _ALWAYS.fullmatch(name) or _SESSION.fullmatch(f"{name}={value}"):
        return True
    return bool(_MOSTLY.fullmatch(name) and (named_elsewhere or _PLACE.fullmatch(value)))
