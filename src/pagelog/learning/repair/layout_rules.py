"""Put the rules of two layouts into one wrapper, pattern by pattern, so that each is read as it was."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from pagelog.elog import ElogWrapper, Instance, Item, compile_elog, edit
from pagelog.elog.items import element_of
from pagelog.elog.printer import print_statement
from pagelog.elog.strata import reachable
from pagelog.elog.syntax import Atom, Rule, Steps, String, Term, Variable
from pagelog.elog.values import value_reader
from pagelog.errors import WrapperError
from pagelog.learning.model import WHOLE_TEXT
from pagelog.learning.repair.layout_guards import guarded, marker, negated
from pagelog.learning.repair.page_content import PageContent, nodes_of
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.synthesis.rule_runner import Case

_Reading = dict[tuple[PageContent, object], list[object]]  # for each parent, what a pattern gives in it


@dataclass(frozen=True)
class Layout:
    """A wrapper, and the pages that it reads rightly."""

    sample: ElogPageSet
    unread: Collection[str] = ()  # patterns that are to give nothing here, whatever their rules find

    def rules(self, pattern: str) -> list[Rule]:
        return [] if pattern in self.unread else [each.rule for each in self.sample.wrapper.checked.rules[pattern]]

    def reading(self, pattern: str) -> _Reading:
        found = _reading(self.sample.wrapper, pattern, self.sample.roots)
        return {parent: [] for parent in found} if pattern in self.unread else found


def merged(
    base: ElogWrapper, one: Layout, other: Layout, below: str | None = None, is_exception: bool = False
) -> ElogWrapper | None:
    """`base` with both layouts' rules, for all patterns or those below one. None if no guard tells them apart.

    If `other` is an exception among `one`'s records, all the guards name it, so that any third kind is read as before.
    """
    checked = base.checked
    tops = [below] if below else [each.pattern for each in checked.all_rules if each.is_start]
    children = {name: [child for child in checked.rules if name in checked.parents(child)] for name in checked.rules}
    for pattern in reachable(tops, children.__getitem__):
        if one.rules(pattern) != other.rules(pattern) and pattern != below:
            options = _PatternMerger(pattern, one, other, is_exception).wrappers(base)
            if (found := next(options, None)) is None:
                return None
            base = found
    return base


class _PatternMerger:
    def __init__(self, pattern: str, one: Layout, other: Layout, is_exception: bool) -> None:
        self._pattern, self._one, self._other, self._is_exception = pattern, one, other, is_exception
        self._wanted = [(layout.sample, layout.reading(pattern)) for layout in (one, other)]

    def wrappers(self, base: ElogWrapper) -> Iterator[ElogWrapper]:
        """Those that read both layouts rightly, the plainest first."""
        for rules in self._options():
            with suppress(WrapperError):
                wrapper = compile_elog(self._text(base, rules))
                if all(self._reads(wrapper, *each) for each in self._wanted):
                    yield wrapper

    def _options(self) -> Iterator[list[Rule]]:
        ours, theirs = self._one.rules(self._pattern), self._other.rules(self._pattern)
        kinds = [layout.sample.wrapper.checked.kinds[self._pattern] for layout in (self._one, self._other)]
        if theirs and kinds[0] != kinds[1]:
            # A pattern cannot give both elements and strings. A role may do for both layouts.
            roles = (layout for layout in (self._one, self._other) if layout.sample.wrapper.checked.role(self._pattern))
            yield from (layout.rules(self._pattern) for layout in roles)
            is_link = self._one.sample.wrapper.checked.declared.types.get(self._pattern) == "url"
            ours, theirs = (
                [_as_string(rule, is_link) for rule in rules] if kind == "tree" else rules
                for rules, kind in zip((ours, theirs), kinds, strict=True)
            )
        for our_guard, their_guard in self._guards():
            first = [guarded(rule, our_guard) if our_guard and rule not in theirs else rule for rule in ours]
            yield first + [guarded(rule, their_guard) if their_guard else rule for rule in theirs if rule not in ours]

    def _guards(self) -> Iterator[tuple[Atom | None, Atom | None]]:
        if not self._is_exception:
            yield None, None
        ours, theirs = self._marker(self._one, self._other), self._marker(self._other, self._one)
        if self._is_exception:
            yield from [(None, theirs), (negated(theirs), theirs)] if theirs else []
        ours, theirs = ours or negated(theirs), theirs or negated(ours)
        yield from [(None, theirs), (ours, None), (ours, theirs)] if ours else []

    def _marker(self, layout: Layout, rival: Layout) -> Atom | None:
        own, others = (
            list(_parents(each.sample.wrapper, self._pattern, each.sample.roots)) for each in (layout, rival)
        )
        matched = [(content, parent) for content, parent in own if _instances(parent, self._pattern)]
        # A page with no records, or no pager, need not show what marks them.
        own = matched if matched and all(parent.item == content.page.document for content, parent in own) else own
        found = (element_of(each.item) for _, parent in matched[:1] for each in _instances(parent, self._pattern))
        cases = ([Case(content.runner, parent.item) for content, parent in each] for each in (own, others))
        return marker(next(cases), next(cases), [element for element in found if element is not None])

    def _text(self, base: ElogWrapper, rules: Sequence[Rule]) -> str:
        text, pattern = _with_rules(base, self._pattern, rules), self._pattern
        declared = [layout.sample.wrapper.checked.declared for layout in (self._one, self._other)]
        if any(pattern in each.marked["first"] for each in declared):
            text = edit.with_directive(text, "first", pattern, "")
        type, count = base.checked.declared.types.get(pattern), base.checked.declared.counts.get(pattern)
        if type and base.checked.role(pattern):  # a role gives its type only while it is the pattern's one rule
            text = edit.with_directive(text, "field", pattern, f"{type} {count or ''}".strip())
        return text

    def _reads(self, wrapper: ElogWrapper, sample: ElogPageSet, wanted: _Reading) -> bool:
        pages = sample.roots.items()
        roots = {content: wrapper.instances(content.page, root.pattern, sample.params) for content, root in pages}
        found = _reading(wrapper, self._pattern, roots)
        return all(found.get(parent, []) == values for parent, values in wanted.items())


def _with_rules(wrapper: ElogWrapper, pattern: str, rules: Sequence[Rule]) -> str:
    """The text with just these rules for a pattern. Those that it has already stay as they are typed."""
    text, old = wrapper.source, edit.rules_for(wrapper.source, pattern)
    for _ in rules[len(old) :]:  # a line for each further rule, which is filled in below
        text = edit.with_rules(text, pattern, pattern, ["subelem(S, .p, X)"])
    places = edit.rules_for(text, pattern)
    for place, rule in reversed(list(zip(places, rules, strict=False))):
        if place.head != rule.head:  # its variables have other names
            text = text[: place.start] + print_statement(rule) + text[place.end :]
        elif place != rule:
            text = edit.with_changed(text, [place], {place: rule}.__getitem__)
    return edit.without(text, edit.rules_for(text, pattern)[len(rules) :])


def _as_string(rule: Rule, is_link: bool) -> Rule:
    """The rule that gives the text, or the address, of this one's elements."""
    taken = {term for atom in rule.body for term in atom.walk()}
    element = next(name for number in count(1) if (name := Variable(f"E{number}")) not in taken)
    target = rule.head.args[1]
    step: tuple[str, Term] = ("subatt", Steps(("href",))) if is_link else ("subtext", String(WHOLE_TEXT))
    body = (replace(atom, args=tuple(element if arg == target else arg for arg in atom.args)) for atom in rule.body)
    return replace(rule, body=(*body, Atom(step[0], (element, step[1], target))))


