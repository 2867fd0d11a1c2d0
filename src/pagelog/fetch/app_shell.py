"""Detects an app shell: a page that is nearly empty until its scripts have run."""

from pagelog.fetch.settings import Settings
from pagelog.page import Page, text_of

MAX_SHELL_CHARACTERS = 200  # of a shell's own text, its menus and footer aside

_SCRIPTS = "script:not([type]), script[type=''], script[type*=script i], script[type=module i]"
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, app-root, main"  # where frameworks render
_FRAME = "header, nav, footer, aside, noscript"


def is_app_shell(page: Page) -> bool:
    body = page.document.select_one("body")
    if body is None or page.document.select_one(_SCRIPTS) is None:
        return False
    if any(not text_of(mount) for mount in body.select(_MOUNT_POINTS)):
        return True
    frame = [part for part in body.select(_FRAME) if not part.matches(f":is({_FRAME}) *")]
    around = sum(len(text_of(part)) for part in frame if part.tag != "noscript")
    return len(text_of(body)) - around <= MAX_SHELL_CHARACTERS


def render_hint(page: Page, settings: Settings) -> str:
    """The advice to add to a "nothing found" message if the page needs rendering, or else ""."""
    if settings.renders or not is_app_shell(page):
        return ""
    return "The page is nearly empty until its scripts have run. Load it in a browser, with --render."
