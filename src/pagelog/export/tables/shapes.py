"""A schema's fields as a graph, in which a recursive field leads back to the object that it repeats."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, replace

from pagelog.records.schema import Field


@dataclass(eq=False, slots=True)
class Shape:
    """A value, or an object if it has members. The spool notes here what only the records can tell."""

    field: Field
    members: dict[str, Shape] = dataclasses.field(default_factory=dict)
    repeats: bool = False  # some record had a list here
    drifts: bool = False  # some value was worked out from the clock


def shape_of(of: Field, raw: bool, enclosing: tuple[Shape, ...] = ()) -> Shape:
    if of.recurs is not None:
        return next(shape for shape in reversed(enclosing) if shape.field.name == of.recurs)
    shape = Shape(replace(of, type=None) if raw else of)
    shape.members = {member.name: shape_of(member, raw, (*enclosing, shape)) for member in of.fields}
    return shape
