"""The object that every command works on: a draft's state together with its pages."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pagelog.errors import UsageError
from pagelog.page import Node, Page
from pagelog.service.builder.extraction import DraftRules, PageExtraction, compile_rules, extract_page
from pagelog.service.builder.page_cache import PageCache
from pagelog.service.builder.state import DraftContent, DraftState, PageLocation, PageSelection, SamplePage

MOST_SAMPLES = 12


class BuilderSession:
    """A draft for the length of one command. If the command fails, its changes to the state are discarded."""

    def __init__(self, state: DraftState, page_cache: PageCache) -> None:
        self.state, self.page_cache = state, page_cache
        self.note = ""  # a message for the user about this command
        self.result: dict[str, Any] = {}  # a query's result, or a command's addition to the screen

    @property
    def content(self) -> DraftContent:
        return self.state.content

    @property
    def text(self) -> str:
        return self.state.content.text

    @property
    def rules(self) -> DraftRules:
        return compile_rules(self.state.last_valid_text or self.text)

    @property
    def sample(self) -> SamplePage:
        return self.state.samples[self.state.shown]

    @property
    def page(self) -> Page:
        return self.page_cache.page(self.sample.page)

    @property
    def extraction(self) -> PageExtraction:
        return self.extract(self.sample)

    @property
    def selection(self) -> PageSelection:
        if self.state.selection is None:
            raise UsageError("Click something in the page first.")
        return self.state.selection

    @property
    def opened(self) -> str:
        return self.existing(self.state.opened)

    def existing(self, pattern: str) -> str:
        """Return the pattern's name, or raise UsageError if the wrapper no longer has it."""
        if pattern not in self.rules.names:
            raise UsageError("That pattern is no longer in the wrapper.")
        return pattern

    def document_of(self, sample: SamplePage) -> str:
        return sample.document if sample.document in self.rules.documents else self.rules.start

    def extract(self, sample: SamplePage) -> PageExtraction:
        params = tuple(self.page_cache.access.params.items())
        return extract_page(self.rules, self.page_cache.page(sample.page), self.document_of(sample), params)

    def extractions(self) -> dict[str, PageExtraction]:
        """The extraction of each sample of the same kind as the shown one, by page key. The shown one is first."""
        kind = self.document_of(self.sample)
        alike = (sample for sample in (self.sample, *self.state.samples) if self.document_of(sample) == kind)
        return {sample.page: self.extract(sample) for sample in alike}

    def locate(self, node: Node, attribute: str | None = None, text: str | None = None) -> PageLocation:
        """The location of a node of the shown page."""
        return PageLocation(self.sample.page, self.page.order.start[node], attribute=attribute, text=text)

    def change(self, **parts: Any) -> None:
        """Replace these attributes of the draft's content."""
        self.state.content = replace(self.content, **parts)

    def takes_fields(self, pattern: str) -> bool:
        """Whether a pattern gives records or documents, as opposed to values."""
        rules = self.rules
        return pattern in self.content.lists or pattern in rules.documents or bool(rules.fields(pattern))

    def add_sample(self, page: str, document: str) -> int:
        """Add a sample page unless it is one already, and return its index."""
        samples = self.state.samples
        for number, sample in enumerate(samples):
            if (sample.page, self.document_of(sample)) == (page, document):
                return number
        if len(samples) == MOST_SAMPLES:
            raise UsageError(f"A draft has up to {MOST_SAMPLES} sample pages. Remove one first.")
        self.state.samples = (*samples, SamplePage(page, document))
        return len(samples)

    def show(self, number: int) -> None:
        if number != self.state.shown:
            self.state.shown, self.state.selection = number, None
