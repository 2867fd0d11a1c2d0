"""Write learned rules into the text, and keep the examples that they were learned from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from pagelog.elog import Item, quote
from pagelog.elog.edit import body_of, rule_from, rules_for, with_directive, with_rules
from pagelog.elog.printer import escape_regex, print_term
from pagelog.errors import UsageError
from pagelog.learning.model import RuleBody, css, of_one_kind
from pagelog.learning.synthesis.selector_candidates import is_positional, selectors_for
from pagelog.page import Element, Page
from pagelog.page.selectors import select
from pagelog.service.builder.commands.conditions import require
from pagelog.service.builder.extraction import PatternMatch
from pagelog.service.builder.session import BuilderSession
from pagelog.service.builder.state import PageLocation, PatternExample

PARTS_TRIED = 30
SELECTORS_PER_PART = 4
LONGEST_QUOTE = 80


def is_learned(session: BuilderSession, pattern: str) -> bool:
    """Whether all of a pattern's rules were learned from clicks. Only such rules may be replaced."""
    return all(body_of(rule.rule) in session.content.learned for rule in session.rules.checked.rules[pattern])


def write_rules(
    session: BuilderSession, pattern: str, parent: str, rules: Sequence[RuleBody], instead: bool = True
) -> None:
    """Give a pattern these rules, as alternatives in order, instead of its old ones or after them."""
    old = rules_for(session.text, pattern)
    stays = bool(old) and not instead
    is_string = stays and session.rules.checked.kinds[pattern] == "string"
    if stays and not is_string and not all(rule.gives_trees for rule in rules):
        raise UsageError(f"The rule of {session.rules.label(pattern)} gives whole elements, and this is not one.")
    rules = of_one_kind(rules, as_strings=is_string)
    write_bodies(session, pattern, parent, [rule.text() for rule in rules], instead)
    if not stays:
        session.change(text=with_directive(session.text, "first", pattern, "" if len(rules) > 1 else None))


def write_bodies(
    session: BuilderSession, pattern: str, parent: str, bodies: Sequence[str], instead: bool = True
) -> None:
    text = with_rules(session.text, pattern, parent, bodies, rules_for(session.text, pattern) if instead else ())
    session.change(
        text=text, learned=tuple(dict.fromkeys([*session.content.learned, *map(body_of, map(rule_from, bodies))]))
    )


def parents_of(session: BuilderSession, parent: str) -> list[tuple[Page, list[Item]]]:
    """A pattern's matches in every sample of the shown kind, in the form that the learner takes."""
    return [(one.page, [match.item for match in one.matches[parent]]) for one in session.extractions().values()]


def examples_of(session: BuilderSession, pattern: str, wanted: bool) -> list[PageLocation]:
    pages = session.extractions()
    examples = session.content.examples
    return [
        one.location
        for one in examples
        if (one.pattern, one.wanted) == (pattern, wanted) and one.location.page in pages
    ]


def add_example(
    session: BuilderSession, pattern: str, location: PageLocation, wanted: bool, instead: Sequence[PageLocation] = ()
) -> None:
    kept = (
        one for one in session.content.examples if one.pattern != pattern or one.location not in (location, *instead)
    )
    session.change(examples=(*kept, PatternExample(pattern, location, wanted)))


def clear_examples(session: BuilderSession, pattern: str) -> None:
    session.change(examples=tuple(one for one in session.content.examples if one.pattern != pattern))


def exclude_by_condition(session: BuilderSession, wrong: PatternMatch) -> None:
    """Exclude a match by a condition, which leaves the rest of the pattern's rules as they are."""
    pattern, before = wrong.pattern, session.content
    others = [match.item for match in session.extraction.matches[pattern] if match.item != wrong.item]
    for form, values in list(_exclusions(session, wrong, others)):
        require(session, pattern, form, **values)
        if all(match.item != wrong.item for match in session.extraction.matches[pattern]):
            return
        session.state.content = before
    raise UsageError("No rule tells this one from the others. Add a condition, or edit the Elog.")


def _exclusions(
    session: BuilderSession, wrong: PatternMatch, others: list[Item]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Conditions that may exclude a match: by its markup if that differs from all the others', and last by its text."""
    elements = [item for item in others if isinstance(item, Element)]
    if isinstance(node := wrong.item, Element) and elements:
        for name in (node.attr("class") or "").split():
            if not any(other.has_class(name) for other in elements):
                yield "not hasProperty({X}, class, {value})", {"value": quote(escape_regex(name))}
        for selector in _distinguishing_selectors(node, elements):
            form = "notcontains({X}, {path})" if select(node, selector) else "contains({X}, {path})"
            yield form, {"path": print_term(css(selector))}
    text = session.extraction.text(wrong)
    regex = escape_regex(text[:LONGEST_QUOTE].strip()) + ".*" * (len(text) > LONGEST_QUOTE)
    yield "not hasProperty({X}, elementtext, {value})", {"value": quote(regex)}


def _distinguishing_selectors(wrong: Element, others: list[Element]) -> Iterator[str]:
    """Selectors for a part that only the wrong element has, or that only it lacks. The cheapest comes first."""
    parts = ((part, whole) for whole in (others[0], wrong) for part in islice(whole.iter_elements(), PARTS_TRIED))
    candidates = {one for part, whole in parts for one in selectors_for(part, whole)[:SELECTORS_PER_PART]}
    for _, selector in sorted(candidates):
        has_it = bool(select(wrong, selector))
        if not is_positional(selector) and all(bool(select(other, selector)) != has_it for other in others):
            yield selector
