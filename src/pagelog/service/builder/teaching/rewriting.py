"""Learned rules into the text. Only the rules that clicks wrote are ever replaced."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pagelog.elog import Item, quote
from pagelog.elog.edit import body_of, rule_from, rules_for, with_directive, with_rules
from pagelog.elog.printer import escape_regex, print_term
from pagelog.errors import UsageError
from pagelog.learning.model import RuleBody, css, of_one_kind
from pagelog.learning.signals.sampling import spread
from pagelog.learning.synthesis.selector_candidates import filters_for
from pagelog.page import Element, Page
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.bench.reading import Match
from pagelog.service.builder.editing.conditions import require
from pagelog.service.builder.state import Example, Place

MODELS = 30
FILTERS_TRIED = 8
LONGEST_QUOTE = 80


def is_learned(bench: Bench, pattern: str) -> bool:
    return all(body_of(rule.rule) in bench.work.learned for rule in bench.rules.checked.rules[pattern])


def write(bench: Bench, pattern: str, parent: str, rules: Sequence[RuleBody], instead: bool = True) -> None:
    """Give a pattern these rules, as alternatives in order, instead of those that it has or after them."""
    old = rules_for(bench.text, pattern)
    stays = bool(old) and not instead
    is_string = stays and bench.rules.checked.kinds[pattern] == "string"
    if stays and not is_string and not all(rule.gives_trees for rule in rules):
        raise UsageError(f"The rule of {bench.rules.label(pattern)} gives whole elements, and this is not one.")
    rules = of_one_kind(rules, as_strings=is_string)
    write_bodies(bench, pattern, parent, [rule.text() for rule in rules], instead)
    if not stays:
        bench.change(text=with_directive(bench.text, "first", pattern, "" if len(rules) > 1 else None))


def write_bodies(bench: Bench, pattern: str, parent: str, bodies: Sequence[str], instead: bool = True) -> None:
    text = with_rules(bench.text, pattern, parent, bodies, rules_for(bench.text, pattern) if instead else ())
    bench.change(text=text, learned=tuple(dict.fromkeys([*bench.work.learned, *map(body_of, map(rule_from, bodies))])))


def parents_of(bench: Bench, parent: str) -> list[tuple[Page, list[Item]]]:
    """A pattern's matches in every sample of the shown kind, for the learner."""
    return [(one.page, [match.item for match in one.matches[parent]]) for one in bench.readings().values()]


def examples_of(bench: Bench, pattern: str, wanted: bool) -> list[Place]:
    pages = bench.readings()
    examples = bench.work.examples
    return [one.place for one in examples if (one.pattern, one.wanted) == (pattern, wanted) and one.place.page in pages]


def remember(bench: Bench, pattern: str, place: Place, wanted: bool, instead: Sequence[Place] = ()) -> None:
    kept = (one for one in bench.work.examples if one.pattern != pattern or one.place not in (place, *instead))
    bench.change(examples=(*kept, Example(pattern, place, wanted)))


def forget(bench: Bench, pattern: str) -> None:
    bench.change(examples=tuple(one for one in bench.work.examples if one.pattern != pattern))


def rule_out(bench: Bench, wrong: Match) -> None:
    """Exclude a match by a condition, which leaves the rest of the pattern's rules as they are."""
    pattern, before = wrong.pattern, bench.work
    others = [match.item for match in bench.reading.matches[pattern] if match.item != wrong.item]
    for form, values in list(_exclusions(bench, wrong, others)):
        require(bench, pattern, form, **values)
        if all(match.item != wrong.item for match in bench.reading.matches[pattern]):
            return
        bench.state.work = before
    raise UsageError("No rule tells this one from the others. Add a condition, or edit the Elog.")


def _exclusions(bench: Bench, wrong: Match, others: list[Item]) -> Iterator[tuple[str, dict[str, str]]]:
    """By its markup if that sets it apart from all the others, and else by its text."""
    elements = [item for item in others if isinstance(item, Element)]
    if isinstance(node := wrong.item, Element) and elements:
        for name in (node.attr("class") or "").split():
            if not any(other.has_class(name) for other in elements):
                yield "not hasProperty({X}, class, {value})", {"value": quote(escape_regex(name))}
        for _, test in filters_for(spread(elements, MODELS), [node])[:FILTERS_TRIED]:
            if all(other.matches(test) for other in elements):
                if test.startswith(":has("):
                    yield "contains({X}, {path})", {"path": print_term(css(test[5:-1]))}
                elif test.startswith(":not(:has("):
                    yield "notcontains({X}, {path})", {"path": print_term(css(test[10:-2]))}
    text = bench.reading.text(wrong)
    regex = escape_regex(text[:LONGEST_QUOTE].strip()) + ".*" * (len(text) > LONGEST_QUOTE)
    yield "not hasProperty({X}, elementtext, {value})", {"value": quote(regex)}
