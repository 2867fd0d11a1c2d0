"""Read an amount's text with the help of its markup, which shows old prices, raised cents and footnotes."""

from __future__ import annotations

import re

from pagelog.elog.evaluation import Evaluation
from pagelog.elog.items import Region
from pagelog.page import Element, Node, Text
from pagelog.page.order import is_text_run
from pagelog.page.text import text_of_all
from pagelog.records.money import find_prices
from pagelog.records.values import Unreadable
from pagelog.roles.old_price import is_marked_old, is_struck

_WHOLE_PART = re.compile(r"[0-9]+(?:[.,'’\s][0-9]{3})*[.,]?\s?\Z").search
_HAS_DECIMALS = re.compile(r"[0-9][.,][0-9]{1,2}\s?\Z").search
_IS_TEN = re.compile(r"(?<![0-9.,])10\Z").search
_IS_PRICE = re.compile(r"[$£€][0-9]").match
_REACH = 40  # characters before a run that can hold the amount's whole part


def amount_text(evaluation: Evaluation, item: Element | Region, is_money: bool) -> str:
    """The text to read. Raises Unreadable where two elements' digits would be taken for one number."""
    roots, skipped = item.nodes if isinstance(item, Region) else (item,), evaluation.skipped(item)
    parts = [node for root in roots for node in (root, *root.descendants)]
    old = [node for node in parts if isinstance(node, Element) and node != item and is_marked_old(node)]
    skip = {node for node in parts if node in skipped}
    # A shop may give a class such as `list-price` to its only price.
    if not all(map(is_struck, old)) and not _has_price(text_of_all(roots, {*skip, *old})):
        old = list(filter(is_struck, old))
    skip = skip.union(*((node, *node.descendants) for node in old))
    runs = [node for node in parts if isinstance(node, Text) and node not in skip and is_text_run(node)]
    text = text_of_all(roots, skip)[item.lead if isinstance(item, Region) else 0 :]
    return _joined_across_elements(text, runs, is_money).strip() or (evaluation.text(item) if old else "")


def _has_price(text: str) -> bool:
    return any(price.sign for price in find_prices(text))


def _joined_across_elements(text: str, runs: list[Text], is_money: bool) -> str:
    """Read digits that go on from an amount in another element as cents, or leave them out as a footnote."""
    end, previous = 0, None
    for run in runs:
        word = " ".join(run.data.split())
        if (start := text.find(word, end)) < 0:
            continue
        end, near = start + len(word), max(0, start - _REACH)
        whole, raised = _WHOLE_PART(text, near, start), _is_raised(run)
        apart, previous = run.parent != previous, run.parent  # only a comment parts the runs of one element
        if not whole or not (raised or (apart and not whole[0][-1].isspace())):
            continue
        is_digits, has_decimals = word.isascii() and word.isdigit(), _HAS_DECIMALS(text, near, start)
        if is_digits and raised and not is_money and _IS_TEN(text, near, start):
            raise Unreadable(text, "has raised digits, which may be a power of ten or a footnote")
        if is_digits and len(word) == 2 and (is_money or raised) and not has_decimals and text[end : end + 1] != "%":
            return f"{text[: whole.start()]}{re.sub('[^0-9]', '', whole[0])}.{word}{text[end:]}"
        if is_digits and raised:
            return text[:start] + text[end:]
        if _IS_PRICE(word):  # else 4$12 would be 4.12
            text, end = f"{text[:start]} {text[start:]}", end + 1
        elif whole[0][-1].isdigit() and word[0].isdigit() and (is_money or has_decimals or not is_digits):
            raise Unreadable(text, "runs the digits of two elements together; select just one")
    return text


def _is_raised(run: Node) -> bool:
    return run.parent is not None and run.parent.closest("sup") is not None
