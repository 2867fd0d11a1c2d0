"""Text that a terminal can only show."""

import re

# Control characters, halves of surrogate pairs, and the marks that reorder the text around them.
_ACTIVE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line in which nothing moves the cursor, sets a colour or rings a bell."""
    return text if text.isprintable() else _ACTIVE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
