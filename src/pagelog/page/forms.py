"""What a browser would send for a form."""

from typing import NamedTuple

from turbohtml import Element

from pagelog.page.page import Page
from pagelog.page.urls import without_fragment

_BUTTONS = "input[type=submit i], button:not([type=button i], [type=reset i])"


class Submission(NamedTuple):
    url: str
    fields: list[tuple[str, str]]
    posts: bool


def submission(page: Page, element: Element, filled: list[tuple[str, str]]) -> Submission | None:
    """The request that submits a form, or None if `element` is neither a form nor in one.

    A button as `element` is the one pressed. Fields that are not in `filled`, such as hidden tokens, keep their values.
    """
    if (form := element.closest("form")) is None:
        return None
    fields = form.form_data()
    button = element if element.matches(_BUTTONS) else form.select_one(_BUTTONS)
    if button and (name := button.attr("name")):
        fields.append((name, button.attr("value") or ""))
    given = {name for name, _ in filled}
    action = (button and button.attr("formaction")) or form.attr("action")
    url = without_fragment(page.absolute(action) if action else page.url or "")
    posts = (form.attr("method") or "").lower() == "post"
    return Submission(url, [*(field for field in fields if field[0] not in given), *filled], posts)
