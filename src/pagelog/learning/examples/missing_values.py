"""Find the example values that their page lacks, and the nearest ones that it has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from heapq import nlargest

from pagelog.errors import PagelogError
from pagelog.learning.examples.training_set import TrainingSet
from pagelog.learning.signals.formats import SHORTEST_DISTINCT, quoted
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.sampling import FULL_SAMPLE, TRIES
from pagelog.learning.signals.similarity import CHARACTERS_READ, LOOSELY_ALIKE
from pagelog.learning.synthesis.json_paths import locate_in_page
from pagelog.learning.synthesis.rule_runner import RuleRunner
from pagelog.page import Page, lines_of
from pagelog.page.folding import fold_text, fold_value
from pagelog.page.order import is_text_run

MISSING_LISTED = 10


@dataclass(frozen=True, slots=True)
class Missing:
    field: str
    text: str
    page: Page
    link: str | None = None  # its record's, if that was followed in search of it
    detail: Page | None = None  # the page at that link, unless it failed

    def nearest(self) -> list[str]:
        """The pages' values that are most like it, the likeliest first."""
        value = ExampleValue.of(self.text, self.page)
        texts = dict.fromkeys(text for page in (self.page, self.detail) if page for text in _texts(page, value))
        wanted = (value.link or value.folded)[:CHARACTERS_READ]
        bigrams = _bigrams(wanted)
        likely = nlargest(FULL_SAMPLE, texts, key=lambda text: _shared(bigrams, text))
        parts = dict.fromkeys(part for text in likely for part in _parts(text, len(value.text.split())))
        best = nlargest(FULL_SAMPLE, parts, key=lambda text: _shared(bigrams, text, whole=True))
        ratios = {
            text: SequenceMatcher(None, wanted, fold_value(text)[:CHARACTERS_READ], False).ratio() for text in best
        }
        found: list[str] = []
        for text in sorted(ratios, key=lambda text: -ratios[text]):
            if ratios[text] >= LOOSELY_ALIKE and not any(text in other or other in text for other in found):
                found.append(text)
        return found[:TRIES]

    def __str__(self) -> str:
        where = f"{self.field}: {quoted(self.text)} is not on {self.page.url or 'the page'}."
        if self.link and not self.detail:
            return f"{where} Its record's own page, {self.link}, could not be read."
        if self.link:
            where = f"{self.field}: {quoted(self.text)} is neither in its record on {self.page.url} nor on {self.link}."
        if nearest := self.nearest():
            return f"{where} The nearest: {', '.join(map(quoted, nearest))}."
        return f"{where} Nothing there is like it."


class NotOnPage(PagelogError):
    """Examples cannot be learned from, since their page lacks some of their values."""

    def __init__(self, missing: Sequence[Missing]) -> None:
        super().__init__(missing)
        self.missing = missing

    def __str__(self) -> str:
        rest = len(self.missing) - MISSING_LISTED
        return "\n".join([*map(str, self.missing[:MISSING_LISTED]), *[f"And {rest} more."] * (rest > 0)])


def missing_values(training: TrainingSet) -> list[Missing]:
    return [
        Missing(name, value.text, example.page)
        for example in training.examples
        for name, values in example.values.items()
        for value in values
        if not is_on_page(value, training.runners[example.page])
    ]


def is_on_page(value: ExampleValue, runner: RuleRunner) -> bool:
    if value.truth is not None or runner.search.occurrences(value) or locate_in_page(runner, value):
        return True
    needle, page = fold_text(value.text), runner.page
    if value.link and page.url and value.is_read_as(page.url, page):  # a product's link is its page's own address
        return True
    return len(needle) >= SHORTEST_DISTINCT and any(
        needle in fold_text(text) for text in (page.document.text, page.source)
    )


def _texts(page: Page, value: ExampleValue) -> Iterator[str]:
    if value.link:
        for name in ("href", "src", "data-src"):
            yield from (page.absolute(node.attr(name) or "") for node in page.document.select(f"[{name}]"))
    yield from (" ".join(node.text.split()) for node in page.document.descendants if is_text_run(node))
    yield from lines_of(page.document)
    for name in ("title", "alt", "content"):
        yield from (node.attr(name) or "" for node in page.document.select(f"[{name}]"))


def _parts(text: str, length: int) -> Iterator[str]:
    """A text, and if it is much longer than the value, its stretches of as many words."""
    yield text
    words = text.split()[:CHARACTERS_READ]
    if len(words) > 1.5 * length:
        yield from (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))


def _bigrams(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(max(1, len(text) - 1))}


def _shared(bigrams: set[str], text: str, whole: bool = False) -> tuple[float, int]:
    folded = fold_text(text)
    shared = sum(bigram in folded for bigram in bigrams)
    return shared / (len(bigrams) + len(folded)) if whole else shared, -len(folded)
