"""The parts of a URL that say how a visitor came, not what the page is."""

import re

_ALWAYS = re.compile(
    r"(?:utm|pk|mtm|matomo|hsa|pf_rd|pd_rd|ga|gad|mc|oly|vero|aff|algo)_\w+|_(?:ga|gl|hsenc|hsmi|openstat|trk\w+)"
    r"|(?:g|d|fb|ms|tt|tw|y|ys|ir)cl(?:k|ick)?id|[gw]braid|gclsrc|srsltid|igshid|mkt_tok|li_fat_id|s_kwcid|ef_id"
    r"|(?:j|php|asp)?sess(?:ion)?[-_]?id|oscsid|zenid|cfid|cftoken|ref_(?:src|url)?|referr?er|spm|scm|[ic]cid|cmpid"
    r"|trk|trkid|trackid|track(?:ing)?[-_]?(?:id|code)|tracking|click[-_]?(?:id|key|sum)|campaign(?:[-_]?id)?"
    r"|(?:search|request|impression)[-_]?id|affid|affiliate(?:[-_]?id)?|amdata|itmmeta|itmprp|dib|dib_tag|wt\.\w+",
    re.IGNORECASE,
)
# These name the item on some sites (`show.php?ref=A12`), so they go only where something else names it.
_MOSTLY = re.compile(r"ref|refid|src|source|from|origin|via|pos|position|rank|qid|sr|crid|sprefix", re.IGNORECASE)
_PLACE = re.compile(r"home\w*|list\w*|search\w*|news\w*|feed|rss|e?mail|nav\w*|sidebar|footer|header|related|share")
_NAMING_PATH = re.compile(r"/[^/]*\d{4}|/[^/]*(?:\d|\w-\w+-\w)[^/.]*(?:\.html?)?/?$")
_NAMING_PARAMETER = re.compile(r"(?:item|product|article|listing)?[-_]?id|sku", re.IGNORECASE)
_SESSION_VALUE = re.compile(r"[0-9a-f]{32}")
_IN_PATH = re.compile(r";jsessionid=[^/;]*|/ref=[^/]*(?:/[\d-]+)?$", re.IGNORECASE)
_IN_FRAGMENT = re.compile(r":~:.*|^(?:utm_\w+|xtor)=.*")


def without_tracking(url: str) -> str:
    """The URL without campaign, click and session parameters. The rest stays as written."""
    if "=" not in url:
        return url
    rest, _, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    path, fragment = _IN_PATH.sub("", path), _IN_FRAGMENT.sub("", fragment)
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    named = bool(_NAMING_PATH.search(path.split("//", 1)[-1])) or any(_NAMING_PARAMETER.fullmatch(p[0]) for p in pairs)
    query = "&".join("".join(pair) for pair in pairs if not _tracks(pair[0], pair[2], named))
    return path + (f"?{query}" if query else "") + (f"#{fragment}" if fragment else "")


def _tracks(name: str, value: str, named_elsewhere: bool) -> bool:
    if _MOSTLY.fullmatch(name):
        return named_elsewhere or bool(_PLACE.fullmatch(value))
    if name == "sid":
        return bool(_SESSION_VALUE.fullmatch(value))
    return bool(_ALWAYS.fullmatch(name))
