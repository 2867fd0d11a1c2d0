"""Links, resolved as a browser resolves them."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

URL_ATTRIBUTES = frozenset({"action", "background", "cite", "data", "formaction", "href", "longdesc", "poster", "src"})

_EDGES = "".join(map(chr, range(33)))  # browsers strip these from both ends
_DROPPED = str.maketrans({"\t": None, "\n": None, "\r": None, " ": "%20"})
# Most links need none of urljoin's work, which would cost more than finding them.
_PLAIN = re.compile(
    r"(https?://[\w.:-]+/?|/|(?:\.\.?/)*+)(?:[\w%~+,=@-][\w%~+,=@.-]*+/?)++(?:\?[^\s#\\]++)?", re.ASCII
).fullmatch


def resolve(base: str | None, href: str) -> str:
    """The absolute form of a link. With no base, or if it cannot be parsed, the link stays as it is."""
    try:
        if plain := _PLAIN(href):
            start = plain[1]
            if start[:1] == "h":
                return href
            if base and (folder := _folder(base, start)):
                return folder + href[len(start) :]
        path, mark, rest = href.strip(_EDGES).translate(_DROPPED).partition("?")
        return urljoin(base or "", path.replace("\\", "/") + mark + rest)
    except ValueError:
        return href.strip(_EDGES)


@lru_cache(maxsize=256)
def _folder(base: str, steps: str) -> str | None:
    """The URL of the folder that a prefix such as `/`, `../` or "" leads to. None unless `base` is HTTP or HTTPS."""
    return urljoin(base, steps or "./") if base.startswith(("http://", "https://")) else None


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def host_of(url: str) -> str:
    """The host of a URL or of a bare domain, in lower case and without `www.`."""
    try:
        return (urlsplit(url if "//" in url else f"//{url}").hostname or "").removeprefix("www.")
    except ValueError:
        return ""
