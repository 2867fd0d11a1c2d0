"""Links that run a script: ASP.NET's postbacks, which can be followed without a browser, and the others."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Element

_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?(['"])(.+?)\\?\1\s*,\s*\\?(['"])(.*?)\\?\3"""
)
_NO_ACTION = re.compile(
    r"(?:javascript:|void|return|false|null|undefined|alert\(.*\)|\w+\.preventDefault|[\s;()0/])*+|#(?!.*page\W?\d).*",
    re.IGNORECASE,
)
_DISABLED = re.compile(r"disabled(?![:\]=])", re.IGNORECASE)  # `disabled:opacity-50` only says how it would look


class Postback(NamedTuple):
    """The control that a link names, and what it tells it, such as `Page$2`."""

    target: str
    argument: str


def postback_of(link: Element) -> Postback | None:
    href = link.attr("href") or ""
    script = unquote(href) if is_script(href) else ""
    if not script and href.strip() not in ("", "#"):
        return None
    found = _POSTBACK.search(script) or _POSTBACK.search(link.attr("onclick") or "")
    return Postback(found[2], found[4]) if found else None


def is_script(href: str) -> bool:
    return href.lstrip().lower().startswith("javascript:")


def needs_script(link: Element) -> bool:
    """Whether only a script can take a link to another page."""
    href = (link.attr("href") or "").strip()
    return href[:1] in ("", "#") or is_script(href)


def action_of(link: Element) -> str:
    """What a script link shows that it does. A bare `javascript:void(0)` or `#` is how many sites disable one."""
    scripts = (script for name in ("href", "onclick") if not _NO_ACTION.fullmatch(script := link.attr(name) or ""))
    data = (f'{name}="{value}"' for name in ("data-page", "data-href", "data-url") if (value := link.attr(name)))
    return " ".join((next(scripts, "") or next(data, "")).split())


def has_action(link: Element) -> bool:
    return bool(action_of(link))


def is_live(link: Element) -> bool:
    """Whether a link is neither disabled nor hidden."""
    holders = [node for node in (link, link.parent) if isinstance(node, Element)]
    return not any(
        node.matches("[aria-disabled=true], [disabled], [hidden]") or _DISABLED.search(node.attr("class") or "")
        for node in holders
    )
