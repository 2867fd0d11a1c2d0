"""Scans Elog text on demand. It cannot be tokenized in advance, since only position marks an unquoted regex."""

import re
import unicodedata

from pagelog.elog.errors import ElogError
from pagelog.elog.syntax import String

_SPACE = re.compile(r"(?:\s|%[^\r\n]*)*+")
_QUOTED = re.compile(r'"((?:\\[^\r\n]|[^"\\\r\n])*+)"')
_IN_BARE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\\r\n])*+\]|[^\r\n]")
_WRONG_QUOTES = "“”„‟‘’‚«»″'"


class Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.end = 0  # just after the last piece that was read
        self.at = 0  # the start of the next piece
        self.move_to(0)

    def move_to(self, end: int) -> None:
        space = _SPACE.match(self.text, end)
        self.end, self.at = end, space.end() if space else end

    @property
    def finished(self) -> bool:
        return self.at >= len(self.text)

    @property
    def on_new_line(self) -> bool:
        return self.finished or any(mark in self.text[self.end : self.at] for mark in "\r\n")

    def sees(self, *marks: str) -> bool:
        return self.text.startswith(marks, self.at)

    def peek(self, piece: re.Pattern[str]) -> re.Match[str] | None:
        return piece.match(self.text, self.at)

    def take(self, *marks: str) -> str | None:
        mark = next((mark for mark in marks if self.sees(mark)), None)
        if mark:
            self.move_to(self.at + len(mark))
        return mark

    def read(self, piece: re.Pattern[str]) -> re.Match[str] | None:
        if match := self.peek(piece):
            self.move_to(match.end())
        return match

    def expect(self, mark: str, wanted: str | None = None) -> None:
        if not self.take(mark):
            raise self.expected(wanted or f"`{mark}`")

    def expect_piece(self, piece: re.Pattern[str], wanted: str) -> str:
        if match := self.read(piece):
            return match[0]
        raise self.expected(wanted)

    def expected(self, wanted: str) -> ElogError:
        if self.finished:
            return ElogError(f"expected {wanted}, but the text ends.", self.end)
        char = self.text[self.at]
        word = re.compile(r"\w{1,30}").match(self.text, self.at)
        found = f"`{word[0] if word else char}`" if word or (char.isascii() and char.isprintable()) else _named(char)
        advice = ' Use straight double quotes: "...".' if char in _WRONG_QUOTES else ""
        return ElogError(f"expected {wanted}, but found {found}.{advice}", self.at)

    def quoted(self) -> String:
        at = self.at
        if match := self.read(_QUOTED):
            return String(re.sub(r"\\(.)", lambda pair: '"' if pair[1] == '"' else pair[0], match[1]), at=at)
        if not self.sees('"'):
            raise self.expected("a text in double quotes")
        line = self.text[at:].splitlines()[0]
        curly = next((char for char in line if char in _WRONG_QUOTES[:4]), None)
        advice = f" {_named(curly)} does not close it." if curly else ""
        raise ElogError(f'this text has no closing " on its line.{advice}', at)

    def bare(self) -> String:
        """Read an unquoted regex, up to the first comma or closing bracket outside its own brackets."""
        start = end = self.at
        depth = 0
        while (piece := _IN_BARE.match(self.text, end)) and (depth or piece[0] not in (",", ")", "]")):
            depth += (piece[0] in ("(", "{")) - (piece[0] in (")", "}"))
            end = piece.end()
        if end == start or self.text[start] in _WRONG_QUOTES:
            raise self.expected("a regex")
        if depth:
            raise ElogError("this regex has a bracket that is not closed. Put the regex in double quotes.", start)
        self.move_to(end)
        return String(self.text[start:end].rstrip(), bare=True, at=start)


def _named(char: str) -> str:
    shown = f"{char} " if char.isprintable() else ""
    return f"{shown}(U+{ord(char):04X} {unicodedata.name(char, 'a control character')})"
