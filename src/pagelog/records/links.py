"""Which parts of a record's links say what the record is, learned by comparing two readings of a list."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pagelog.records.keys import is_image, is_link
from pagelog.records.schema import Record

Varying = Mapping[str, Collection[str]]  # for each field, the query parameters that vary while a record does not

FEWEST_MOVED = 3  # links that must change at once to show a change of their form
TOKEN_LENGTH = 8  # a shorter value that changes in a lone record may be its number
_LINK_IN_TEXT = re.compile(r"""https?://[^\s"'<>]+""")
_PLACE = re.compile(r"0|[1-9]\d{0,3}")  # of a page or a position
_YEAR = re.compile(r"(?:19|20)\d\d")  # as a folder
_NAMING = re.compile(r"\d{3}|\w-\w|\w_\w")


def links_in(value: object) -> Iterator[str]:
    """The links that a value is or holds."""
    if isinstance(value, str):
        yield from [value] if is_link(value) else _LINK_IN_TEXT.findall(value) if "://" in value else ()
    elif isinstance(value, list | dict):
        for member in value.values() if isinstance(value, dict) else value:
            yield from links_in(member)


def without_varying(record: Record, varying: Varying) -> Record:
    """A record whose links lack the varying parameters. An image's file name says all, so it loses its whole query."""
    return {name: _stripped(value, varying.get(name, ())) for name, value in record.items()}


def _stripped(value: Any, names: Collection[str]) -> Any:
    if isinstance(value, str) and "?" in value:
        if is_link(value):
            return value.partition("?")[0] if is_image(value) else without_parameters(value, names)
        return _LINK_IN_TEXT.sub(lambda link: _stripped(link[0].replace("&amp;", "&"), names), value)
    if isinstance(value, list):
        return [_stripped(member, names) for member in value]
    return {name: _stripped(member, names) for name, member in value.items()} if isinstance(value, dict) else value


def without_parameters(link: str, names: Collection[str]) -> str:
    rest, mark, fragment = link.partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and pair.partition("=")[0] not in names)
    return path + "?" * bool(kept) + kept + mark + fragment


def parameters_of(link: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in link.replace("&amp;", "&").partition("#")[0].partition("?")[2].split("&"))
    return {name: value for name, _, value in pairs if name}


def path_of(link: str) -> str:
    return link.partition("#")[0].partition("?")[0]


def varying_parameters(changed: Iterable[tuple[str, str]], listed: Sequence[str], compared: int) -> set[str]:
    """The parameters that vary while their record does not.

    `changed` has the old and new link of some records, out of `compared` that were seen both times. `listed` has the
    links of all records now. A parameter varies if it changed in most records, or if its value is one that records
    share or pass on, as a session's or a position's is. One that is needed to tell the links apart never does.
    """
    moves: dict[str, list[tuple[str | None, str | None]]] = {}
    for old, new in changed:
        was, now = parameters_of(old), parameters_of(new)
        for name in {name for name, _ in was.items() ^ now.items()} if path_of(old) == path_of(new) else ():
            moves.setdefault(name, []).append((was.get(name), now.get(name)))
    held = Counter(pair for link in set(listed) for pair in parameters_of(link).items()) if moves else Counter()
    found: set[str] = set()
    for name, pairs in sorted(moves.items()):
        if _changed_everywhere(pairs, compared, listed) or any(_is_shared(name, *pair, held, listed) for pair in pairs):
            distinct = len({without_parameters(link, {*found, name}) for link in listed})
            found |= {name} if 2 * distinct > len(set(listed)) or len(listed) == 1 else set()
    return found


def _changed_everywhere(moves: Sequence[tuple[str | None, str | None]], compared: int, listed: Sequence[str]) -> bool:
    if compared > 1:
        return len(moves) > 1 and 2 * len(moves) > compared
    is_token = all(value is None or len(value) >= TOKEN_LENGTH for value in moves[0])
    return is_token and all(len(parameters_of(link)) > 1 or naming_words(path_of(link)) for link in listed)


