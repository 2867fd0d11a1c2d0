"""Turns the result of a fetch into the answer that a run is given."""

from pagelog.errors import PageError
from pagelog.fetch import FetchError, Response
from pagelog.page import Page
from pagelog.records.wrapper import Answer, Failure, Request, Run


def answer_from(request: Request, result: Response | FetchError | PageError, run: Run | None = None) -> Answer:
    """The parsed page, or why there is none. A counter's page that does not exist is left out without a problem."""
    if isinstance(result, Response):
        return _parsed(result, run)
    if isinstance(result, PageError):
        return Failure(reason_of(result, request.url))
    if request.speculative and result.missing:
        return None
    is_redirected = result.url != request.url.partition("#")[0]
    return Failure(f"It leads to {result.message}" if is_redirected else result.reason, result.hint)


def reason_of(error: PageError, url: str | None) -> str:
    """A page's error without its URL, which a problem shows anyway."""
    return str(error).replace(url, "It", 1) if url else str(error)


def _parsed(response: Response, run: Run | None) -> Page | Failure:
    try:
        page = response.page()
        if run:
            run.admit(page)
        return page
    except PageError as error:
        return Failure(reason_of(error, response.url))
