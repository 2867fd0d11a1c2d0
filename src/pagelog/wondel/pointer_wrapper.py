"""One pointer as a wrapper, so that the crawler fetches what its WEBPAGE terms ask for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from pagelog.page import Page
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.wrapper import Found, Problem, Run, Wrapper
from pagelog.wondel.run import PageStoreRun
from pagelog.wondel.xpointer.parser import parse_pointer
from pagelog.wondel.xpointer.selection import Member, members_of, select, text_of
from pagelog.wondel.xpointer.syntax import Pointer
from pagelog.wondel.xpointer.tree import Node, Tree


class PointerWrapper(Wrapper):
    """A wrapper that gives a record for each element, text run or string that a pointer selects."""

    schema = Schema((Field("match", fields=(Field("node", count="one"), Field("text", count="optional"))),))

    def __init__(self, source: str) -> None:
        self.source = source
        self.pointer = parse_pointer(source)

    def start(self, url: str | None, params: Mapping[str, str] | None = None, raw: bool = False) -> Run:
        return _PointerRun(self.pointer, url)

    def start_on(self, page: Page, params: Mapping[str, str] | None = None, raw: bool = False) -> Run:
        return _PointerRun(self.pointer, page)


class _PointerRun(PageStoreRun):
    def __init__(self, pointer: Pointer, source: str | Page | None) -> None:
        super().__init__(source, {})
        self._pointer, self._done = pointer, False
        self._start = self._page_store.locate(self._url or "", None)
        if isinstance(source, Page):
            self._page_store.keep(self._start, source)

    def _advance(self) -> None:
        if self._done or self._page_store.is_waiting:
            return
        tree = self._page_store.open(self._start)
        members = self._select(self._pointer, tree) if tree else []
        if self._page_store.is_waiting:
            return
        self._done = True
        self._found = [Found(_record(member), self._url) for member in members]
        self.problems += self._page_problems
        if tree and not members and not self.problems:
            self.problems.append(Problem("empty", self._why_empty(tree), self._url))

    def _select(self, pointer: Pointer, tree: Tree) -> list[Member]:
        return members_of(select(pointer, tree.root, tree, self._page_store.follow))

    def _why_empty(self, tree: Tree) -> str:
        if self._page_store.misses > self._page_store.waits:
            return "Nothing is selected. The links of a saved page are not followed, so give its URL as the source."
        terms = self._pointer.terms
        prefixes = (replace(self._pointer, terms=terms[:count]) for count in range(1, len(terms) + 1))
        count = next(len(prefix.terms) for prefix in prefixes if not self._select(prefix, tree))
        return f"Nothing is selected: term {count} of the pointer's {len(terms)} is the first with no match."


def _record(member: Member) -> Record:
    return {"node": _start_tag(member) if isinstance(member, Node) else "#string", "text": text_of([member]) or None}


def _start_tag(node: Node) -> str:
    attributes = "".join(f' {name}="{node.attribute(name) or ""}"' for name in node.attribute_names)
    return node.name if node.name.startswith("#") else f"<{node.name}{attributes}>"
