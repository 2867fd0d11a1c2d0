"""An ontology in plain words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pagelog.wondel.program import OntologyProgram
from pagelog.wondel.syntax import (
    SOURCE,
    Attribute,
    CallLeaf,
    CallNode,
    Collect,
    ConcatPart,
    Entity,
    Insert,
    Leaf,
    Pages,
)

_Statement = Entity | Attribute | CallLeaf | CallNode | Collect | Insert


def explain(program: OntologyProgram) -> str:
    sections = []
    for name, document in program.documents.items():
        if isinstance(document, Leaf):
            sections.append([f"{name} is a leaf. From a page it gives:", *_lines(document.entities, 1)])
        else:
            sections.append([f"{name} is a node. In this order:", *_lines(document.statements, 1)])
    return "\n\n".join("\n".join(lines) for lines in sections)


def _lines(statements: Iterable[_Statement], depth: int) -> Iterator[str]:
    for statement in statements:
        yield "  " * depth + _sentence(statement)
        if isinstance(statement, Entity | Collect):
            yield from _lines(statement.parts, depth + 1)


def _sentence(statement: _Statement) -> str:
    match statement:
        case Entity(name, loops, root):
            return f"one {name} for {'each' if loops else 'the first'} match of {root.text}, with:"
        case Attribute(name, alternatives):
            return f"{name}: {', or else '.join(' followed by '.join(map(_part, parts)) for parts in alternatives)}"
        case CallLeaf(model, generated, pages):
            return f"Apply {model} to {' and '.join(map(_pages, pages))}, and call the result {generated}."
        case CallNode(model, generated, condition, _, max_depth):
            repeats = f" while {condition} selects something new" if condition else ""
            limit = "" if max_depth is None else f", at most {max_depth} times"
            return f"Run {model}{repeats}{limit}, and call the result {generated}."
        case Collect(name, foreach):
            return f"Make one {name}{f' for each match of {foreach}' if foreach else ''}, with:"
    return _insert(statement)


def _insert(insert: Insert) -> str:
    if isinstance(insert.content, str):
        return f'the text "{insert.content}"'
    if insert.from_current:
        rest = insert.content.pointer.text.removeprefix("ORIGIN()").strip(" .")
        return f"the content of {rest} in that match" if rest else "the content of that match"
    return f"the content of {'the match at the same position in ' if insert.many else ''}{insert.content}"


def _part(part: ConcatPart) -> str:
    if isinstance(part.content, str):
        return f'"{part.content}"' if part.content else "nothing"
    return f"the text of {part.content.text}"


def _pages(pages: Pages) -> str:
    if isinstance(pages.where, str):
        return "the source" if pages.where == SOURCE else pages.where
    return f"each page listed by {pages.where}"
