"""`${NAME}` in a watch file: an environment variable's value or, where that is unset, what the watch has stored."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelog.errors import PagelogError
from pagelog.service.watch_files.yaml_values import Place

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_REFERENCE = re.compile(rf"(\$+)\{{({_NAME})\}}")


class UnsetVariable(PagelogError):
    """Neither the environment nor the stored watch has a secret's value."""


def joined(parts: Sequence[str]) -> str:
    """The inverse of `split`. Dollars before a `{NAME}` are doubled, so that only an odd one begins a reference."""
    written = ""
    for index, part in enumerate(parts):
        before_reference = "|$" if index + 1 < len(parts) else ""
        dollars = rf"\$+(?=\{{{_NAME}\}}{before_reference})"
        written += f"${{{part}}}" if index % 2 else re.sub(dollars, r"\g<0>\g<0>", part)
    return written


def split(text: str) -> list[str]:
    """A text's literal parts, with the name of a variable between each two."""
    pieces = _REFERENCE.split(text)
    parts = [pieces[0]]
    for dollars, name, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts[-1] += "$" * (len(dollars) // 2)
        if len(dollars) % 2:
            parts += [name, rest]
        else:
            parts[-1] += f"{{{name}}}{rest}"
    return parts


@dataclass(frozen=True, slots=True)
class Resolver:
    environment: Mapping[str, str]
    exported: Mapping[str, str]  # the stored watch's secrets, by the names that an export gives them

    def is_set(self, text: str) -> bool:
        return all(self.environment.get(name) for name in split(text)[1::2])

    def one(self, text: str, stored: str | None, place: Place) -> str:
        return self.many([(text, place)], [stored] if stored else [])[0]

    def many(self, texts: Sequence[tuple[str, Place]], stored: Sequence[str]) -> list[str]:
        """Fill a list's references. An unset one takes its part of the stored value that has the same text around it.

        If a list has lost one of several such values, or the text around has changed, the variable's name decides.
        """
        parts = [split(text) for text, _ in texts]
        complete = {i: self._filled(parts[i], {}, place) for i, (text, place) in enumerate(texts) if self.is_set(text)}
        taken = set(complete.values())
        unclaimed = [value for value in stored if value not in taken]
        waiting = Counter(tuple(each[::2]) for index, each in enumerate(parts) if index not in complete)
        for index, (_, place) in enumerate(texts):
            if index not in complete:
                literals, names = tuple(parts[index][::2]), parts[index][1::2]
                matches = _matches(literals, unclaimed)
                kept = dict(self.exported)
                if len(matches) == waiting[literals]:
                    kept |= zip(names, matches[0].groups(), strict=True)
                    unclaimed.remove(matches[0].string)
                    waiting[literals] -= 1
                complete[index] = self._filled(parts[index], kept, place)
        return [complete[index] for index in range(len(texts))]

    def _filled(self, parts: Sequence[str], kept: Mapping[str, str], place: Place) -> str:
        filled = list(parts)
        for index in range(1, len(parts), 2):
            if (value := self.environment.get(parts[index]) or kept.get(parts[index])) is None:
                reason = f"{parts[index]} is not set, and no value is stored for it. Set it in the environment."
                raise UnsetVariable(str(place.error(reason)))
            filled[index] = value
        return "".join(filled)


def _matches(literals: Sequence[str], values: Sequence[str]) -> list[re.Match[str]]:
    pattern = re.compile("(.*?)".join(map(re.escape, literals)), re.DOTALL)
    return [match for value in values if value.startswith(literals[0]) and (match := pattern.fullmatch(value))]
