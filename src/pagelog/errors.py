"""The errors that every part of Pagelog shares."""


class PagelogError(Exception):
    """The base of every error. Its message says what happened, where, and what to do."""


class UsageError(PagelogError):
    """A wrong call: the command line exits with status 2."""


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
    """Input that is no page, or a page past a stated limit."""
