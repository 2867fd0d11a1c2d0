"""Static types for schema inference: what generated elements can hold, and which of them a pointer can select."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from pagelog.wondel.items import Item
from pagelog.wondel.xpointer import syntax
from pagelog.wondel.xpointer.syntax import ANY_NODE, ELEMENT, ELEMENT_OR_RUN, RUN, Pointer


@dataclass(frozen=True, slots=True)
class Slot:
    """The possible types and the count of an element's children of one name."""

    shapes: tuple[Shape, ...]
    many: bool
    always: bool = True


@dataclass(frozen=True, slots=True)
class Content:
    slots: dict[str, Slot] = field(default_factory=dict)
    has_text: bool = False

    def __bool__(self) -> bool:
        return bool(self.slots) or self.has_text

    def repeated(self) -> Content:
        return Content({name: replace(slot, many=True) for name, slot in self.slots.items()}, self.has_text)


TEXT = Content(has_text=True)


@dataclass(slots=True, eq=False)
class Shape:
    """The type of the elements that one statement generates. Under recursion, types refer to each other in a cycle."""

    name: str
    content: Content = field(default_factory=Content)

    @classmethod
    def of(cls, item: Item) -> Shape:
        children = [cls.of(child).held(many=False) for child in item.children]
        return cls(item.name, in_turn([*children, Content(has_text=bool(item.text))]))

    def held(self, many: bool) -> Content:
        return Content({self.name: Slot((self,), many)})

    @property
    def children(self) -> list[Shape]:
        return [shape for slot in self.content.slots.values() for shape in slot.shapes]


def in_turn(contents: Iterable[Content]) -> Content:
    """Combine contents that follow one another."""
    slots: dict[str, Slot] = {}
    has_text = False
    for content in contents:
        has_text |= content.has_text
        for name, slot in content.slots.items():
            old = slots.get(name)
            slots[name] = Slot(_united(old, slot), True, old.always or slot.always) if old else slot
    return Content(slots, has_text)


def one_of(contents: Iterable[Content]) -> Content:
    """Combine alternative contents. The order of names agrees with each of them, where it can."""
    options = [content for content in contents if content]
    names: list[str] = []
    for content in options:
        position = 0
        for name in content.slots:
            if name not in names:
                names.insert(position, name)
            position = names.index(name) + 1
    slots = {}
    for name in names:
        found = [content.slots[name] for content in options if name in content.slots]
        always = len(found) == len(options) and all(slot.always for slot in found)
        slots[name] = Slot(_united(*found), any(slot.many for slot in found), always)
    return Content(slots, any(content.has_text for content in options))


def _united(*slots: Slot) -> tuple[Shape, ...]:
    return tuple(dict.fromkeys(shape for slot in slots for shape in slot.shapes))


@dataclass(frozen=True, slots=True)
class Reach:
    """All that a pointer might select. It may include too much, but never too little."""

    shapes: tuple[Shape, ...] = ()
    text: bool = False
    many: bool = False

    @property
    def content(self) -> Content:
        content = one_of([*(shape.content for shape in self.shapes), Content(has_text=self.text)])
        return content.repeated() if self.many else content


def reach_of(pointer: Pointer, origin: Reach, roots: tuple[Shape, ...]) -> Reach:
    if pointer.links:
        return Reach(text=True)
    everything = _closure(roots, lambda shape: shape.children)
    reach = origin
    for term in pointer.terms:
        match term:
            case syntax.Start(keyword="ROOT"):
                reach = Reach(roots)
            case syntax.Start(keyword="ID" | "HTML"):
                reach = Reach(everything)
            case syntax.Step():
                reach = _step(term, reach, everything)
            case syntax.Span():
                reach = Reach(everything, text=True, many=True)
            case syntax.Atom(instance):
                reach = Reach(everything, text=True, many=reach.many or not instance.is_single)
            case syntax.Attr() | syntax.String():
                reach = Reach(text=True)
    return reach


def _step(step: syntax.Step, source: Reach, everything: tuple[Shape, ...]) -> Reach:
    def parents(child: Shape) -> list[Shape]:
        return [shape for shape in everything if child in shape.children]

    children = [child for shape in source.shapes for child in shape.children]
    above = [parent for shape in source.shapes for parent in parents(shape)] if step.axis != "CHILD" else []
    if source.text:
        above += [shape for shape in everything if shape.content.has_text]
    candidates = {
        "CHILD": children,
        "DESCENDANT": _closure(children, lambda shape: shape.children),
        "ANCESTOR": _closure(above, parents),
        **dict.fromkeys(("FSIBLING", "PSIBLING"), tuple(child for shape in above for child in shape.children)),
    }.get(step.axis, everything)
    any_name = step.type in (ELEMENT, ANY_NODE, ELEMENT_OR_RUN)
    shapes = tuple(dict.fromkeys(shape for shape in candidates if any_name or shape.name == step.type))
    holders = source.shapes if step.axis == "CHILD" else everything
    text = step.type in (RUN, ANY_NODE, ELEMENT_OR_RUN) and any(shape.content.has_text for shape in holders)
    return Reach(shapes, text or step.type == "#comment", source.many or not step.instance.is_single)


def _closure(start: Iterable[Shape], neighbours: Callable[[Shape], list[Shape]]) -> tuple[Shape, ...]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for shape in found:
        fresh = [one for one in dict.fromkeys(neighbours(shape)) if one not in seen]
        seen.update(fresh)
        found += fresh
    return tuple(found)
