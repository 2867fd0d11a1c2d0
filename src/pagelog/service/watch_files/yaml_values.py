"""YAML whose values know their line. A value has the type that its reader asks for, so `no` and `1:30` can be text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import yaml

from pagelog.errors import PagelogError, UsageError

_FLAGS = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_HASH_WORD = re.compile(r"[ \t]+#\S")


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int

    def error(self, reason: str) -> UsageError:
        return UsageError(f"{self.file}, line {self.line}: {reason}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report an error of the block as a mistake in this line."""
        try:
            yield
        except PagelogError as error:
            raise self.error(error.message) from None


@dataclass(frozen=True, slots=True)
class YamlValue:
    """No error repeats a value, which may be a secret."""

    node: yaml.Node
    label: str  # how an error calls it
    place: Place

    @property
    def is_empty(self) -> bool:
        return self.node.tag == _NULL

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.place.error(f"{self.label} takes one text. Quote it if it has a colon, brackets or braces.")
        if self.is_empty and not self.node.value:
            raise self.place.error(f"{self.label} has no value. Quote one that begins with #.")
        return str(self.node.value)

    def whole_text(self) -> str:
        """A text that may well hold a `#`, as `main #terms` does, of which YAML would drop the rest as a comment."""
        text, end = self.text(), self.node.end_mark
        if not getattr(self.node, "style", None) and _HASH_WORD.match(str(end.buffer), end.index):
            raise self.place.error(f"{self.label} is cut off at its #. Quote it, or put a space after a comment's #.")
        return text

    def flag(self) -> bool:
        if (flag := _FLAGS.get(self.text().lower())) is None:
            raise self.place.error(f"{self.label} takes true or false.")
        return flag

    def whole_number(self) -> int:
        if not re.fullmatch(r"\d{1,18}", self.text()):
            raise self.place.error(f"{self.label} takes a whole number.")
        return int(self.text())

    def number(self) -> float:
        if not re.fullmatch(r"\d*\.?\d+(?:e-?\d+)?", self.text()):
            raise self.place.error(f"{self.label} takes a number, such as 2 or 0.5.")
        return float(self.text())

    def members(self) -> list[YamlValue]:
        """A list's members. A lone value is a list of one."""
        if not self.is_list:
            return [] if self.is_empty else [self]
        return [YamlValue(node, self.label, _place(self.place.file, node)) for node in self.node.value]

    def entries(self, merging: tuple[yaml.Node, ...] = ()) -> dict[str, YamlValue]:
        """A mapping's values by their keys, with those that `<<` merges in."""
        if self.is_empty:
            return {}
        if not self.is_mapping:
            raise self.place.error(f"{self.label} takes lines of the form `name: value`, with a space after the colon.")
        own: dict[str, YamlValue] = {}
        merged: dict[str, YamlValue] = {}
        for key, node in self.node.value:
            place = _place(self.place.file, key)
            name = YamlValue(key, "A key", place).text()
            value = YamlValue(node, f"`{name}`", place)
            if key.tag == _MERGE:
                for base in value.members():
                    if base.node in (*merging, self.node):
                        raise place.error("a mapping cannot be merged into itself.")
                    merged = base.entries((*merging, self.node)) | merged
            elif name in own:
                raise place.error(f"`{name}` is given twice; the first is in line {own[name].place.line}.")
            else:
                own[name] = value
        return merged | own


def decoded(content: bytes, file: str) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        place = Place(file, content.count(b"\n", 0, error.start) + 1)
        raise place.error("this is not UTF-8 text. Save the file as UTF-8.") from None


def documents(text: str, file: str) -> list[YamlValue]:
    """The documents of a YAML text, less the empty ones."""
    try:
        values = [YamlValue(node, "A watch", _place(file, node)) for node in yaml.compose_all(text, yaml.SafeLoader)]
    except yaml.MarkedYAMLError as error:
        # What was being read begins at the context's mark. For an open quote, the problem's is the end of the file.
        scanning = isinstance(error, yaml.scanner.ScannerError)
        mark = (scanning and error.context_mark) or error.problem_mark
        advice = "Indent with spaces, and quote a value that has `: ` or begins with a sign such as * or [."
        raise Place(file, mark.line + 1 if mark else 1).error(f"this is not YAML: {error.problem}. {advice}") from None
    except yaml.reader.ReaderError as error:
        raise Place(file, text.count("\n", 0, error.position) + 1).error("YAML allows no control character.") from None
    except RecursionError:
        raise UsageError(f"{file} is nested too deeply.") from None
    return [value for value in values if not value.is_empty]


def _place(file: str, node: yaml.Node) -> Place:
    return Place(file, node.start_mark.line + 1)
