"""The data in a page's scripts: JSON, JSON-LD and JavaScript literals."""

from __future__ import annotations

import html
import json
import re
from decimal import Decimal

from turbohtml import Element

from pagelog.page.page import Page

ENTITY = re.compile(r"&#?\w+;")  # with its semicolon: `&copy=1` in a URL is none
_STRICT = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_STRING = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`(?:\\.|[^`\\])*+`)"""
# A literal is known by the name that it is assigned to, is a property of, or is passed to.
_NAMED = re.compile(r"""(?<![\w$])([\w$]++)(?:["']\]?)?\s*+[=:(]\s*+(?:(JSON\.parse\(\s*)(?=["'])|(?=[\[{]))""")
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<skip>//[^\n]*|/\*.*?\*/)|(?P<string>{_STRING})|(?P<mark>[\[\]{{}}:,])
    |(?P<number>-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|(?P<word>![01]|[\w$]+))""",
    re.DOTALL | re.VERBOSE,
)
_WORDS = {"true": "true", "!0": "true", "false": "false", "!1": "false", "null": "null", "undefined": "null"}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u\{?([0-9a-fA-F]{4})\}?|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_WRAPPING = re.compile(r"(?:\s|<!--|/\*.*?\*/|(?://\s*)?<!\[CDATA\[)*+", re.DOTALL)


def json_roots(page: Page) -> list[object]:
    """The page itself if it is JSON, else what its scripts hold. Decimals stay exact."""
    if page.source.lstrip()[:1] in ("{", "[") and (roots := values_in(page.source)):
        return roots
    return [value for script in page.document.select("script") for value in values_of(script)]


def values_of(script: Element) -> list[object]:
    """Sites escape the strings of JSON-LD as if they were HTML, and its readers undo that."""
    text = script.text
    if "ld+json" in (script.attr("type") or ""):
        text = ENTITY.sub(lambda entity: json.dumps(html.unescape(entity[0]))[1:-1], text)
    return values_in(text)


def values_in(text: str) -> list[object]:
    """A JSON text's value, or each literal of a script as `{its name: its value}`."""
    start = wrapping.end() if (wrapping := _WRAPPING.match(text)) else 0
    values: list[object] = []
    while text[start : start + 1] in ("{", "["):  # several in a row are JSON Lines
        value, end = _literal(text, start)
        if value is None:
            break
        values.append(value)
        start = blank.end() if (blank := _WRAPPING.match(text, end)) else end
    allowance = 20 * len(text)  # each failed try costs its length, so that no script takes quadratic time
    while allowance > 0 and (named := _NAMED.search(text, start)):
        value, end = _parsed_string(text, named.end()) if named[2] else _literal(text, named.end())
        if value:
            values.append({named[1]: value})
        allowance -= end - named.end()
        start = named.end() if value is None else end
    return values


def _literal(text: str, start: int) -> tuple[object, int]:
    """The object or array at `start`, or None, and how far the text was read."""
    try:
        if text[start : start + 2] in ('{"', "[{"):
            return _STRICT.raw_decode(text, start)
    except (ValueError, RecursionError):
        pass
    translated, end = _as_json(text, start)
    try:
        return _STRICT.decode(translated), end
    except (ValueError, RecursionError):
        return None, end


def _as_json(text: str, at: int) -> tuple[str, int]:
    """A JavaScript literal respelt as JSON: names quoted, strings requoted, trailing commas dropped."""
    parts: list[str] = []
    depth = 0
    while token := _TOKEN.match(text, at):
        at, kind = token.end(), token.lastgroup or ""
        word = token[kind]
        if word == ":" and parts and not parts[-1].startswith('"'):
            parts[-1] = json.dumps(parts[-1])
        elif word in ("]", "}") and parts[-1] == ",":
            parts.pop()
        if kind == "string":
            parts.append(json.dumps(_unescape(word[1:-1])))
        elif kind == "number":
            parts.append(str(Decimal(word)))
        elif kind != "skip":
            parts.append(_WORDS.get(word, word))
        depth += (word in ("[", "{")) - (word in ("]", "}"))
        if not depth:
            break
    return " ".join(parts), at


def _parsed_string(text: str, start: int) -> tuple[object, int]:
    token = _TOKEN.match(text, start)
    if not token or not token["string"]:
        return None, start
    inner = _unescape(token["string"][1:-1]).lstrip()
    return _literal(inner, 0)[0] if inner[:1] in ("{", "[") else None, token.end()


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1] or m[2], 16)) if m[3] is None else _ESCAPED.get(m[3], m[3]), text)
