"""Users' regexes, bounded in the memory they take to compile and the time they take to match."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from pagelog.errors import WrapperError

if TYPE_CHECKING:
    from regex import Match

TIMEOUT = 2.0  # seconds for one search
MAX_SIZE = 100_000  # items once counted repeats are written out, as the compiler does

_ITEM = re.compile(
    r"\\[pPN]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|\(\?#[^)]*\)|\{(?P<least>[\d\s]+)(?:,[\d\s]*)?\}|.",
    re.DOTALL,
)
_VERBOSE = re.compile(r"\(\?[a-zA-Z01]*x")
_Result = TypeVar("_Result")


class UserRegex:
    """A compiled regex, in which `.` also matches line ends. Get one from `compile_regex`."""

    def __init__(self, pattern: str) -> None:
        import regex

        if _size(pattern) > MAX_SIZE:
            raise WrapperError(f"the regex {_quoted(pattern)} is too large; use * or + in place of large counts")
        try:
            self._compiled = regex.compile(pattern, regex.DOTALL)
        except (regex.error, ValueError, KeyError, OverflowError) as error:
            raise WrapperError(f"the regex {_quoted(pattern)} is wrong: {error}") from None
        except RecursionError:
            raise WrapperError(f"the regex {_quoted(pattern)} nests its groups too deeply") from None
        self.pattern = pattern
        self.groups = self._compiled.groups

    def __reduce__(self) -> tuple[Callable[[str], UserRegex], tuple[str]]:
        return compile_regex, (self.pattern,)

    def fullmatch(self, text: str, pos: int = 0, endpos: int | None = None) -> Match[str] | None:
        return self._timed(self._compiled.fullmatch, text, pos, endpos)

    def match(self, text: str, pos: int = 0, endpos: int | None = None) -> Match[str] | None:
        return self._timed(self._compiled.match, text, pos, endpos)

    def search(self, text: str, pos: int = 0, endpos: int | None = None) -> Match[str] | None:
        return self._timed(self._compiled.search, text, pos, endpos)

    def finditer(self, text: str, pos: int = 0, endpos: int | None = None) -> list[Match[str]]:
        return self._timed(self._all, text, pos, endpos)

    def _all(self, text: str, pos: int, endpos: int | None, timeout: float) -> list[Match[str]]:
        return list(self._compiled.finditer(text, pos, endpos, timeout=timeout))

    def _timed(self, method: Callable[..., _Result], text: str, pos: int, endpos: int | None) -> _Result:
        try:
            return method(text, pos, endpos, timeout=TIMEOUT)
        except (TimeoutError, MemoryError):
            raise WrapperError(
                f"the regex {_quoted(self.pattern)} ran away on a text of {len(text):,} characters "
                f"(the limit is {TIMEOUT:g} s); avoid repeats inside repeats and alternatives that overlap"
            ) from None


@lru_cache(maxsize=1024)
def compile_regex(text: str) -> UserRegex:
    """Raises WrapperError for a regex that is wrong, or would be huge to compile."""
    return UserRegex(text)


def _quoted(pattern: str) -> str:
    return f'"{pattern}"' if len(pattern) <= 120 else f'"{pattern[:120]}…"'


def _size(pattern: str) -> int:
    """How many items the compiler would write out: it copies a repeated item once for each repeat that is required."""
    if len(pattern) > MAX_SIZE:
        return len(pattern)
    if _VERBOSE.search(pattern):  # white space and comments may stand between an item and its count
        pattern = re.sub(r"(\\.|\[(?:\\.|[^\]\\])*+\])|\s+|#[^\n]*", lambda part: part[1] or "", pattern)
    groups, last = [0], 0
    for item in _ITEM.finditer(pattern):
        if item[0] == "(":
            groups.append(0)
        elif item[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif least := (item["least"] or "").strip():
            copies = max(1, int(least)) if least.isdecimal() and len(least) < 10 else MAX_SIZE + 1
            groups[-1] += last * (copies - 1)
            last *= copies
        elif not item[0].startswith("(?#"):
            last = 1
            groups[-1] += 1
        if groups[-1] > MAX_SIZE:
            break
    return sum(groups)
