"""Find the page that each example's record links to, and which of the examples' fields are on those pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pagelog.elog import Json, pattern_name
from pagelog.learning.examples.hypotheses import Hypothesis
from pagelog.learning.examples.hypothesis_search import best_hypothesis
from pagelog.learning.examples.missing_values import Missing, is_on_page
from pagelog.learning.examples.training_set import ExampleRecord, TrainingSet
from pagelog.learning.signals.formats import leads_to_page, looks_like_link
from pagelog.learning.signals.marks import ExampleValue
from pagelog.learning.signals.occurrences import Occurrence
from pagelog.learning.signals.sampling import TRIES, spread
from pagelog.learning.synthesis.json_paths import locate, locate_in_page
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.page import Page, text_of
from pagelog.page.folding import fold_value
from pagelog.page.scripts import json_roots
from pagelog.page.tree import lineage
from pagelog.page.urls import without_fragment
from pagelog.records.keys import is_image

Fetch = Callable[[str], Page | None]  # None for a page that fails

_JSON_LINKS = ("html_url", "absolute_url", "permalink", "link", "url", "href")
_LINK_NAMES = ("link", "url")


@dataclass(frozen=True, slots=True)
class Split:
    """Examples, divided between a list and its records' own pages."""

    link: str  # the list's field that leads to those pages
    listed: TrainingSet
    details: TrainingSet | None  # None if those pages have none of the values that the list lacks
    missing: list[Missing]  # the values that neither has


def split_examples(training: TrainingSet, fetch: Fetch) -> Split | None:
    """Follow the examples' links. None if they are not in a list of records with links."""
    if not (found := _linked_list(training)):
        return None
    link, records, cases = found
    urls = {example: _urls(records, link, [case])[0] for example, case in cases.items()}
    runners = {url: _runner(fetch(url)) for url in dict.fromkeys(urls.values())}
    details = {example: _on(example, runner) for example, url in urls.items() if (runner := runners[url])}
    on_detail = {name for name in training.fields if name != link and _is_detail(name, cases, details)}
    missing = [
        Missing(
            name, value.text, example.page, urls.get(example), details[example][1].page if example in details else None
        )
        for example in training.examples
        for name, values in example.values.items()
        for at, value in enumerate(values)
        if not (_has(details.get(example), name, at) if name in on_detail else _is_listed(value, example, training))
    ]
    listed = [_with_link(_only(one, set(one.values) - on_detail), link, urls.get(one)) for one in training.examples]
    in_list = replace(training, examples=[one for one in listed if any(one.values.values())])
    if not on_detail:
        return Split(link, in_list, None, missing)
    # Pages with no example help to choose between rules.
    others = spread([url for url in _urls(records, link, records.records) if url not in runners], TRIES)
    pages = {one.page: one for one in (*runners.values(), *(_runner(fetch(url)) for url in others)) if one}
    examples = [one for whole, _ in details.values() if (one := _only(whole, on_detail)).values]
    return Split(link, in_list, TrainingSet(examples, pages, (), training.not_values), missing)


def names_linked_record(training: TrainingSet) -> bool:
    """Whether the examples have the text of a link, as in a list, and not their page's own heading."""
    places = [
        found.element
        for example in training.examples
        for values in example.values.values()
        for value in values
        for found in _shown(value, training.runners[example.page])
    ]
    return any(one.closest("a[href]") for one in places) and not any(one.closest("h1") for one in places)


def is_fragment(value: ExampleValue, example: ExampleRecord, case: Case) -> bool:
    """Whether a record shows a value only as a part of another of its values, as "Oak" in the title "Oak stool"."""
    given = (other for values in example.values.values() for other in values if not other.link)
    longer = [other for other in given if value.folded in other.folded and value.folded != other.folded]
    if not longer or value.mark:
        return False
    if isinstance(case.item, Json):
        return not _has_member(case.item.value, value)
    holders = {found.element for other in longer for found in case.occurrences(other)}
    return all(not one.whole and (one.attribute or one.element in holders) for one in case.occurrences(value))


def _has_member(data: object, value: ExampleValue) -> bool:
    if isinstance(data, dict | list):
        return any(_has_member(member, value) for member in (data.values() if isinstance(data, dict) else data))
    return fold_value(str(data)) == value.folded


def _runner(page: Page | None) -> RuleRunner | None:
    return RuleRunner(page) if page and not page.is_pdf else None


def _linked_list(training: TrainingSet) -> tuple[str, Hypothesis, dict[ExampleRecord, Case]] | None:
    """The link's field, the list, and each example's record in it.

    They are learned from one telling value and the link, since the list's filters may show a detail page's values too.
    """
    given = [name for name in training.fields if _is_link_field(name, training)]
    link = min(given, key=lambda name: name not in _LINK_NAMES, default=None)
    named = link or pattern_name("link", training.fields)
    outlines: dict[ExampleRecord, ExampleRecord] = {}
    for example in training.examples:
        runner, anchor = training.runners[example.page], _anchor(example, training, link)
        outline = _only(example, {anchor or named, named})
        if links := outline.values.get(named):
            outline = outline if _is_own_link(links[0], example, training) else _only(example, {named})
        elif anchor:
            outline = _with_link(outline, named, _link_beside(example.values[anchor][0], runner))
        if outline.values.get(named):
            outlines[outline] = example
    if not outlines:
        return None
    found = best_hypothesis(replace(training, examples=list(outlines)))
    if not found.record or named not in found.fields:
        return None
    return named, found, {outlines[one]: case for one, case in found.examples.items() if _urls(found, named, [case])}


