"""The errors that every part of Pagelog shares, and their hints for the command line."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hint:
    """Advice that only helps on the command line, such as the flag that raises a limit.

    It follows its message or, with `replaces`, takes the place of those words in it.
    """

    text: str
    replaces: str = ""


def with_hint(message: str, hint: Hint | None) -> str:
    """The message as the command line shows it."""
    if hint is None:
        return message
    return message.replace(hint.replaces, hint.text, 1) if hint.replaces else f"{message} {hint.text}"


def described(value: object) -> str:
    """A wrong argument, for a message. Only a text's kind is told, since a URL may hold a password."""
    if isinstance(value, str):
        return "markup" if value.lstrip().startswith("<") else "a URL" if "://" in value else "a text"
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name}"


class PagelogError(Exception):
    """The base of every error. `str` gives its `message` together with its `hint`."""

    def __init__(self, *args: object, hint: Hint | None = None) -> None:
        super().__init__(*args)
        self.hint = hint

    def __str__(self) -> str:
        return with_hint(super().__str__(), self.hint)

    @property
    def message(self) -> str:
        """What happened and where, without the hint. The web app shows this, and the service stores it."""
        return super().__str__() if self.hint else str(self)


class UsageError(PagelogError):
    """The caller's arguments or input are wrong. The command line exits with status 2."""


class WrapperError(UsageError):
    """A mistake in a wrapper or a pointer, shown under its line with a caret."""

    def __init__(self, reason: str, text: str = "", offset: int | None = None, name: str | None = None) -> None:
        super().__init__(reason, text, offset, name)
        self.reason, self.text, self.offset, self.name = reason, text, offset, name
        self.line = text.count("\n", 0, offset) + 1
        self.column = 1 if offset is None else offset - text.rfind("\n", 0, offset)

    def __str__(self) -> str:
        if self.offset is None:
            return f"{self.name}: {self.reason}" if self.name else self.reason
        start = max(0, self.column - 81)
        shown = self.text.split("\n")[self.line - 1][start : start + 160].expandtabs(1).rstrip()
        place = f"{self.name + ', ' if self.name else ''}line {self.line}, column {self.column}"
        return f"{place}: {self.reason}\n  {shown}\n  {' ' * (self.column - 1 - start)}^"


class PageError(PagelogError):
    """The input is not a web page, or the page exceeds a stated limit."""
