"""Reading a pointer's text, one token at a time."""

from __future__ import annotations

import re
from typing import NoReturn

from pagelog.errors import WrapperError

NAME = r"[^\W\d][\w:.-]*"

_SPACE = re.compile(r"\s*")
_STRING = re.compile(r""""((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|“([^”]*)”|‘([^’]*)’""", re.DOTALL)


class Scanner:
    """Reads a pointer's text, one token at a time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0  # of the next token
        self._advance(0)

    def take(self, pattern: str) -> str | None:
        """The next token, if it matches. Case does not matter."""
        match = re.compile(pattern, re.IGNORECASE).match(self.text, self.offset)
        if match:
            self._advance(match.end())
        return match and match[0]

    def expect(self, pattern: str, wanted: str) -> str:
        token = self.take(pattern)
        return self.miss(wanted) if token is None else token

    def sees(self, characters: str) -> bool:
        return self.text.startswith(tuple(characters), self.offset)

    def string(self) -> str | None:
        """Read a quoted text. Backslashes are kept, since most belong to a regex."""
        if match := _STRING.match(self.text, self.offset):
            self._advance(match.end())
            return match[match.lastindex or 0]
        if self.sees("\"'“‘"):
            self.fail("this quote is never closed")
        return None

    def number(self) -> int | None:
        token = self.take(r"[+-]?\s*[0-9]{1,9}(?![0-9])")
        return None if token is None else int("".join(token.split()))

    def miss(self, wanted: str) -> NoReturn:
        found = re.match(r"\w+|.", self.text[self.offset :], re.DOTALL)
        self.fail(f"expected {wanted}, found {repr(found[0]) if found else 'the end of the pointer'}")

    def fail(self, reason: str, offset: int | None = None) -> NoReturn:
        raise WrapperError(reason, self.text, self.offset if offset is None else offset)

    def _advance(self, offset: int) -> None:
        space = _SPACE.match(self.text, offset)
        self.offset = space.end() if space else offset
