"""Find what a page shows around its text: menus, banners, footers and side lists.

Each part is judged by its own markup and its neighbours, and is kept in doubt. A contest for the densest block, as
reader modes hold, drops short clauses and finds another winner when the text grows.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from pagelog.page import Element, Node, Text
from pagelog.page.text import HEADINGS, UNSEEN
from pagelog.roles.evidence import name_words

SENTENCE = 40  # characters
FEWEST_LINKS = 3  # of a list of links
FEWEST_SECTIONS = 3  # a site has fewer headers or footers of one kind
LINKED = 0.7  # of the text of such a list
MOST = 0.6  # of a page's prose. What holds this much is no furniture, whatever its name.
NEARLY_ALL = 0.85

MAIN = "main, [role=main]"
_CONTROLS = "select, textarea, noscript, svg, video, audio, canvas, object, .sr-only, .visually-hidden"
_BUTTONS = "button, [role=button], input[type=submit], input[type=button], a[onclick], a[class*=btn]"
_OPENS_PANEL = "[aria-expanded], [aria-controls], [class*=accordion], :is(h2, h3, h4, h5, h6, dt, p, th) *"
_NEVER_TEXT = (
    "nav, dialog, [role=navigation], [role=menu], [role=menubar], [role=search], [role=dialog], [role=alertdialog],"
    " [role=banner], [role=contentinfo], [aria-modal=true]"
)
_TEASERS = "a :is(h2, h3, h4, img), :is(h2, h3, h4) > a[href]:not([href^='#'])"
_PROSE_TAGS = frozenset({"p", "blockquote", "pre", *HEADINGS})
_PARTS = frozenset({"div", "section", "aside", "header", "footer", "ul", "ol", "form", "table", "td", "tr", "center"})
_CONSENT = re.compile(r"\b(?:cookies?|consent|gdpr|cmp|onetrust|cookiebot)\b").search
_BANNER = re.compile(r"\b(?:banner|bar|notice|popup|overlay|dialog|modal|message|consent)\b").search
_LAYOUT = re.compile(r"\b(?:side ?bar|cookies?)\b").search  # these also name the text's own column
_MARGIN = re.compile(
    r"(?:^|, )(?:(?:site|global|main|top|bottom|page|l|c|js) )?(?:header|footer|masthead|colophon|top ?bar)"
    r"(?: (?:wrap|wrapper|container|area))?(?: ,|$)"
).search
_ASIDE = re.compile(
    r"(?:^|, )(?!(?:has|with|no|is|tag|category) )(?:[a-z]+ ){0,2}"
    r"(?:side ?bar|related|recommended|popular|trending|most read|comments|newsletter|promo|advert\w*|ads?|sponsored"
    r"|modal|popup|announcement bar)\b"
).search
_NAVIGATION = re.compile(r"\b(?:nav\w*|\w*menu|breadcrumbs?|pagination|pager|toolbar|toc|share|sharing|social|skip)\b")


class Furniture:
    """Judges the parts of one element, such as a page's body."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._size: Counter[Node] = Counter()
        self._linked: Counter[Node] = Counter()
        self._prose: Counter[Node] = Counter()  # the size of the runs of unlinked text that are as long as a sentence
        self._has_paragraphs: dict[Node, bool] = {}
        for element in reversed([root, *root.select("*")]):
            if element.tag not in UNSEEN and element.tag not in ("noscript", "select", "svg"):
                self._measure(element)

    def _measure(self, element: Element) -> None:
        size = linked = prose = 0
        for child in element:
            if isinstance(child, Text):
                size += (own := len(" ".join(child.data.split())))
                prose += own if own >= SENTENCE else 0
            else:
                size, linked, prose = size + self._size[child], linked + self._linked[child], prose + self._prose[child]
        is_link = element.tag == "a" and element.attr("href") is not None
        self._size[element] = size
        self._linked[element], self._prose[element] = (size, 0) if is_link else (linked, prose)

    def parts(self) -> set[Node]:
        """The outermost pieces of furniture."""
        found: set[Node] = set()
        stack = [self._root]
        while stack:
            for child in stack.pop():
                if not isinstance(child, Element) or child.tag in UNSEEN:
                    continue
                if self._is_furniture(child):
                    found.add(child)
                else:
                    stack.append(child)
        return found

    def _is_furniture(self, element: Element) -> bool:
        if element.matches(_CONTROLS) or (element.tag == "button" and not element.matches(_OPENS_PANEL)):
            return True
        if not self._size[element]:
            return False
        names = name_words(f"{element.attr('class') or ''} {element.attr('id') or ''}")
        if element.matches(_NEVER_TEXT):
            return not self._holds_text(element)
        if element.tag not in _PARTS:
            return element.tag == "a" and bool(_NAVIGATION.search(names)) and not self._is_among_prose(element)
        if self._is_most(element) and _LAYOUT(names) and not _BANNER(names):
            return False
        if _CONSENT(names) and self._is_consent_banner(element, names):
            return not self._holds_text(element)
        is_margin = element.tag in ("header", "footer") or bool(_MARGIN(names))
        if is_margin and self._is_sites_margin(element, names):
            return not self._holds_text(element)
        is_aside = element.matches("aside, [role=complementary]") or bool(_ASIDE(names))
        if is_aside and not self._is_in_flow(element, names):
            return not self._holds_text(element)
        if is_aside or _NAVIGATION.search(names):
            return self._is_linked(element) and not self._holds_text(element)
        if element.tag == "form":
            return not self._prose[element] and not element.select_one("h1, table, p + p")
        return self._is_stray_link_list(element, is_margin)

    def _is_most(self, element: Element) -> bool:
        return self._prose[element] > NEARLY_ALL * self._prose[self._root] and len(element.select("p, li")) > 2

    def _is_consent_banner(self, element: Element, names: str) -> bool:
        """A policy's part on cookies may have such a name, and a button too."""
        if self._is_section(element):
            return False
        if _BANNER(names):
            return not self._is_among_prose(element) or element.select_one(_BUTTONS) is not None
        return element.select_one(_BUTTONS) is not None and not element.closest(f"article, {MAIN}")

    def _holds_text(self, element: Element) -> bool:
        """Whether it wraps the text, as an unclosed menu does, or a column named for the sidebar beside it."""
        if self._heading is not None and element in self._around_heading:
            return self._prose[element] > (1 - MOST) * self._prose[self._root]
        return self._heading is None and self._prose[element] > MOST * self._prose[self._root]

    @cached_property
    def _heading(self) -> Element | None:
        """The text's own heading, as opposed to a logo's."""
        return next((h1 for h1 in self._root.select("h1") if self._size[h1] > self._linked[h1]), None)

    @cached_property
    def _around_heading(self) -> set[Node]:
        return set(self._heading.ancestors) if self._heading else set()

    def _is_sites_margin(self, element: Element, names: str) -> bool:
        """Whether a header or footer is the site's. One of an article, a section or a table belongs to the text."""
        if element.closest(f"article, section, blockquote, details, {MAIN}") not in (None, element):
            return "site" in names.split()
        if element in self._around_heading and not element.select_one("nav, ul a"):
            return False
        return element.attr("id") is not None or self._twins[element.tag, element.attr("class")] < FEWEST_SECTIONS

    @cached_property
    def _twins(self) -> Counter[tuple[str, str | None]]:
        return Counter((element.tag, element.attr("class")) for element in self._root.select("*"))

    def _is_in_flow(self, element: Element, names: str) -> bool:
        """Whether what looks like a side list is a note or a section of the text."""
        if _ASIDE(name_words(element.attr("class") or "")):
            return self._is_section(element)
        is_note = not _ASIDE(names) and element.closest("article, section") is not None
        return is_note or self._is_section(element) or self._is_among_prose(element)

    def _is_section(self, element: Element) -> bool:
        """Whether it is one of several sections under like headings. A policy names them `cookies` or `advertising`."""
        own = _opening_heading(element)
        if own is None or element.tag == "aside":
            return False
        siblings = [*_nearest(element.previous_siblings), *_nearest(element.next_siblings)]
        alike = (other for other in siblings if other.tag == element.tag and _opening_heading(other) == own)
        return any(not self._is_linked(other) and _shares_class(element, other) for other in alike)

    def _is_among_prose(self, element: Element) -> bool:
        parent = element.parent
        if parent is None:
            return False
        if parent not in self._has_paragraphs:
            self._has_paragraphs[parent] = any(
                child.data.strip()
                if isinstance(child, Text)
                else isinstance(child, Element) and child.tag in _PROSE_TAGS and not self._is_linked(child)
                for child in parent
            )
        return self._has_paragraphs[parent]

    def _is_linked(self, element: Element) -> bool:
        return self._linked[element] >= LINKED * self._size[element] or (
            not self._prose[element] and self._linked[element] > (1 - LINKED) * self._size[element]
        )

    def _is_stray_link_list(self, element: Element, is_margin: bool) -> bool:
        """Links in the text, such as a list of annexes, are part of it."""
        if self._linked[element] < LINKED * self._size[element] or self._prose[element]:
            return False
        if element in self._around_heading or len(element.select("a[href]")) < FEWEST_LINKS:
            return False
        if is_margin or (self._prose[self._root] and len(element.select(_TEASERS)) >= FEWEST_LINKS):
            return True
        return not (self._is_among_prose(element) or element.closest(self._text_holder))

    @cached_property
    def _text_holder(self) -> str:
        return "article" if self._heading and self._heading.closest("article") else f"article, {MAIN}"


def _opening_heading(element: Element) -> str | None:
    """The tag of the heading that an element starts with."""
    heading = element.select_one("h2, h3, h4, h5, h6")
    return heading.tag if heading and element.text.lstrip().startswith(heading.text.strip()) else None


def _nearest(siblings: Iterable[Node]) -> Iterator[Element]:
    return islice((node for node in siblings if isinstance(node, Element)), 2)


def _shares_class(one: Element, other: Element) -> bool:
    """Whether two elements have a class in common, or the second needs none to be a section."""
    classes = set((other.attr("class") or "").split())
    return not classes.isdisjoint((one.attr("class") or "").split()) or not classes
