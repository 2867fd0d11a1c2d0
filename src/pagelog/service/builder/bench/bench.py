"""A draft while one command works on it. If the command fails, its changes are not kept."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pagelog.errors import UsageError
from pagelog.page import Page
from pagelog.service.builder.bench.reading import Reading, Rules, reading_of, rules_of
from pagelog.service.builder.bench.shelf import Shelf
from pagelog.service.builder.state import Sample, Selection, State, Work

MOST_SAMPLES = 12


class Bench:
    def __init__(self, state: State, shelf: Shelf) -> None:
        self.state, self.shelf = state, shelf
        self.note = ""  # for the person, about this command
        self.result: dict[str, Any] = {}  # what a command gives besides the screen

    @property
    def work(self) -> Work:
        return self.state.work

    @property
    def text(self) -> str:
        return self.state.work.text

    @property
    def rules(self) -> Rules:
        return rules_of(self.state.good or self.text)

    @property
    def sample(self) -> Sample:
        return self.state.samples[self.state.shown]

    @property
    def page(self) -> Page:
        return self.shelf.page(self.sample.page)

    @property
    def reading(self) -> Reading:
        return self.read(self.sample)

    @property
    def selection(self) -> Selection:
        if self.state.selection is None:
            raise UsageError("Click something in the page first.")
        return self.state.selection

    @property
    def opened(self) -> str:
        return self.known(self.state.opened)

    def known(self, pattern: str) -> str:
        if pattern not in self.rules.names:
            raise UsageError("That pattern is no longer in the wrapper.")
        return pattern

    def document_of(self, sample: Sample) -> str:
        return sample.document if sample.document in self.rules.documents else self.rules.start

    def read(self, sample: Sample) -> Reading:
        params = tuple(self.shelf.access.params.items())
        return reading_of(self.rules, self.shelf.page(sample.page), self.document_of(sample), params)

    def readings(self) -> dict[str, Reading]:
        """By page, those of the samples that are of the shown one's kind, the shown one first."""
        kind = self.document_of(self.sample)
        alike = (sample for sample in (self.sample, *self.state.samples) if self.document_of(sample) == kind)
        return {sample.page: self.read(sample) for sample in alike}

    def change(self, **parts: Any) -> None:
        self.state.work = replace(self.work, **parts)

    def takes_fields(self, pattern: str) -> bool:
        rules = self.rules
        return pattern in self.work.lists or pattern in rules.documents or bool(rules.fields(pattern))

    def add_sample(self, page: str, document: str) -> int:
        samples = self.state.samples
        for number, sample in enumerate(samples):
            if (sample.page, self.document_of(sample)) == (page, document):
                return number
        if len(samples) == MOST_SAMPLES:
            raise UsageError(f"A draft has up to {MOST_SAMPLES} sample pages. Remove one first.")
        self.state.samples = (*samples, Sample(page, document))
        return len(samples)

    def show(self, number: int) -> None:
        if number != self.state.shown:
            self.state.shown, self.state.selection = number, None
