"""What a client knows of a field, besides its examples."""

from collections.abc import Collection
from dataclasses import dataclass, field

from pagelog.elog.syntax import Term
from pagelog.learning.model import RuleBody
from pagelog.learning.synthesis.rule_runner import Exclusions
from pagelog.page import Element
from pagelog.roles import ROLE_TYPES


@dataclass(frozen=True, slots=True)
class FieldSpec:
    name: str = ""
    is_list: bool = False
    exclusions: Exclusions = field(default_factory=Exclusions)
    title_path: Term | None = None  # of the record's main text, whose element a link is best read from
    title_elements: Collection[Element] = ()
    other_rules: Collection[RuleBody] = ()  # of the record's other fields
    example_slugs: Collection[str] = ()  # a rule that spells one of the examples' values would fit only their records
    roles: Collection[str] = tuple(ROLE_TYPES)  # by which it may be read
    selects_elements: bool = False  # the examples mark elements, which a selector must give whatever their text
