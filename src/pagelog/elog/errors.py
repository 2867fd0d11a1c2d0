"""Errors in an Elog program."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pagelog.errors import WrapperError


class ElogError(Exception):
    """An error at an offset in the program's text."""

    def __init__(self, reason: str, at: int) -> None:
        self.reason, self.at = reason, at


@contextmanager
def with_source_location(text: str, name: str | None = None) -> Iterator[None]:
    """Turn an error at an offset into a WrapperError that shows the line, the column and a caret."""
    try:
        yield
    except ElogError as mistake:
        raise WrapperError(mistake.reason, text, mistake.at, name) from None


def unknown_name(what: str, name: str, known: Iterable[str], at: int) -> ElogError:
    """Build the error for an unknown name, suggesting the closest known one."""
    from difflib import get_close_matches

    spellings = {word.casefold(): word for word in known}
    if close := get_close_matches(name.casefold(), spellings, n=1):
        advice = f" Did you mean `{spellings[close[0]]}`?"
    else:
        advice = f" There are: {', '.join(spellings.values())}." if 0 < len(spellings) <= 14 else ""
    return ElogError(f"unknown {what} `{name}`.{advice}", at)
