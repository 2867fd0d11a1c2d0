"""Filling in a login form in the browser, where its scripts can add their tokens and keep what they get."""

import json

from pagelog.fetch.accounts import Account
from pagelog.fetch.browser.tab import Tab
from pagelog.fetch.errors import FetchError


async def sign_in(tab: Tab, account: Account) -> None:
    await tab.settle()
    shown = await tab.snapshot()
    if not account.is_at_home(shown.url):
        raise account.elsewhere(shown.url)
    if account.is_in_already(shown.url, shown.html()):
        return
    name = account.password_input
    if not await tab.has(f"input[name={json.dumps(name, ensure_ascii=False)}]"):
        tab.check(doubts=True)
        raise account.no_form()
    tab.traffic.failures.clear()
    tab.traffic.sealed_for = account
    if not await tab.tool("fill", [name, [list(pair) for pair in account.fields]]):
        await tab.page.keyboard.press("Enter")
    await tab.settle()
    await _check(tab, account)


async def _check(tab: Tab, account: Account) -> None:
    try:
        page = (await tab.snapshot()).html()
    except FetchError:  # the page after the form is none of our business
        page = None
    if page and account.is_proved_by(page):
        return
    if tab.traffic.leak:
        raise tab.traffic.leak
    for failure in tab.traffic.failures.values():
        if failure.method != "GET" and account.is_at_home(failure.error.url):
            raise account.failure_of(failure.error)
    for failure in tab.traffic.failures.values():
        if failure.method == "OPTIONS" and page and account.is_asked_for_by(page):
            raise account.elsewhere(failure.error.url)
    account.check_answer(page)
