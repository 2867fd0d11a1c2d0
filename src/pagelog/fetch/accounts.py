"""A wrapper's `@login`, filled in for one site."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pagelog.errors import UsageError
from pagelog.fetch.address import address_of
from pagelog.fetch.errors import FetchError, LoginError
from pagelog.page import Element, Page
from pagelog.page.templates import fill
from pagelog.page.urls import resolve
from pagelog.records.wrapper import Login, Secret

Pairs = tuple[tuple[str, str], ...]

_TYPED = "input[name]:not([type=hidden i], [type=checkbox i], [type=submit i])"
_REFUSING_STATUSES = (400, 401, 403, 422)


@dataclass(frozen=True)
class Account:
    origin: str  # the source's, and the only one that is sent the secrets
    url: str  # the page with the form
    plain: Pairs
    secret: Pairs = field(repr=False)
    proof: str | None

    @property
    def fields(self) -> Pairs:
        return self.plain + self.secret

    @property
    def password_input(self) -> str:
        """Its name. The user may be a secret too, and comes first."""
        return self.secret[-1][0]

    @cached_property
    def identity(self) -> str:
        """For the names of a cache's files. It is as slow to guess from as a stored password."""
        return hashlib.scrypt(repr(self.fields).encode(), salt=self.url.encode(), n=2**14, r=8, p=1).hex()

    def is_at_home(self, url: str) -> bool:
        try:
            return address_of(url).site.origin == self.origin
        except FetchError:
            return False

    def is_login_page(self, url: str) -> bool:
        """A site adds to the query, to say where to go next."""
        ours, _, query = self.url.partition("?")
        theirs, _, their_query = url.partition("#")[0].partition("?")
        same_query = not query or set(query.split("&")) <= set(their_query.split("&"))
        return ours.rstrip("/") == theirs.rstrip("/") and same_query

    def is_proved_by(self, page: Page) -> bool:
        return bool(self.proof and page.document.select_one(self.proof) is not None)

    def is_asked_for_by(self, page: Page) -> bool:
        """A form to change the password has its input too, but none for the user."""
        names = {each.attr("name") for each in page.document.select("input")}
        others = {name for name, _ in self.fields} - {self.password_input}
        return self.password_input in names and (not others or not others.isdisjoint(names))

    def is_in_already(self, url: str, page: Page | None) -> bool:
        """From what the form's address gave: sites send a member on from there."""
        if page is None or self.proof:
            return page is not None and self.is_proved_by(page)
        return self.is_at_home(url) and not self.is_login_page(url) and self.input_in(page) is None

    def check_answer(self, page: Page | None) -> None:
        """A site shows its form again to say no. After any other answer, the first page will tell."""
        if page and not self.is_proved_by(page) and self.is_asked_for_by(page):
            raise self.refusal()

    def without_secrets(self, text: str) -> str:
        for _, secret in self.secret:
            text = text.replace(secret, "***")
        return text

    def input_in(self, page: Page) -> Element | None:
        """The password's input. Where a form to sign up has one too, ours asks for the least besides."""
        inputs = [each for each in page.document.select("input") if each.attr("name") == self.password_input]
        return min(inputs, key=self._strangeness, default=None)

    def _strangeness(self, element: Element) -> tuple[int, int]:
        form = element.closest("form")
        asked = {each.attr("name") for each in form.select(_TYPED)} if form else set()
        ours = {name for name, _ in self.fields}
        return len(ours - asked), len(asked - ours)

    def failure(self, reason: str, rejected: bool = False) -> LoginError:
        return LoginError(f"Could not log in at {self.url}: {reason}", rejected)

    def failure_of(self, error: FetchError) -> LoginError:
        """For the request that carried the password."""
        return self.refusal() if error.status in _REFUSING_STATUSES else self.failure(error.reason)

    def refusal(self) -> LoginError:
        return self.failure("The site did not accept the user name or the password. It was not tried again.", True)

    def no_form(self) -> LoginError:
        return self.failure(f"That page has no form with an input named {self.password_input!r}.")

    def elsewhere(self, url: str) -> LoginError:
        origin = "/".join(url.partition("?")[0].split("/")[:3])
        return self.failure(f"It leads to {origin}, and a password goes only to the source's origin, {self.origin}.")

    def exposure(self) -> LoginError:
        return self.failure("Its form would put the password in a URL, where logs keep it.")


def secret_names(login: Login | None) -> list[str]:
    return [value.name for _, value in (login.fields if login else ()) if isinstance(value, Secret)]


def accounts_for(
    login: Login, start_urls: Iterable[str], params: Mapping[str, str], secrets: Mapping[str, str]
) -> tuple[Account, ...]:
    """One for each origin among the start pages."""
    for name in secret_names(login):
        if not secrets.get(name):
            raise UsageError(
                f"The wrapper logs in with the secret {name}, which is not set. "
                "Set it in the environment or, for a watch, among its secrets."
            )
    plain = tuple((name, fill(value, params, encode=False)) for name, value in login.fields if isinstance(value, str))
    secret = tuple((name, secrets[value.name]) for name, value in login.fields if isinstance(value, Secret))
    accounts: dict[str, Account] = {}
    for start in map(address_of, start_urls):
        url = resolve(start.url, fill(login.url, params))
        form, route = address_of(url), "".join(url.partition("#")[1:])  # a browser needs a route such as #/login
        account = Account(start.site.origin, form.url + route, plain, secret, login.proof)
        if form.site.origin != account.origin:
            raise account.elsewhere(form.url)
        accounts.setdefault(account.origin, account)
    return tuple(accounts.values())
