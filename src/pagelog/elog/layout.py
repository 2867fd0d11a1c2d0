"""Decides which patterns give records and which give fields, and derives the schema."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from pagelog.elog.errors import ElogError, unknown_name
from pagelog.elog.patterns import CompiledPatterns
from pagelog.elog.strata import reachable
from pagelog.records.schema import PATTERN, VALUE, Field, Schema
from pagelog.roles import VARIANTS

MAX_NESTING = 50
MAX_FIELDS = 10_000  # a pattern with several parents is a field of each, so a short program can describe very many


class RecordLayout:
    def __init__(self, patterns: CompiledPatterns) -> None:
        self._patterns, self._declared = patterns, patterns.checked.declared
        names = list(patterns.checked.rules)
        self.objects = {name for name in names if self.is_visible(name) and self._has_visible_children(name)}
        # A page's variants belong to its own record, where other objects would be records beside it.
        self._variants = {name for name in self.objects if patterns.checked.role(name) == VARIANTS}
        self.kinds: dict[str, Field] = {}  # by pattern; a document pattern's is the record of its page
        self.tops: dict[str, set[str]] = {}  # a document pattern that gives records -> those below it that do too
        self.listed: dict[str, list[str]] = {}  # such a document pattern -> the objects in it that are records
        self.details: set[str] = set()  # the document patterns that give fields
        self._field_count = 0
        waiting = [rule.pattern for rule in patterns.starts]
        while waiting:
            if (document := waiting.pop(0)) not in self.tops:
                waiting += self._add_top(document)
        self.schema = Schema(tuple(self.kinds.values()))
        self._check()

    def is_visible(self, pattern: str) -> bool:
        return not self._patterns.is_document(pattern) and pattern not in self._declared.marked["hide"]

    def name_of(self, pattern: str) -> str:
        return self._declared.names.get(pattern, pattern)

    def _has_visible_children(self, pattern: str) -> bool:
        """Whether a pattern has visible children in its own page. A linked page's fields become the link's siblings."""
        children, hidden = self._patterns.children, self._declared.marked["hide"]

        def through(name: str) -> list[str]:
            return children[name] if name in hidden and not self._patterns.is_document(name) else []

        return any(map(self.is_visible, [*children[pattern], *reachable(children[pattern], through)]))

    def _beside(self, pattern: str, avoiding: set[str] | None = None) -> list[str]:
        """Return the patterns that give this pattern's fields, or lead to some that do, in the program's order."""
        children = self._patterns.children

        def through(name: str) -> list[str]:
            return [] if name in self.objects or name in (avoiding or ()) else children[name]

        below = {*children[pattern], *reachable(children[pattern], through)}
        return [name for name in children if name in below]

    def _add_top(self, document: str) -> list[str]:
        """Register a document pattern that gives top-level records, and return the linked ones that do too.

        A linked page is a detail page, unless the linking page has no record or the linked page gives records itself.
        """
        documents = {name for name in self._patterns.children if self._patterns.is_document(name)}
        near = self._beside(document, avoiding=documents)
        has_record = any(self.is_visible(name) and name not in self.objects for name in near)
        records = self.objects - self._variants if has_record else self.objects
        followed = [name for name in near if name in documents]
        self.tops[document] = tops = {
            name for name in followed if not has_record or {document, *records} & {name, *self._beside(name)}
        }
        members = [name for name in self._beside(document, avoiding=tops) if name not in records]
        self.details.update(documents.intersection(members) - tops)
        if has_record:
            self.kinds[document] = self._object(document, members, (document,))
        self.listed[document] = [name for name in near if name in records]
        self.kinds.update((name, self._field(name, ())) for name in self.listed[document])
        return sorted(tops, key=followed.index)

    def _field(self, pattern: str, enclosing: tuple[str, ...]) -> Field:
        declared = self._declared
        self._field_count += 1
        if self._field_count > MAX_FIELDS or len(enclosing) > MAX_NESTING:
            raise ElogError("the records would have too many fields, or nest too deeply.", self._place(pattern))
        count, ignored = declared.counts.get(pattern), pattern in declared.marked["ignore"]
        if pattern in enclosing:
            return Field(self.name_of(pattern), None, count, ignored=ignored, recurs=self.name_of(pattern))
        if pattern not in self.objects:
            return Field(self.name_of(pattern), declared.types.get(pattern), count, ignored=ignored)
        members = self._beside(pattern)
        self.details.update(filter(self._patterns.is_document, members))
        return replace(self._object(pattern, members, (*enclosing, pattern)), count=count, ignored=ignored)

    def _object(self, pattern: str, members: list[str], enclosing: tuple[str, ...]) -> Field:
        own_type = self._declared.types.get(pattern)
        fields = {VALUE: Field(VALUE, own_type, "optional")} if own_type else {}
        for member in filter(self.is_visible, members):
            if (name := self.name_of(member)) in fields or name == PATTERN:
                raise ElogError(f"`{pattern}` has two fields named `{name}`. Use @rename.", self._place(member))
            fields[name] = self._field(member, enclosing)
        key = []
        for word in self._declared.keys.get(pattern, ()):
            if (field := fields.get(self.name_of(word.text))) is None:
                raise unknown_name(f"field of `{pattern}`:", word.text, fields, word.at)
            if field.fields or field.recurs or field.is_list:
                raise ElogError(f"a key is made of single values, and `{word.text}` is not one.", word.at)
            key.append(field.name)
        return Field(self.name_of(pattern), fields=tuple(fields.values()), key=tuple(key))

    @cached_property
    def fields_through(self) -> dict[str, frozenset[str]]:
        """The fields that each detail page can give to the object that links to it."""
        return {d: frozenset(map(self.name_of, filter(self.is_visible, self._beside(d)))) for d in self.details}

    def _place(self, pattern: str) -> int:
        return self._patterns.checked.rules[pattern][0].rule.start

    def _check(self) -> None:
        if not self.kinds:
            advice = 'Add one, as in: title(S, X) <- page(_, S), subelem(S, css("h1"), X)'
            raise ElogError(f"the wrapper has no visible pattern. {advice}", self._patterns.starts[0].rule.start)
        for pattern in self._declared.keys:
            if pattern not in self.objects and pattern not in self.kinds:
                raise ElogError(
                    f"`{pattern}` gives no records, so it has no key.", self._declared.places["key", pattern]
                )
        names = [kind.name for kind in self.kinds.values()]
        for pattern, kind in self.kinds.items():
            if names.count(kind.name) > 1:
                raise ElogError(f"two kinds of record are named `{kind.name}`.", self._place(pattern))
