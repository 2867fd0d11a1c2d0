"""Compiles a checked program: each pattern becomes a function from a parent to its instances."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from pagelog.elog.checker import Checked, CheckedRule
from pagelog.elog.errors import ElogError
from pagelog.elog.evaluation import Evaluation, Facts, Finder
from pagelog.elog.items import Item, merge_links
from pagelog.elog.match_filters import Keep, apply_keep, in_order, in_ranges
from pagelog.elog.paths import Paths, whole_trees
from pagelog.elog.role_paths import reads_main_text
from pagelog.elog.rules import RuleCompiler
from pagelog.elog.strata import Stratum, check_references, reachable, strata_of
from pagelog.page import Page
from pagelog.roles.main_text import pdf_of


class CompiledPatterns:
    def __init__(self, checked: Checked) -> None:
        self.checked, declared = checked, checked.declared
        self.children: dict[str, list[str]] = {name: [] for name in checked.rules}
        for name in checked.rules:
            for parent in checked.parents(name):
                self.children[parent].append(name)
        self.starts = [rule for rule in checked.all_rules if rule.is_start]
        self._check_reach()
        insides = {name: self._inside(name) for name in checked.rules if self.is_document(name)}
        check_references(checked, insides)
        self._strata = {document: strata_of(checked, document, inside) for document, inside in insides.items()}
        self._known = {name for strata in self._strata.values() for stratum in strata for name in stratum.patterns}
        compilers = [RuleCompiler(rule, declared.concepts, bool(declared.removed)) for rule in checked.all_rules]
        self.matches = [compiler.finder() for compiler in compilers]
        self.accepts = [compiler.on_arrival() for compiler in compilers]
        self._removed = [Paths({}, removes=False).finder(path, any_depth=True) for path in declared.removed]

    def is_document(self, pattern: str) -> bool:
        return self.checked.kinds[pattern] == "document"

    def _inside(self, document: str) -> dict[str, None]:
        first = self.children[document]
        return dict.fromkeys(first) | reachable(first, lambda n: () if self.is_document(n) else self.children[n])

    def _check_reach(self) -> None:
        starts = [rule.pattern for rule in self.starts]
        reached = {*starts, *reachable(starts, self.children.__getitem__)}
        for name, rules in self.checked.rules.items():
            if name not in reached:
                raise ElogError(f"no chain of parents leads from a start rule to `{name}`.", rules[0].rule.start)

    def admit(self, page: Page) -> None:
        """Raise a PageError for a PDF, unless the program takes its text and that can be read."""
        if page.is_pdf and reads_main_text(self.checked.program.rules):
            pdf_of(page)
        else:
            page.refuse_pdf()

    def evaluation(self, page: Page, params: Mapping[str, str] | None, raw: bool = False) -> Evaluation:
        self.admit(page)
        evaluation = Evaluation(page, params, self.checked.declared.locale, raw)
        if self._removed:
            evaluation.removed = whole_trees([i for find in self._removed for i in find(evaluation, page.document)])
        return evaluation

    def finder(self, pattern: str, parent: str) -> Finder:
        """A pattern's instances in one instance of its parent, once `solve` has run."""
        find = self._combined([rule for rule in self.checked.rules[pattern] if parent in rule.parents])
        if pattern not in self._known:
            return find
        return lambda evaluation, scope: (
            facts.by_parent.get(scope, []) if (facts := evaluation.facts.get(pattern)) else find(evaluation, scope)
        )

    def _combined(self, rules: list[CheckedRule], loose: frozenset[int] = frozenset()) -> Finder:
        """Combine a pattern's rules into one finder.

        The rules in `loose` skip `@keep`, which makes them monotonic, as the fixpoint needs.
        """
        pattern, declared = rules[0].pattern, self.checked.declared
        keep = declared.keep.get(pattern, "innermost")
        finders = [self._counted(rule, "all" if rule.number in loose else keep) for rule in rules]
        if len(finders) == 1:
            return finders[0]
        if pattern in declared.marked["first"]:
            return lambda evaluation, scope: _first(evaluation, (find(evaluation, scope) for find in finders))
        keep = "all" if loose else keep

        if self.is_document(pattern):
            return lambda evaluation, scope: merge_links(link for find in finders for link in find(evaluation, scope))

        def union(evaluation: Evaluation, scope: Item) -> list[Item]:
            found = [items for find in finders if (items := find(evaluation, scope))]
            if len(found) < 2:
                return found[0] if found else []
            return apply_keep(evaluation, in_order(evaluation, [item for items in found for item in items]), keep)

        return union

    def _counted(self, rule: CheckedRule, keep: Keep) -> Finder:
        matches, ranges = self.matches[rule.number], rule.rule.ranges
        if ranges:
            return lambda evaluation, scope: in_ranges(apply_keep(evaluation, matches(evaluation, scope), keep), ranges)
        return lambda evaluation, scope: (
            found if len(found := matches(evaluation, scope)) < 2 else apply_keep(evaluation, found, keep)
        )

    def solve(self, evaluation: Evaluation, document: str) -> None:
        """Find all instances of the patterns that rules refer to: Datalog's least fixpoint, stratum by stratum."""
        root = evaluation.page.document
        evaluation.facts = {document: Facts({root: [root]}, {root: [root]})}
        for stratum in self._strata[document]:
            if stratum.self_referring:
                self._fixpoint(evaluation, stratum, evaluation.facts, stratum.self_referring)
                final = dict(evaluation.facts)
                self._fixpoint(evaluation, stratum, final)
                evaluation.facts = final
            else:
                self._fixpoint(evaluation, stratum, evaluation.facts)

    def _fixpoint(
        self, evaluation: Evaluation, stratum: Stratum, facts: dict[str, Facts], loose: frozenset[int] = frozenset()
    ) -> None:
        facts.update((pattern, Facts()) for pattern in stratum.patterns)
        while True:
            before = [facts[pattern] for pattern in stratum.patterns]
            for pattern in stratum.patterns:
                facts[pattern] = self._facts_of(evaluation, pattern, facts, loose)
            if not stratum.recursive or before == [facts[pattern] for pattern in stratum.patterns]:
                return
            evaluation.cache.clear()

    def _facts_of(self, evaluation: Evaluation, pattern: str, facts: dict[str, Facts], loose: frozenset[int]) -> Facts:
        rules = self.checked.rules[pattern]
        applying: dict[Item, tuple[int, ...]] = {}
        for number, rule in enumerate(rules):
            for scope in {i: None for parent in rule.parents if parent in facts for i in facts[parent].parents}:
                applying[scope] = (*applying.get(scope, ()), number)
        finders = {key: self._combined([rules[number] for number in key], loose) for key in set(applying.values())}
        found = Facts({scope: finders[key](evaluation, scope) for scope, key in applying.items()})
        for scope, items in found.by_parent.items():
            for item in items:
                found.parents.setdefault(item, []).append(scope)
        return found


def _first(evaluation: Evaluation, alternatives: Iterable[list[Item]]) -> list[Item]:
    """The first alternative that gives something. One that gives only blanks counts if no other does."""
    blank: list[Item] = []
    for items in alternatives:
        if any(evaluation.text(item).strip() for item in items):
            return items
        blank = blank or items
    return blank
