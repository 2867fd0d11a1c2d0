"""Parses a pointer's text into its terms. Errors show their position with a caret."""

from __future__ import annotations

import re
from difflib import get_close_matches
from typing import Literal

from pagelog.errors import WrapperError
from pagelog.records.regexes import UserRegex, compile_regex
from pagelog.wondel.items import COMMENT
from pagelog.wondel.xpointer import syntax
from pagelog.wondel.xpointer.scanner import NAME, Scanner
from pagelog.wondel.xpointer.syntax import AXES, AttributeTest, Instance, Pointer, Term

KEYWORDS = ("ROOT", "ORIGIN", "ID", "HTML", *AXES, "SPAN", "ATTR", "STRING", "ATOM", "WEBPAGE", "BFS", "DFS")
MAX_NESTING = 20

_OPENING = re.compile(rf"\s*(?:{'|'.join(KEYWORDS)})\s*\(", re.IGNORECASE)
_TYPES = (syntax.ELEMENT, syntax.RUN, COMMENT, syntax.ANY_NODE)
_RUN_NAMES = ("TEXTFLOW", "NOELEMENT")


def is_pointer(text: str) -> bool:
    """Whether a text starts with a keyword and a bracket."""
    return bool(_OPENING.match(text))


def parse_pointer(text: str) -> Pointer:
    parser = _Parser(text)
    terms = parser.terms(0)
    parser.expect(r"\Z", "'.' or the end of the pointer")
    return Pointer(" ".join(text.split()), terms)


class _Parser(Scanner):
    def terms(self, nesting: int) -> tuple[Term, ...]:
        if nesting > MAX_NESTING:
            self.fail(f"spans nest deeper than the limit of {MAX_NESTING}")
        terms: list[Term] = []
        keyword = ""
        while not terms or self.take(r"\."):
            offset = self.offset
            keyword = keyword if keyword and self.sees("(") else self.keyword()
            self.expect(r"\(", f"'(' after {keyword}")
            term = self.arguments(keyword, nesting)
            self.expect(r"\)", f"')' to close {keyword}")
            if reason := _misplaced(keyword, term, terms):
                self.fail(reason, offset)
            terms.append(term)
        return tuple(terms)

    def keyword(self) -> str:
        offset = self.offset
        word = self.expect(r"[^\W\d]\w*", "a keyword such as CHILD").upper()
        if word not in KEYWORDS:
            close = get_close_matches(word, KEYWORDS, 1)
            advice = f"did you mean {close[0]}?" if close else f"the keywords are {', '.join(KEYWORDS)}"
            self.fail(f"{word} is not a keyword; {advice}", offset)
        return word

    def arguments(self, keyword: str, nesting: int) -> Term:
        match keyword:
            case "ROOT" | "ORIGIN":
                return syntax.Start(keyword)
            case "ID" | "HTML":
                return syntax.Start(keyword, self.string() or self.expect(r"[\w:.-]+", "a name"))
            case "BFS" | "DFS":
                return syntax.Search(keyword == "BFS")
            case "ATTR":
                return syntax.Attr(self.attribute_name())
            case "WEBPAGE":
                location = self.string()
                return syntax.WebPage(location or self.expect(NAME, "an attribute or a quoted URL"), not location)
            case "SPAN":
                start = self.terms(nesting + 1)
                self.expect(",", "',' and the pointer to the span's end")
                return syntax.Span(start, self.terms(nesting + 1))
            case "STRING":
                return self.string_term()
            case "ATOM":
                return self.atom()
        return self.step(keyword)

    def step(self, axis: str) -> syntax.Step:
        instance = self.instance()
        kind = self.node_type() if self.take(",") else syntax.ELEMENT_OR_RUN
        tests = []
        while self.take(","):
            tests.append(self.attribute_test())
        return syntax.Step(axis, instance, kind, tuple(tests))

    def instance(self) -> Instance:
        if self.take(r"ALL\b"):
            return Instance(1, -1)
        offset = self.offset
        first = self.ordinal("a number, a range or ALL")
        last = self.ordinal("the end of the range") if self.take("-") else first
        if first > last and (first > 0) == (last > 0):
            self.fail(f"the range runs backwards; write {last}-{first}", offset)
        return Instance(first, last)

    def ordinal(self, wanted: str) -> int:
        offset = self.offset
        number = self.number()
        if number == 0:
            self.fail("counting starts at 1, or at -1 from the end", offset)
        return number or self.miss(wanted)

    def node_type(self) -> str:
        if self.sees("#"):
            return self.expect(rf"(?:{'|'.join(_TYPES)})\b", f"one of {', '.join(_TYPES)}").lower()
        if self.sees(",)"):
            return syntax.ELEMENT_OR_RUN
        name = self.expect(NAME, "an element's name without quotes, or a type such as #text")
        return syntax.RUN if name.upper() in _RUN_NAMES else name

    def attribute_name(self) -> str:
        return self.string() or self.expect(NAME, "an attribute's name")

    def attribute_test(self) -> AttributeTest:
        name = None if self.take(r"\*") else self.attribute_name()
        self.expect(",", "',' and the attribute's value, * or #IMPLIED")
        if self.take(r"\*"):
            return AttributeTest(name, None)
        if self.take(r"#IMPLIED\b"):
            return AttributeTest(name, None, absent=True)
        if word := self.take(r"[\w:.%-]+"):
            return AttributeTest(name, compile_regex(f"(?i){re.escape(word)}"))
        return AttributeTest(name, self.regex() or compile_regex(""))

    def regex(self) -> UserRegex | None:
        offset = self.offset
        text = self.string()
        if text is None:
            self.miss("a regex in quotes")
        try:
            return compile_regex(text) if text else None
        except WrapperError as error:
            self.fail(error.reason, offset)

    def atom(self) -> syntax.Atom:
        instance = self.instance()
        self.expect(",", "',' and the regex to find")
        offset = self.offset
        return syntax.Atom(instance, self.regex() or self.fail("ATOM needs a text to find", offset))

    def string_term(self) -> syntax.String:
        instance = self.instance()
        self.expect(",", "',' and the regex to find")
        regex, length = self.regex(), None
        position: int | Literal["END"] = 0
        if self.take(","):
            position = "END" if self.take(r"END\b") else self.number() or 0
            length = self.number() if self.take(",") else None
        return syntax.String(instance, regex, position, length)


def _misplaced(keyword: str, term: Term, before: list[Term]) -> str | None:
    previous = next((one for one in reversed(before) if not isinstance(one, syntax.Search)), None)
    if isinstance(term, syntax.Start) and previous:
        return f"{keyword} is an absolute term, so it can only come first"
    if keyword == "SUBSET" and not isinstance(previous, syntax.Span):
        return "SUBSET must follow a SPAN"
    takes_text = keyword in ("STRING", "SPAN", "BFS", "DFS") or (
        isinstance(term, syntax.WebPage) and not term.is_attribute
    )
    if isinstance(previous, syntax.Attr | syntax.String) and not takes_text:
        return f"{keyword} needs an element, but the term before it gives a string"
    return None
