"""How a page's source ends: with its end tags, or in the middle of an element."""

import re

from turbohtml import Element

from pagelog.page.page import Page
from pagelog.page.tree import lineage

_TAIL = 256  # bytes in which nearly every page has its end tag
_DOCUMENT_START = re.compile(r"<(?:!doctype\s+html|html|body)\b", re.IGNORECASE)
_DOCUMENT_END = re.compile(r"</(?:html|body)\b", re.IGNORECASE)
_MARK = "pagelog-end-of-source"
_OPTIONAL_END_TAG = frozenset(
    "html head body p li dt dd tr td th thead tbody tfoot option optgroup colgroup caption rt rp".split()  # noqa: SIM905
)
IN_MARKUP = "<"


def has_end_tag(page: Page) -> bool:
    """Whether the source has `</html>` or `</body>` near its end. One in its first half may be a script's text."""
    tail = page.data[-_TAIL:]
    if "</html" in (tail.decode("latin-1") if isinstance(tail, bytes) else tail):
        return True
    return bool(_DOCUMENT_END.search(page.source, len(page.source) // 2))


def is_document(page: Page) -> bool:
    """Whether the source begins as a whole HTML document, unlike a fragment, JSON or a feed."""
    return not page.is_json and not page.is_xml and bool(_DOCUMENT_START.search(page.source, 0, 4096))


def open_tags(page: Page) -> list[str]:
    """The tags that need an end tag and are open where the source ends, outermost first.

    If it ends inside a tag, a comment or a script, that is just IN_MARKUP.
    """
    marked = Page(f"{page.source}<template id={_MARK}></template>")  # the parser leaves a template where it stands
    mark = marked.document.select_one(f"template#{_MARK}")
    if mark is None or not isinstance(mark.parent, Element):
        return [IN_MARKUP]
    return [element.tag for element in reversed(lineage(mark.parent)) if element.tag not in _OPTIONAL_END_TAG]
