"""The rules that say which changes are worth an alert."""

from pagelog.service.rules.conditions import Change, Rule
from pagelog.service.rules.parser import parse_rule, parse_rules

__all__ = ["Change", "Rule", "parse_rule", "parse_rules"]
