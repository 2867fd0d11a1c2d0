"""Infers an ontology's schema by running it on element types in place of pages."""

from __future__ import annotations

from dataclasses import replace

from pagelog.errors import WrapperError
from pagelog.records.schema import VALUE, Count, Field, Schema
from pagelog.wondel.dtd import Dtd
from pagelog.wondel.element_types import (
    TEXT,
    ChildTypes,
    Content,
    ElementType,
    SelectionType,
    choice_of,
    selection_type_of,
    sequence_of,
)
from pagelog.wondel.items import MAX_DEPTH, ROOT
from pagelog.wondel.program import OUTPUT, OntologyProgram
from pagelog.wondel.syntax import Attribute, CallLeaf, CallNode, Collect, Entity, Insert, Reference

MAX_STEPS = 20_000  # calls and collected elements, over all passes
MAX_CALL_DEPTH = 100
MAX_FIELDS = 10_000

_Loop = tuple[str, SelectionType] | None  # the file of the enclosing FOREACH, and its members


def schema_of(program: OntologyProgram) -> Schema:
    dtd = program.bundle.dtd
    output = _Inference(program).output()
    if not output.slots:
        raise program.entry.place.error("this node gives nothing; add a COLLECT")
    fields = _Fields(dtd)
    kinds = tuple(fields.kind(name, slot) for name, slot in output.slots.items())
    return Schema(kinds, root=dtd.root if dtd else ROOT)


class _Inference:
    def __init__(self, program: OntologyProgram) -> None:
        self.program = program
        self.roots = {name: (ElementType.of(item),) for name, item in program.given.items()}
        self.types: dict[object, ElementType] = {}
        self.callers: list[str] = []
        self.changed = True
        self.steps = 0

    def output(self) -> Content:
        while self.changed:
            self.changed = False
            self._call(self.program.entry)
        return choice_of(element_type.content for element_type in self.roots[OUTPUT])

    def _widen(self, statement: object, name: str, content: Content) -> ElementType:
        """Return a statement's element type, widened to allow this content too."""
        self.steps += 1
        if self.steps > MAX_STEPS or len(self.callers) > MAX_CALL_DEPTH:
            raise WrapperError(f"the ontology's calls pass the limit of {MAX_STEPS:,} steps or {MAX_CALL_DEPTH} levels")
        element_type = self.types.setdefault(statement, ElementType(name))
        wider = choice_of([element_type.content, content])
        self.changed |= wider != element_type.content
        element_type.content = wider
        return element_type

    def _call(self, call: CallLeaf | CallNode) -> None:
        if isinstance(call, CallLeaf):
            if not self.program.skips(call):
                self._store(call.generated, self._leaf(call))
            return
        root = self._node(call)
        if call.condition:  # its rounds may be joined
            root = self._widen(call, ROOT, root.content.repeated())
        for name in (call.generated, call.previous):
            if name is not None:
                self._store(name, root)

    def _store(self, name: str, root: ElementType) -> None:
        # Under recursion, a statement may see any document that has ever had this name.
        earlier = self.roots.get(name, ()) if self.program.recursions else ()
        self.changed |= bool(self.program.recursions) and root not in earlier
        self.roots[name] = tuple(dict.fromkeys((*earlier, root)))  # type: ignore[assignment]

    def _leaf(self, call: CallLeaf) -> ElementType:
        lists = [pages.where for pages in call.pages if isinstance(pages.where, Reference)]
        for reference in lists:
            self._selection_type(reference, None)
        content = sequence_of(map(self._part, self.program.leaf(call).entities))
        return self._widen(call, ROOT, content.repeated() if lists or len(call.pages) > 1 else content)

    def _part(self, part: Entity | Attribute) -> Content:
        if isinstance(part, Attribute):
            return self.types.setdefault(part, ElementType(part.name, TEXT)).held(many=False)
        if part not in self.types:
            self.types[part] = ElementType(part.name, sequence_of(map(self._part, part.parts)))
        return self.types[part].held(part.loops)

    def _node(self, call: CallNode) -> ElementType:
        root = self._widen(call.model, ROOT, Content())
        if call.model in self.callers:
            return root
        self.callers.append(call.model)
        contents = []
        for statement in self.program.node(call).statements:
            if isinstance(statement, Collect):
                contents.append(self._collect(statement, None))
            else:
                self._call(statement)
        self.callers.pop()
        return self._widen(call.model, ROOT, sequence_of(contents))

    def _collect(self, collect: Collect, loop: _Loop) -> Content:
        if collect.foreach:
            loop = collect.foreach.file, replace(self._selection_type(collect.foreach, loop), many=False)
        parts = [self._insert(p, loop) if isinstance(p, Insert) else self._collect(p, loop) for p in collect.parts]
        return self._widen(collect, collect.name, sequence_of(parts)).held(many=bool(collect.foreach))

    def _insert(self, insert: Insert, loop: _Loop) -> Content:
        if isinstance(insert.content, str):
            return TEXT if insert.content else Content()
        selection = self._selection_type(insert.content, loop)
        return (replace(selection, many=False) if insert.many else selection).content

    def _selection_type(self, reference: Reference, loop: _Loop) -> SelectionType:
        if reference.file not in self.program.generated and reference.file not in self.roots:
            return SelectionType(text=True)
        if reference.file not in self.roots and not self.program.recursions:
            raise reference.place.error(f"{reference.file} is read before the call that generates it")
        roots = self.roots.get(reference.file, ())
        in_loop = loop and loop[0] == reference.file and reference.pointer.starts_at_origin
        return selection_type_of(reference.pointer, loop[1] if loop and in_loop else SelectionType(roots), roots)


class _Fields:
    def __init__(self, dtd: Dtd | None) -> None:
        self.dtd = dtd
        self.count = 0

    def kind(self, name: str, slot: ChildTypes) -> Field:
        field = self._field(name, slot, ())
        return replace(field, count="any", xml="element", fields=field.fields or (Field(VALUE, xml="text"),))

    def _field(self, name: str, slot: ChildTypes, around: tuple[tuple[str, ChildTypes], ...]) -> Field:
        self.count += 1
        if self.count > MAX_FIELDS or len(around) > MAX_DEPTH:
            raise WrapperError(f"the ontology's output passes the limit of {MAX_FIELDS:,} fields or {MAX_DEPTH} levels")
        count: Count = "any" if slot.many else "optional"
        content = choice_of(element_type.content for element_type in slot.types)
        if not content.slots:
            return Field(name, count="one", xml="always") if slot.always and not slot.many else Field(name, count=count)
        if (outer := dict(around).get(name)) and set(slot.types) <= set(outer.types):
            return Field(name, count=count, recurs=name)
        fields = [self._field(child, inner, (*around, (name, slot))) for child, inner in content.slots.items()]
        if content.has_text and VALUE in content.slots:
            raise WrapperError(f"{name} holds both text and an element named {VALUE}; rename that element")
        own = [Field(VALUE, count="optional", xml="text")] if content.has_text else []
        return Field(name, count=count, fields=(*own, *fields), key=self._key(name, fields))

    def _key(self, name: str, fields: list[Field]) -> tuple[str, ...]:
        declared = self.dtd.elements if self.dtd else {}
        if name not in declared:
            return ()
        return tuple(one.name for one in fields if one.name in declared and declared[one.name].role == "PRIMARYKEY")
