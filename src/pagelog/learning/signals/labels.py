"""Find the label that names a value: words before a colon, or a `th`, `dt` or `label` element."""

import re
from itertools import islice
from typing import NamedTuple

from pagelog.learning.signals.formats import LONGEST_LABEL
from pagelog.page import Element, Node, Text, text_of
from pagelog.page.text import is_hidden

LABEL_TAGS = ("th", "dt", "label")
REACH = 4  # levels up, and siblings along, that are searched for a text beside a node

_BEFORE_COLON = re.compile(r"([^\W\d][^\d:：]{0,28}?)\s*[:：](?:\s+|$|(?<=：))")


class Label(NamedTuple):
    text: str
    is_marked: bool  # a colon or its tag says that it is a label; else it only comes before the value


def leading_label(text: str, tag: str) -> str | None:
    """The marked label that a text is, or begins with. `tag` is that of the largest element with just this text."""
    if match := _BEFORE_COLON.match(text):
        return match[1]
    return text if tag in LABEL_TAGS and len(text) <= LONGEST_LABEL else None


def label_before(leaf: Node, value: str) -> Label | None:
    """The label of a value that starts in this node."""
    before, has_tag = text_of(leaf).partition(value[:20])[0].strip() if isinstance(leaf, Text) else "", False
    if not re.search(r"[\w:]", before) or before == text_of(leaf):
        if (node := text_beside(leaf)) is None:
            return None
        before, has_tag = text_of(node), isinstance(node, Element) and node.tag in LABEL_TAGS
    words = before.rstrip(":： ")
    is_label = len(words) <= LONGEST_LABEL and re.search(r"[^\W\d]{2}", words)
    return Label(words, has_tag or words != before) if is_label else None


def text_beside(node: Node, after: bool = False) -> Node | None:
    """The nearest node before or after this one that shows some text."""
    for outer in islice((node, *node.ancestors), REACH + 1):
        for sibling in islice(outer.next_siblings if after else outer.previous_siblings, REACH):
            is_shown = isinstance(sibling, Text) or (isinstance(sibling, Element) and not is_hidden(sibling))
            if is_shown and text_of(sibling):
                return sibling
    return None
