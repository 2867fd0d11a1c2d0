"""Reads a data answer, in JSON or HTML, as a batch of rows with what it says about the rest of its list."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

from pagelog.errors import PageError
from pagelog.fetch.browser.exchanges import MAX_DEPTH, Path, leaves, parse_json
from pagelog.fetch.http import Response
from pagelog.page import Element, Page, Text
from pagelog.page.paging import Paging, header_links, read_paging

Row = tuple[str, ...]  # its texts and addresses

MAX_ROW_VALUES = 40  # enough to recognise a row by
MAX_WORDS = 8  # of a value, since pages cut long texts
NEAR_BEST_SHARE = 0.7  # of the best group's score, which the rows reach although a part of them may score higher
HTML = "<html>"  # in a path: the rest of it names elements

_NO_CONTENT = frozenset({"head", "script", "style", "noscript", "svg", "select", "nav"})
_AROUND_CONTENT = frozenset({"header", "footer", "aside"})
_WORD = re.compile(r"[^\W_]+")
_LETTER = re.compile(r"[^\W\d_]")


class Phrases:
    """The words of a text and their pairs, to look up many values in it quickly."""

    def __init__(self, texts: Iterable[str]) -> None:
        words = _WORD.findall(" ".join(texts).casefold())
        self._known = {*words, *pairwise(words)}

    def holds(self, value: str) -> bool:
        words = _WORD.findall(value[:200].casefold())[:MAX_WORDS]
        return bool(words) and words[0] in self._known and all(pair in self._known for pair in pairwise(words))


@dataclass
class Answer:
    """The groups of rows in an answer, and its other fields, each by its path."""

    groups: dict[Path, list[Row]] = field(default_factory=dict)
    shapes: dict[Path, object] = field(default_factory=dict)  # of the groups that may be its list: their rows' form
    fields: dict[Path, Any] = field(default_factory=dict)

    def rows(self, path: Path) -> list[Row] | None:
        """The rows at a path. None if the answer has another shape."""
        if path in self.groups:
            return self.groups[path]
        holder = path[: path.index(HTML)] if HTML in path else path
        return [] if self.fields.get(holder, True) in ("", None) else None

    def paging(self, path: Path) -> Paging:
        return read_paging(self.fields, path, len(self.groups.get(path, ())))


def read_answer(response: Response) -> Answer:
    answer, text = Answer(), response.body.decode(errors="replace").lstrip("\ufeff \t\r\n")
    data = parse_json(text)
    _read(text if data is None else data, (), answer)
    answer.fields |= {(name,): value for name, value in response.headers.items() if name.startswith("x-wp-total")}
    if total := response.headers.get("x-total-count"):
        answer.fields[("x-total-count",)] = total
    if header_links(response.headers.get("link", ""), "next"):
        answer.fields[("links", "next")] = True
    return answer


def count_shown(rows: list[Row], phrases: Phrases) -> int:
    """Count the rows that a text shows. A value that many rows share, such as "In stock", shows none of them."""
    owners: defaultdict[str, set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for value in row:
            owners[value].add(number)
    return sum(
        any(len(owners[value]) <= max(1, len(rows) // 3) and phrases.holds(value) for value in row) for row in rows
    )


def main_rows(page: Page) -> list[Row]:
    """The members of the page's largest group of like elements, which is taken for its list."""
    groups = _html_groups(page)
    return groups[_largest(groups)] if groups else []


def _read(data: Any, path: Path, answer: Answer) -> None:
    if len(path) > MAX_DEPTH:
        return
    if isinstance(data, dict) and data and all(key.isdigit() for key in data):
        data = list(data.values())  # rows by their ids
    if isinstance(data, dict):
        for key, value in data.items():
            _read(value, (*path, key), answer)
    elif isinstance(data, list):
        answer.groups[path] = [_json_row(item) for item in data]
        answer.shapes[path] = frozenset(data[0]) if data and isinstance(data[0], dict) else None
        if data and isinstance(data[0], dict):  # one request may carry several queries
            _read(data[0], (*path, "0"), answer)
    elif isinstance(data, str) and data.lstrip().startswith("<") and "0" not in path:
        _read_html(data, (*path, HTML), answer)
    else:
        answer.fields[path] = data.strip() if isinstance(data, str) else data


def _json_row(item: Any) -> Row:
    texts = (value for _, value in leaves(item) if isinstance(value, str) and _LETTER.search(value))
    return tuple(islice(texts, MAX_ROW_VALUES))


def _read_html(markup: str, path: Path, answer: Answer) -> None:
    if markup.lstrip().startswith("<tr"):  # outside a table the parser drops the tags of rows
        markup = f"<table>{markup}"
    try:
        groups = _html_groups(Page(markup.encode(errors="replace"), "", "utf-8"))
    except PageError:
        return
    answer.groups |= {(*path, *at): rows for at, rows in groups.items()}
    if groups:
        largest = _largest(groups)
        answer.shapes[(*path, *largest)] = largest[-1]


def _html_groups(page: Page) -> dict[Path, list[Row]]:
    """Group elements by the tags above them and by their own tag and first class."""
    groups: defaultdict[Path, list[list[str]]] = defaultdict(list)
    stack: list[tuple[Any, Path, tuple[list[str], ...]]] = [(each, (), ()) for each in page.document.select("body")]
    while stack:
        node, above, owners = stack.pop()
        value = node.text if isinstance(node, Text) else ""
        if isinstance(node, Element) and not _is_beside_content(node, above):
            first_class = next((name for name in (node.attr("class") or "").split() if not re.search(r"\d", name)), "")
            row: list[str] = []
            groups[(*above, f"{node.tag}.{first_class}")].append(row)
            value, owners = node.attr("href") or "", (*owners, row)
            stack += [(child, (*above, node.tag), owners) for child in reversed(list(node.children))]
        if value := value.strip():
            for owner in owners:
                owner.append(value)
    filled = {path: [tuple(row) for row in rows if row] for path, rows in groups.items()}
    return {path: rows for path, rows in filled.items() if rows}


def _is_beside_content(element: Element, above: Path) -> bool:
    is_in_row = "li" in above or "article" in above
    return element.tag in _NO_CONTENT or (element.tag in _AROUND_CONTENT and not is_in_row)


def _largest(groups: dict[Path, list[Row]]) -> Path:
    """The outermost group with about the most text. Its largest member is left out, so a mere wrapper scores little."""
    sizes = {path: [sum(map(len, row)) for row in rows] for path, rows in groups.items()}
    scores = {path: sum(each) - max(each) for path, each in sizes.items()}
    enough = NEAR_BEST_SHARE * max(scores.values())
    near_best = (path for path, score in scores.items() if score >= enough)
    return min(near_best, key=lambda path: (len(path) == 1, len(path), -scores[path]))
