"""The `declared("Type.property")` path: a value of the schema.org item that a page is about."""

from __future__ import annotations

import re
from itertools import accumulate

from pagelog.elog.errors import ElogError
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Span
from pagelog.elog.syntax import String
from pagelog.page import Document
from pagelog.page.declared_item import DeclaredItems

_FOLLOWS_NO_LOCALE = re.compile(r"\d+(?:\.\d+)?(?: [A-Z]{3})?").fullmatch


def declared_finder(path: String) -> Finder:
    type, *properties = path.value.split(".")
    if not properties or not all((type, *properties)):
        raise ElogError('expected a type and a property, as in declared("Event.location.name").', path.at)

    def find(evaluation: Evaluation, scope: Item) -> list[Span]:
        if not isinstance(scope, Document):
            return []
        if (items := evaluation.cache.get((DeclaredItems, None))) is None:
            items = evaluation.cache[DeclaredItems, None] = DeclaredItems(evaluation.page)
        texts = items.texts(type, properties)
        # Consecutive pieces of one text keep their order, and none counts as nested in another.
        whole, ends = "\n".join(texts), accumulate(len(text) + 1 for text in texts)
        return [
            Span(whole, end - len(text) - 1, end - 1, scope, path.value, text if _FOLLOWS_NO_LOCALE(text) else None)
            for text, end in zip(texts, ends, strict=True)
        ]

    return find
