"""Sending a login form without a browser."""

from collections.abc import Awaitable, Callable
from urllib.parse import urlencode

from pagelog.fetch.accounts import Account
from pagelog.fetch.errors import FetchError, LoginError
from pagelog.fetch.messages import FORM, Message, Response
from pagelog.page import Page
from pagelog.page.forms import Submission, submission
from pagelog.page.urls import without_fragment

Send = Callable[[Message], Awaitable[Response]]


async def log_in(account: Account, limit: int, get: Send, post: Send) -> None:
    """`post` must make one try only: a site counts each against the account."""
    try:
        response = await get(Message(without_fragment(account.url), limit))
    except FetchError as error:
        raise account.failure(error.reason) from None
    page = response.html()
    if account.is_in_already(response.url, page):
        return
    form = _filled(account, page)
    headers = FORM | {"Origin": account.origin, "Referer": response.url}
    try:
        answer = await post(Message(form.url, limit, "POST", urlencode(form.fields).encode(), headers))
    except FetchError as error:
        if error.url == form.url:  # else the form was taken, and the page after it is none of our business
            raise account.failure_of(error) from None
    else:
        account.check_answer(answer.html())


def _filled(account: Account, page: Page | None) -> Submission:
    element = account.input_in(page) if page else None
    form = submission(page, element, list(account.fields)) if page and element is not None else None
    if form is None:
        raise LoginError(f"{account.no_form()} If scripts draw the form, add --render.")
    if not account.is_at_home(form.url):
        raise account.elsewhere(form.url)
    if not form.posts:
        raise LoginError(f"{account.exposure()} If scripts send the form, add --render.")
    return form
