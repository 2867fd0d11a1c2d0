"""Detects an app shell: a page that is nearly empty until its scripts have run."""

from pagelog.errors import Hint
from pagelog.fetch.settings import Settings
from pagelog.page import Page, text_of

APP_SHELL = "The page is nearly empty until its scripts have run. Load it in a browser."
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


def render_hint(page: Page, settings: Settings) -> Hint | None:
    """The hint for `APP_SHELL`, if a page on which nothing was found needs rendering."""
    if settings.renders or not is_app_shell(page):
        return None
    return Hint("Load it in a browser, with --render.", replaces="Load it in a browser.")
