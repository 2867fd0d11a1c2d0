"""Logs in through the browser, so that the form's scripts can add their tokens and store the session."""

import json

from pagelog.fetch.browser.tab import Tab
from pagelog.fetch.errors import FetchError
from pagelog.fetch.login.account import Account


async def submit_in_browser(tab: Tab, account: Account) -> None:
    await tab.settle()
    shown = await tab.snapshot()
    if not account.is_same_origin(shown.url):
        raise account.cross_origin_error(shown.url)
    if account.is_already_logged_in(shown.url, shown.html()):
        return
    name = account.password_input
    if not await tab.has(f"input[name={json.dumps(name, ensure_ascii=False)}]"):
        tab.check(include_uncertain=True)
        raise account.no_form_error()
    tab.interceptor.failures.clear()
    tab.interceptor.logging_in_as = account
    if not await tab.run_script("fill", [name, [list(pair) for pair in account.fields]]):
        await tab.page.keyboard.press("Enter")
    await tab.settle()
    await _check(tab, account)


async def _check(tab: Tab, account: Account) -> None:
    """Raise a LoginError if the submitted form was blocked, failed or was rejected."""
    try:
        page = (await tab.snapshot()).html()
    except FetchError:  # the login may have worked even if the page after the form fails
        page = None
    if page and account.matches_proof(page):
        return
    if tab.interceptor.leak_error:
        raise tab.interceptor.leak_error
    for failure in tab.interceptor.failures.values():
        if failure.method != "GET" and account.is_same_origin(failure.error.url):
            raise account.submit_error(failure.error)
    for failure in tab.interceptor.failures.values():
        if failure.method == "OPTIONS" and page and account.shows_login_form(page):
            raise account.cross_origin_error(failure.error.url)
    account.check_accepted(page)