def _is_link_field(name: str, training: TrainingSet) -> bool:
    """Whether a field is the address of each record's page. One such as `author_link` is not, unless it is alone."""
    values = [(value, example) for example in training.examples for value in example.values.get(name, ())]
    are_links = all(
        value.link and not is_image(value.text) and _is_listed(value, one, training) for value, one in values
    )
    return are_links and (name in _LINK_NAMES or all(_is_own_link(value, one, training) for value, one in values))


def _is_own_link(value: ExampleValue, example: ExampleRecord, training: TrainingSet) -> bool:
    anchor = _anchor(example, training, None)
    beside = _link_beside(example.values[anchor][0], training.runners[example.page]) if anchor else None
    return not anchor or (beside is not None and value.is_read_as(beside, example.page))


def _is_listed(value: ExampleValue, example: ExampleRecord, training: TrainingSet) -> bool:
    return is_on_page(value, training.runners[example.page])


def _anchor(example: ExampleRecord, training: TrainingSet, link: str | None) -> str | None:
    """The field that best tells which record an example is: a heading or a link's text, or else a long text."""
    runner = training.runners[example.page]

    def rank(name: str) -> tuple[bool, bool, int]:
        found = _shown(value := example.values[name][0], runner)
        is_title = any(one.element.closest("a[href], h1, h2, h3, h4") for one in found)
        return name in ("title", "name"), is_title, len(value.text)

    values = {name: some[0] for name, some in example.values.items() if some and name != link}
    shown = (name for name, one in values.items() if _shown(one, runner) or locate_in_page(runner, one))
    return max((name for name in shown if not values[name].link), key=rank, default=None)


def _shown(value: ExampleValue, runner: RuleRunner) -> list[Occurrence]:
    """The places of a value that may be in a record of the markup, and not in a menu or a filter."""
    found = [] if runner.page.is_json else runner.search.occurrences(value)
    return [one for one in found if not one.element.closest("script, head, nav, select")]


def _link_beside(value: ExampleValue, runner: RuleRunner) -> str | None:
    """The link on a value, or else the commonest in the smallest element or JSON object around it that has any."""
    links = (link for link in _links_around(value, runner) if leads_to_page(link) and not is_image(link))
    return next(map(runner.page.absolute, links), None)


def _links_around(value: ExampleValue, runner: RuleRunner) -> Iterator[str]:
    shown = _shown(value, runner)[:TRIES]
    yield from (anchor.attr("href") or "" for one in shown if (anchor := one.element.closest("a[href]")))
    for outer in lineage(shown[0].element) if shown else ():
        links = Counter(anchor.attr("href") or "" for anchor in outer.select("a[href]"))
        yield from (link for link, _ in links.most_common())
    for step in (step for location in locate_in_page(runner, value) for step in reversed(location)):
        if isinstance(holder := step[0], dict):
            members = (holder.get(key) for key in _JSON_LINKS)
            yield from (member for member in members if isinstance(member, str) and looks_like_link(member))


def _urls(records: Hypothesis, link: str, cases: Sequence[Case]) -> list[str]:
    read = ((case, value.text) for case in cases for value in records.fields[link].read(case)[:1])
    return [without_fragment(case.page.absolute(text)) for case, text in read if leads_to_page(text)]


def _on(example: ExampleRecord, runner: RuleRunner) -> tuple[ExampleRecord, RuleRunner]:
    """An example as it would be on its detail page."""
    given = {
        name: tuple(one if one.mark else ExampleValue.of(one.typed or one.text, runner.page) for one in values)
        for name, values in example.values.items()
    }
    unmarked = {name: values for name, values in given.items() if not any(one.mark for one in values)}
    return ExampleRecord(runner.page, unmarked, example.lists).as_on_page(runner), runner


def _has(detail: tuple[ExampleRecord, RuleRunner] | None, name: str, at: int) -> bool:
    return detail is not None and name in detail[0].values and is_on_page(detail[0].values[name][at], detail[1])


def _is_detail(
    name: str, cases: dict[ExampleRecord, Case], details: dict[ExampleRecord, tuple[ExampleRecord, RuleRunner]]
) -> bool:
    """Whether a detail page has a value of this field that its record in the list lacks, or has only as a fragment."""
    return any(
        _has(detail, name, at)
        and (
            not _is_in_record(value, cases[example])
            or (is_fragment(value, example, cases[example]) and _stands_alone(detail[0].values[name][at], detail[1]))
        )
        for example, detail in details.items()
        for at, value in enumerate(example.values.get(name, ()))
    )


def _stands_alone(value: ExampleValue, runner: RuleRunner) -> bool:
    """Whether a page shows a value whole, or with just a label before it."""
    if runner.page.is_json:
        return _has_member(json_roots(runner.page), value)
    return any(
        one.whole or fold_value(text_of(one.leaf).rpartition(":")[2]) == value.folded for one in _shown(value, runner)
    )


def _is_in_record(value: ExampleValue, case: Case) -> bool:
    if isinstance(case.item, Json):
        return bool(locate(case.item.value, value, case.page))
    return value.truth is not None or bool(case.occurrences(value))


def _only(example: ExampleRecord, names: set[str]) -> ExampleRecord:
    return replace(example, values={name: values for name, values in example.values.items() if name in names})


def _with_link(example: ExampleRecord, link: str, url: str | None) -> ExampleRecord:
    if not url or example.values.get(link):
        return example
    return replace(example, values={**example.values, link: (ExampleValue.of(url, example.page),)})
