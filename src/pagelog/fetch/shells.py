"""Telling that a page shows next to nothing until its scripts have run."""

from pagelog.fetch.settings import Settings
from pagelog.page import Page, text_of

MOST_LETTERS = 200  # of a shell's own text, its menus and footer aside

_SCRIPTS = "script:not([type]), script[type=''], script[type*=script i], script[type=module i]"
_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, main"  # where frameworks draw
_FRAME = "header, nav, footer, aside, noscript"


def is_shell(page: Page) -> bool:
    body = page.document.select_one("body")
    if body is None or page.document.select_one(_SCRIPTS) is None:
        return False
    if any(not text_of(mount) for mount in body.select(_MOUNTS)):
        return True
    frame = [part for part in body.select(_FRAME) if not part.matches(f":is({_FRAME}) *")]
    around = sum(len(text_of(part)) for part in frame if part.tag != "noscript")
    return len(text_of(body)) - around <= MOST_LETTERS


def render_hint(page: Page, settings: Settings) -> str:
    """What to add to the news that nothing was found, if anything."""
    if settings.renders or not is_shell(page):
        return ""
    return "The page is nearly empty until its scripts have run. Load it in a browser, with --render."
