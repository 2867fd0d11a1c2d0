"""Makes untrusted text safe to print on a terminal."""

import re

# Control characters, halves of surrogate pairs, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with control characters replaced so that it holds no escape sequence."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
