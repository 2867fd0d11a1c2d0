"""Infers an ontology's schema by running it on element types in place of pages."""

from __future__ import annotations

from dataclasses import replace

from pagelog.errors import WrapperError
from pagelog.records.schema import VALUE, Count, Field, Schema
from pagelog.wondel.dtd import Dtd
from pagelog.wondel.items import MAX_DEPTH, ROOT
from pagelog.wondel.program import OUTPUT, Program
from pagelog.wondel.shapes import TEXT, Content, Reach, Shape, Slot, in_turn, one_of, reach_of
from pagelog.wondel.syntax import Attribute, CallLeaf, CallNode, Collect, Entity, Insert, Reference

MAX_STEPS = 20_000  # calls and collected elements, over all passes
MAX_CALL_DEPTH = 100
MAX_FIELDS = 10_000

_Loop = tuple[str, Reach] | None  # the file of the enclosing FOREACH, and its members


def schema_of(program: Program) -> Schema:
    dtd = program.bundle.dtd
    output = _Inference(program).output()
    if not output.slots:
        raise program.entry.place.mistake("this node gives nothing; add a COLLECT")
    fields = _Fields(dtd)
    kinds = tuple(fields.kind(name, slot) for name, slot in output.slots.items())
    return Schema(kinds, root=dtd.root if dtd else ROOT)


class _Inference:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.roots = {name: (Shape.of(item),) for name, item in program.given.items()}
        self.shapes: dict[object, Shape] = {}
        self.callers: list[str] = []
        self.changed = True
        self.steps = 0

    def output(self) -> Content:
        while self.changed:
            self.changed = False
            self._call(self.program.entry)
        return one_of(shape.content for shape in self.roots[OUTPUT])

    def _shape(self, statement: object, name: str, content: Content) -> Shape:
        """Return a statement's element type, widened to allow this content too."""
        self.steps += 1
        if self.steps > MAX_STEPS or len(self.callers) > MAX_CALL_DEPTH:
            raise WrapperError(f"the ontology's calls pass the limit of {MAX_STEPS:,} steps or {MAX_CALL_DEPTH} levels")
        shape = self.shapes.setdefault(statement, Shape(name))
        wider = one_of([shape.content, content])
        self.changed |= wider != shape.content
        shape.content = wider
        return shape

    def _call(self, call: CallLeaf | CallNode) -> None:
        if isinstance(call, CallLeaf):
            if not self.program.skips(call):
                self._store(call.generated, self._leaf(call))
            return
        root = self._node(call)
        if call.condition:  # its rounds may be joined
            root = self._shape(call, ROOT, root.content.repeated())
        for name in (call.generated, call.previous):
            if name is not None:
                self._store(name, root)

    def _store(self, name: str, root: Shape) -> None:
        # Under recursion, a statement may see any document that has ever had this name.
        earlier = self.roots.get(name, ()) if self.program.recursions else ()
        self.changed |= bool(self.program.recursions) and root not in earlier
        self.roots[name] = tuple(dict.fromkeys((*earlier, root)))  # type: ignore[assignment]

    def _leaf(self, call: CallLeaf) -> Shape:
        lists = [pages.where for pages in call.pages if isinstance(pages.where, Reference)]
        for reference in lists:
            self._reach(reference, None)
        content = in_turn(map(self._part, self.program.leaf(call).entities))
        return self._shape(call, ROOT, content.repeated() if lists or len(call.pages) > 1 else content)

    def _part(self, part: Entity | Attribute) -> Content:
        if isinstance(part, Attribute):
            return self.shapes.setdefault(part, Shape(part.name, TEXT)).held(many=False)
        if part not in self.shapes:
            self.shapes[part] = Shape(part.name, in_turn(map(self._part, part.parts)))
        return self.shapes[part].held(part.loops)

    def _node(self, call: CallNode) -> Shape:
        root = self._shape(call.model, ROOT, Content())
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
        return self._shape(call.model, ROOT, in_turn(contents))

    def _collect(self, collect: Collect, loop: _Loop) -> Content:
        if collect.foreach:
            loop = collect.foreach.file, replace(self._reach(collect.foreach, loop), many=False)
        parts = [self._insert(p, loop) if isinstance(p, Insert) else self._collect(p, loop) for p in collect.parts]
        return self._shape(collect, collect.name, in_turn(parts)).held(many=bool(collect.foreach))

    def _insert(self, insert: Insert, loop: _Loop) -> Content:
        if isinstance(insert.content, str):
            return TEXT if insert.content else Content()
        reach = self._reach(insert.content, loop)
        return (replace(reach, many=False) if insert.many else reach).content

    def _reach(self, reference: Reference, loop: _Loop) -> Reach:
        if reference.file not in self.program.generated and reference.file not in self.roots:
            return Reach(text=True)
        if reference.file not in self.roots and not self.program.recursions:
            raise reference.place.mistake(f"{reference.file} is read before the call that generates it")
        roots = self.roots.get(reference.file, ())
        in_loop = loop and loop[0] == reference.file and reference.pointer.starts_at_origin
        return reach_of(reference.pointer, loop[1] if loop and in_loop else Reach(roots), roots)


class _Fields:
    def __init__(self, dtd: Dtd | None) -> None:
        self.dtd = dtd
        self.count = 0

    def kind(self, name: str, slot: Slot) -> Field:
        field = self._field(name, slot, ())
        return replace(field, count="any", xml="element", fields=field.fields or (Field(VALUE, xml="text"),))

    def _field(self, name: str, slot: Slot, around: tuple[tuple[str, Slot], ...]) -> Field:
        self.count += 1
        if self.count > MAX_FIELDS or len(around) > MAX_DEPTH:
            raise WrapperError(f"the ontology's output passes the limit of {MAX_FIELDS:,} fields or {MAX_DEPTH} levels")
        count: Count = "any" if slot.many else "optional"
        content = one_of(shape.content for shape in slot.shapes)
        if not content.slots:
            return Field(name, count="one", xml="always") if slot.always and not slot.many else Field(name, count=count)
        if (outer := dict(around).get(name)) and set(slot.shapes) <= set(outer.shapes):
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
