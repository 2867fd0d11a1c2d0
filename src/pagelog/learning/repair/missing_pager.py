"""Give a wrapper that was made from a one-page list the rules for its later pages."""

from __future__ import annotations

from collections.abc import Mapping

from pagelog.elog import ElogWrapper, Item, compile_elog, edit, pattern_name
from pagelog.errors import WrapperError
from pagelog.learning.model import RuleBody
from pagelog.learning.repair.page_content import PageContent, nodes_of
from pagelog.learning.repair.page_sets import ElogPageSet
from pagelog.learning.repair.wrapper_structure import Pager
from pagelog.learning.synthesis.pagination import next_page
from pagelog.page import Element, Page
from pagelog.records.wrapper import Wrapper


def with_next_page(wrapper: Wrapper, page: Page, params: Mapping[str, str] | None = None) -> Wrapper | None:
    """The wrapper with rules that follow this start page's next link, and those of the later pages.

    None if the page has no such link, if the wrapper reads no list there, or if it has its own way to later pages.
    """
    if not isinstance(wrapper, ElogWrapper):
        return None
    sample = ElogPageSet(wrapper, [PageContent(page)], params)
    document, records = sample.roots[sample.start].pattern, _list_records(sample)
    elements = [node for record in records for node in nodes_of(record)[:1] if isinstance(node, Element)]
    if not (records if page.is_json else elements) or _turns_pages(sample, document):
        return None
    if not (rules := next_page(page, elements)):
        return None
    concepts = (word.text for one in wrapper.program.directives if one.name == "concept" for word in one.subjects)
    name = pattern_name("next", {*wrapper.checked.rules, *concepts})
    try:
        paged = compile_elog(_with_pager(wrapper.source, document, name, rules[0]))
    except WrapperError:
        return None
    after = ElogPageSet(paged, [sample.start], params)
    return paged if paged.schema == wrapper.schema and after.leads(Pager(document, name), sample.start) else None


def _list_records(sample: ElogPageSet) -> list[Item | None]:
    """A record that is declared to be the page's only one is no list's."""
    counts = sample.wrapper.checked.declared.counts
    return [
        row.item
        for kind, table in sample.tables.items()
        if kind.parent == kind.document and counts.get(kind.pattern) not in ("one", "optional")
        for row in table.filled
    ]


def _turns_pages(sample: ElogPageSet, document: str) -> bool:
    """Whether a link, a form or a counter already gives further pages of this kind."""
    rules = sample.wrapper.checked.rules[document]
    return any(not each.is_start or edit.atoms_of(each.rule, ["counter"]) for each in rules)


def _with_pager(text: str, document: str, name: str, rule: RuleBody) -> str:
    """The pager's rule is written as one more of the document's, so that it stands where discovery puts it."""
    text = edit.with_rules(text, document, name, [rule.fetch_text(), rule.text()])
    placed = edit.rules_for(text, document)[-1]
    text = edit.with_rules(text, name, document, [rule.text()], instead=[placed])
    return edit.with_directive(text, "hide", name, "")
