"""`subxml` and `subhtml`: values in a page that is read as XML, and the text of the HTML that such a value holds."""

from __future__ import annotations

import html
import re

from pagelog.elog.errors import ElogError
from pagelog.elog.evaluation import Evaluation, Finder
from pagelog.elog.items import Item, Span, Xml
from pagelog.elog.syntax import String
from pagelog.errors import WrapperError
from pagelog.page import Document
from pagelog.page.scripts import ENTITY
from pagelog.page.text import text_of_html
from pagelog.page.xml_tree import xml_path

# RSS does not say whether a text is HTML. One with only `Vec<T>` or `a < b` is not.
_HAS_MARKUP = re.compile(r"</[a-z]|<(?:br|hr|p|li)\s*/?>|<[a-z]+\s+[\w-]+=|<!--", re.IGNORECASE).search


def xml_finder(path: String) -> Finder:
    try:
        matches = xml_path(path.value)
    except ValueError as error:
        raise ElogError(str(error), path.at) from None

    def find(evaluation: Evaluation, scope: Item) -> list[Xml]:
        element = evaluation.page.xml if isinstance(scope, Document) else scope.element if type(scope) is Xml else None
        try:
            found = [] if element is None else matches(element)
        except ValueError as error:
            raise WrapperError(str(error)) from None
        return [
            Xml(text, (scope, path.value, number) if match is None else (match,), match)
            for number, (text, match) in enumerate(found)
        ]

    return find


def html_text(evaluation: Evaluation, scope: Item) -> list[Span]:
    source = evaluation.text(scope)
    text = text_of_html(source) if _HAS_MARKUP(source) else ENTITY.sub(lambda found: html.unescape(found[0]), source)
    return [Span(text, 0, len(text), scope)] if text.strip() else []
