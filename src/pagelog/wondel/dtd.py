"""A DTD, and the entities, relations and keys that its ROLE attributes describe."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from pagelog.errors import WrapperError
from pagelog.records.schema import Count
from pagelog.wondel.particles import Particle
from pagelog.wondel.xmlfiles import Fault, FixedTextResolver, decode, read_file, without_declaration

ENTITY_ROLES = ("STRONGENTITY", "WEAKENTITY", "RELATION")
ROLES = ("REGULAR", "PRIMARYKEY", "FOREIGNKEY", *ENTITY_ROLES)


@dataclass(frozen=True, slots=True)
class Declaration:
    """What a DTD says of one element."""

    name: str
    role: str
    has_text: bool
    children: dict[str, Count]
    attributes: dict[str, str | None]  # their defaults
    model: Particle

    @property
    def is_entity(self) -> bool:
        return self.role in ENTITY_ROLES


class Dtd:
    """Get one from `read_dtd` or `load_dtd`. Its root is the first element that no other contains."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name = text, name
        self.validator = _parse(text, name)
        declared = list(self.validator.iterelements())
        if not declared:
            raise WrapperError("it declares no element, so it is not a DTD", name=name)
        anything = Particle(
            None, tuple(Particle(one.name, (), False, False, False) for one in declared), True, True, True
        )
        self.elements = {one.name: self._declaration(one, anything) for one in declared}
        contained = {
            child
            for element in self.elements.values()
            for child in element.children
            if child != element.name and element.model is not anything
        }
        self.root = next((name for name in self.elements if name not in contained), declared[0].name)
        self.has_ids = any(attribute.type == "id" for one in declared for attribute in one.iterattributes())

    def __reduce__(self) -> tuple[Callable[[str, str], Dtd], tuple[str, str]]:
        return Dtd, (self.text, self.name)

    def _declaration(self, element: Any, anything: Particle) -> Declaration:
        model = anything if element.type == "any" else Particle(None, (), False, False, False)
        if element.content is not None:
            model = Particle.of(element.content)
        attributes = {attribute.name: attribute.default_value for attribute in element.iterattributes()}
        role = (attributes.get("ROLE") or "REGULAR").strip().upper()
        if role not in ROLES:
            place = re.search(rf"<!ATTLIST\s+{re.escape(element.name)}\s[^>]*?ROLE", self.text)
            reason = f"{element.name} has the ROLE {role}; the roles are {', '.join(ROLES)}"
            raise WrapperError(reason, self.text, place.start() if place else None, self.name)
        children = {name: model.count(name) for name in model.names}
        return Declaration(element.name, role, element.type in ("mixed", "any"), children, attributes, model)


def read_dtd(data: str | bytes, name: str = "the DTD") -> Dtd:
    return Dtd(decode(data, name), name)


def load_dtd(path: str | Path) -> Dtd:
    return read_dtd(read_file(Path(path), str(path)), str(path))


def _parse(text: str, name: str) -> Any:
    # lxml's own DTD class would open the files that parameter entities name. A parser's resolver can stop that.
    parser = etree.XMLParser(load_dtd=True, resolve_entities=False, no_network=True)
    parser.resolvers.add(resolver := FixedTextResolver(without_declaration(text)))
    try:
        holder = etree.fromstring('<!DOCTYPE holder SYSTEM "dtd"><holder/>', parser)
    except etree.XMLSyntaxError as error:
        if len(resolver.asked) < 2:
            raise Fault.of(error).error(text, name) from None
    if outside := resolver.asked[1:]:
        reason = f"it includes {outside[0]}, but a DTD never reads another file; paste those declarations in"
        raise WrapperError(reason, text, max(text.find(outside[0]), 0), name)
    return holder.getroottree().docinfo.externalDTD
