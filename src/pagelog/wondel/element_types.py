"""Static types for schema inference: what generated elements can hold, and which of them a pointer can select."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from pagelog.wondel.items import GeneratedItem
from pagelog.wondel.xpointer import syntax
from pagelog.wondel.xpointer.syntax import ANY_NODE, ELEMENT, ELEMENT_OR_RUN, RUN, Pointer


@dataclass(frozen=True, slots=True)
class ChildTypes:
    """The possible types and the count of an element's children of one name."""

    types: tuple[ElementType, ...]
    many: bool
    always: bool = True


@dataclass(frozen=True, slots=True)
class Content:
    slots: dict[str, ChildTypes] = field(default_factory=dict)
    has_text: bool = False

    def __bool__(self) -> bool:
        return bool(self.slots) or self.has_text

    def repeated(self) -> Content:
        return Content({name: replace(slot, many=True) for name, slot in self.slots.items()}, self.has_text)


TEXT = Content(has_text=True)


@dataclass(slots=True, eq=False)
class ElementType:
    """The type of the elements that one statement generates. Under recursion, types refer to each other in a cycle."""

    name: str
    content: Content = field(default_factory=Content)

    @classmethod
    def of(cls, item: GeneratedItem) -> ElementType:
        children = [cls.of(child).held(many=False) for child in item.children]
        return cls(item.name, sequence_of([*children, Content(has_text=bool(item.text))]))

    def held(self, many: bool) -> Content:
        return Content({self.name: ChildTypes((self,), many)})

    @property
    def children(self) -> list[ElementType]:
        return [element_type for slot in self.content.slots.values() for element_type in slot.types]


def sequence_of(contents: Iterable[Content]) -> Content:
    """Combine contents that follow one another."""
    slots: dict[str, ChildTypes] = {}
    has_text = False
    for content in contents:
        has_text |= content.has_text
        for name, slot in content.slots.items():
            old = slots.get(name)
            slots[name] = ChildTypes(_united(old, slot), True, old.always or slot.always) if old else slot
    return Content(slots, has_text)


def choice_of(contents: Iterable[Content]) -> Content:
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
        slots[name] = ChildTypes(_united(*found), any(slot.many for slot in found), always)
    return Content(slots, any(content.has_text for content in options))


def _united(*slots: ChildTypes) -> tuple[ElementType, ...]:
    return tuple(dict.fromkeys(element_type for slot in slots for element_type in slot.types))


@dataclass(frozen=True, slots=True)
class SelectionType:
    """All that a pointer might select. It may include too much, but never too little."""

    types: tuple[ElementType, ...] = ()
    text: bool = False
    many: bool = False

    @property
    def content(self) -> Content:
        content = choice_of([*(element_type.content for element_type in self.types), Content(has_text=self.text)])
        return content.repeated() if self.many else content


def selection_type_of(pointer: Pointer, origin: SelectionType, roots: tuple[ElementType, ...]) -> SelectionType:
    if pointer.links:
        return SelectionType(text=True)
    everything = _closure(roots, lambda element_type: element_type.children)
    selection = origin
    for term in pointer.terms:
        match term:
            case syntax.AbsoluteTerm(keyword="ROOT"):
                selection = SelectionType(roots)
            case syntax.AbsoluteTerm(keyword="ID" | "HTML"):
                selection = SelectionType(everything)
            case syntax.RelativeTerm():
                selection = _step(term, selection, everything)
            case syntax.SpanTerm():
                selection = SelectionType(everything, text=True, many=True)
            case syntax.AtomTerm(instance):
                selection = SelectionType(everything, text=True, many=selection.many or not instance.is_single)
            case syntax.AttrTerm() | syntax.StringTerm():
                selection = SelectionType(text=True)
    return selection


def _step(step: syntax.RelativeTerm, source: SelectionType, everything: tuple[ElementType, ...]) -> SelectionType:
    def parents(child: ElementType) -> list[ElementType]:
        return [element_type for element_type in everything if child in element_type.children]

    children = [child for element_type in source.types for child in element_type.children]
    above = (
        [parent for element_type in source.types for parent in parents(element_type)] if step.axis != "CHILD" else []
    )
    if source.text:
        above += [element_type for element_type in everything if element_type.content.has_text]
    candidates = {
        "CHILD": children,
        "DESCENDANT": _closure(children, lambda element_type: element_type.children),
        "ANCESTOR": _closure(above, parents),
        **dict.fromkeys(
            ("FSIBLING", "PSIBLING"), tuple(child for element_type in above for child in element_type.children)
        ),
    }.get(step.axis, everything)
    any_name = step.type in (ELEMENT, ANY_NODE, ELEMENT_OR_RUN)
    types = tuple(
        dict.fromkeys(element_type for element_type in candidates if any_name or element_type.name == step.type)
    )
    holders = source.types if step.axis == "CHILD" else everything
    text = step.type in (RUN, ANY_NODE, ELEMENT_OR_RUN) and any(
        element_type.content.has_text for element_type in holders
    )
    return SelectionType(types, text or step.type == "#comment", source.many or not step.instance.is_single)


def _closure(
    start: Iterable[ElementType], neighbours: Callable[[ElementType], list[ElementType]]
) -> tuple[ElementType, ...]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for element_type in found:
        fresh = [one for one in dict.fromkeys(neighbours(element_type)) if one not in seen]
        seen.update(fresh)
        found += fresh
    return tuple(found)