def _reading(wrapper: ElogWrapper, pattern: str, roots: Mapping[PageContent, Instance]) -> _Reading:
    """A field is known by its values, and any other pattern by its places."""
    checked = wrapper.checked
    is_field = not any(pattern in checked.parents(name) for name in checked.rules)
    read = value_reader(pattern, checked.declared.types.get(pattern), raw=True, has_roles=True)

    def values(content: PageContent, items: Iterable[Item]) -> list[object]:
        if is_field:
            return list(filter(None, (read(content.runner.evaluation, item) for item in items)))
        return [_place(content, item) for item in items]

    return {
        (content, _place(content, parent.item)): values(content, (each.item for each in _instances(parent, pattern)))
        for content, parent in _parents(wrapper, pattern, roots)
    }


def _place(content: PageContent, item: Item) -> object:
    return nodes_of(item) or (element_of(item), content.runner.evaluation.text(item))


def _instances(parent: Instance, pattern: str) -> list[Instance]:
    return [child for child in parent.children if child.pattern == pattern]


def _parents(
    wrapper: ElogWrapper, pattern: str, roots: Mapping[PageContent, Instance]
) -> Iterator[tuple[PageContent, Instance]]:
    """The instances in which a pattern's rules run, in the pages' order."""
    names = wrapper.checked.parents(pattern)
    for content, root in roots.items():
        stack = [root]
        while stack:
            instance = stack.pop()
            if instance.pattern in names:
                yield content, instance
            stack += (child for child in instance.children[::-1] if wrapper.checked.kinds[child.pattern] != "document")
