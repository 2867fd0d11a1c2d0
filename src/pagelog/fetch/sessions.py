"""Staying logged in: telling that a login has ended, and renewing it once for all the pages that noticed."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

from pagelog.fetch.accounts import Account
from pagelog.fetch.errors import FetchError, LoginError
from pagelog.fetch.messages import Response, Validators
from pagelog.records.wrapper import Request

Load = Callable[[Request, Validators | None], Awaitable[Response]]
Outcome = Response | FetchError

MOST_FRUITLESS = 3  # logins in a row that did not open the page which they were for
_HIDING_STATUSES = (403, 404)  # what some sites tell a stranger, and any site may tell a member


class Session:
    """The requests to one origin. A login waits until none is under way, since a late answer may undo its cookies."""

    def __init__(self, account: Account, width: int, load: Load, log_in: Callable[[], Awaitable[None]]) -> None:
        self._account, self._load, self._log_in = account, load, log_in
        self._width, self._places, self._door = width, asyncio.Semaphore(width), asyncio.Lock()
        self._logins = self._fruitless = 0
        self._witness: Request | None = None  # the latest page that showed the proof
        self._opened = False  # some page has been read as a member
        self._failure: LoginError | None = None

    async def fetch(self, request: Request, validators: Validators | None, has_cookies: bool) -> Response:
        """Kept cookies are tried first only if there is a proof. Else a public page could pass for a member's."""
        if not self._logins and not (has_cookies and self._account.proof):
            async with self._alone():
                if not self._logins:
                    await self._renew()
        async with self._places:
            if self._failure:
                raise self._failure
            logins = self._logins
            outcome = await self._try(request, validators)
        if self._is_shut(request, outcome):
            async with self._alone():
                outcome = await self._recover(request, validators, outcome, stale=logins != self._logins)
        if isinstance(outcome, FetchError):
            raise outcome
        return outcome

    async def _recover(self, request: Request, validators: Validators | None, outcome: Outcome, stale: bool) -> Outcome:
        if self._failure:
            raise self._failure
        if stale and not self._is_shut(request, outcome := await self._try(request, validators)):
            return outcome
        if self._may_renew(outcome) and not await self._is_alive():
            await self._renew()
            if not self._is_shut(request, outcome := await self._try(request, validators)):
                self._fruitless = 0
                return outcome
            self._fruitless += 1
        return self._verdict(request, outcome)

    def _may_renew(self, outcome: Outcome) -> bool:
        """A login that has opened no page may have had the wrong password, unless the page broke off half way."""
        broke_off = isinstance(outcome, FetchError) and outcome.kind == "incomplete"
        return self._fruitless < MOST_FRUITLESS and (self._opened or broke_off or not self._logins)

    def _verdict(self, request: Request, outcome: Outcome) -> FetchError:
        """A page is shut although the login is fresh."""
        if isinstance(outcome, FetchError) and outcome.status in _HIDING_STATUSES:
            return outcome
        proof = self._account.proof
        sign = f"has nothing that matches {proof!r}" if proof else "asks for a login"
        sign = "answers HTTP 401" if isinstance(outcome, FetchError) else sign
        if not self._opened:
            reason = f"After the form was sent, {request.url} still {sign}. Check the user name and the password."
            self._failure = self._account.failure(reason, rejected=True)
            raise self._failure
        return FetchError(f"It {sign}, although the wrapper has logged in.", request.url, "incomplete")

    async def _is_alive(self) -> bool:
        """So that a page which is merely odd, or gone, costs no login."""
        if witness := self._witness:
            outcome = await self._try(witness, None)
            return isinstance(outcome, Response) and not self._is_shut(witness, outcome)
        return False

    async def _renew(self) -> None:
        if self._failure:
            raise self._failure
        try:
            await self._log_in()
        except LoginError as error:
            self._failure = error
            raise
        self._logins += 1

    async def _try(self, request: Request, validators: Validators | None) -> Outcome:
        try:
            return await self._load(request, validators)
        except FetchError as error:
            return error

    def _is_shut(self, request: Request, outcome: Outcome) -> bool:
        """Whether this may be what a stranger gets. A member's page is remembered as the witness."""
        account = self._account
        sent_away = account.is_login_page(outcome.url) and not account.is_login_page(request.url)
        if isinstance(outcome, FetchError):
            return sent_away or outcome.status == 401 or bool(account.proof and outcome.status in _HIDING_STATUSES)
        page = outcome.html()
        if page and account.proof:
            if not account.is_proved_by(page):
                return True
            if request.form is None:
                self._witness = replace(request, detail=True)  # as a detail it is not scrolled
        elif sent_away or (page and account.is_asked_for_by(page)):
            return True
        self._opened = True
        return False

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        async with self._door:
            taken = 0
            try:
                while taken < self._width:
                    await self._places.acquire()
                    taken += 1
                yield
            finally:
                for _ in range(taken):
                    self._places.release()