def _is_shared(
    name: str, old: str | None, new: str | None, held: Counter[tuple[str, str]], listed: Sequence[str]
) -> bool:
    if all(value is None or _PLACE.fullmatch(value) for value in (old, new)):
        return held[name, new or ""] > 1 or held[name, old or ""] > 0
    return held[name, new or ""] > max(1, len(listed) / 2)


def naming_words(link: str) -> set[str]:
    """The parts of a link that may name its record: slugs and numbers, and its last step."""
    steps = [re.sub(r"\.\w{2,5}$", "", step) for step in path_of(link).split("//")[-1].split("/")[1:] if step]
    parts = [*steps, *parameters_of(link).values()]
    words = {part.lower() for part in parts if _NAMING.search(part) or (part in steps[-1:] and "?" not in link)}
    words |= {number.lstrip("0") for part in parts for number in re.findall(r"\d{3,}", part)}
    return {word for word in words if not _YEAR.fullmatch(word) or word in steps[-1:] or word not in steps}


def form_of(link: str) -> tuple[object, ...]:
    """What the links of one list have in common: the host, the plain words of the path, and the parameters' names."""
    host, *steps = path_of(link).split("//")[-1].rstrip("/").split("/")
    fixed = [step if step.isalpha() else "" for step in steps[:-1]]
    last = re.sub(r"[^.]+", lambda part: "0" if part[0].isdecimal() else "a", steps[-1]) if steps else ""
    return host, *fixed, last, frozenset(parameters_of(link))


def without_places(link: str) -> str:
    """A link without the steps of its path that may be a page's number, as in /page/2/lamp or /p2/lamp."""
    head, slash, last = path_of(link).rstrip("/").rpartition("/")
    head = re.sub(r"/(?:page[-_/]?|p)?[1-9]\d?\d?(?=/|$)", "", head)
    return head + slash + last + link[len(path_of(link)) :]


def is_renumbered(old: str, new: str) -> bool:
    """Whether two links differ only in a number that names their record, as those of two issues of a report do."""
    shares_number = any(word.isdecimal() for word in naming_words(old) & naming_words(new))
    steps = zip(path_of(old).split("/")[:-1], path_of(new).split("/")[:-1], strict=False)
    has_token = any(one != other and not one.isdecimal() for one, other in steps)
    return not shares_number and not has_token and re.sub(r"\d+", "0", old) == re.sub(r"\d+", "0", new)


class LinkMoves:
    """Tells a link that has another form from one that leads to something else."""

    def __init__(self, pairs: Iterable[tuple[Record, Record]], compared: int) -> None:
        """`pairs` has the old and new version of each record that differs, out of `compared`."""
        moved = Counter(
            name
            for old, new in pairs
            for name in new
            if _are_links(old.get(name), new[name]) and old[name] != new[name]
        )
        self._moved_everywhere = {
            name for name, count in moved.items() if count >= FEWEST_MOVED and 2 * count > compared
        }

    def is_reformed(self, name: str, old: Any, new: Any, is_expected: bool) -> bool:
        """Whether a field's links only have another form, as `is_expected` if the markup or the key has changed."""
        if not _are_links(old, new):
            return False
        was, now = next(links_in(old)), next(links_in(new))
        if is_expected or name in self._moved_everywhere:
            return is_image(now) or not is_renumbered(was, now) or without_places(was) == without_places(now)
        if not isinstance(old, str) or not isinstance(new, str):
            return False
        keeps_name = bool(naming_words(was) & naming_words(now))
        return keeps_name and (form_of(was) != form_of(now) or without_places(was) == without_places(now))


def _are_links(*values: Any) -> bool:
    members = [member for value in values for member in (value if isinstance(value, list) and value else [value])]
    return all(isinstance(member, str) and is_link(member) for member in members)
