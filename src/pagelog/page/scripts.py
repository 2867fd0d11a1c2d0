"""The data in a page's scripts: JSON, JSON-LD and JavaScript literals."""

from __future__ import annotations

import html
import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from turbohtml import Element

from pagelog.page.page import Page

ENTITY = re.compile(r"&#?\w+;")  # the semicolon is required, since `&copy=1` in a URL is not an entity
_STRICT = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_LOOKS_STRICT = re.compile(r'\{\s*+"|\[\s*+\{').match
_STRING = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`(?:\\.|[^`\\])*+`)"""
# A literal is known by the name that it is assigned to, is a property of, or is passed to.
_NAMED = re.compile(r"""(?<![\w$])([\w$]++)(?:["']\]?)?\s*+[=:(]\s*+(?:(JSON\.parse\(\s*)(?=["'])|(?=[\[{]))""")
_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,4})?"
_COMMENT = r"//[^\n]*+|/\*(?>.*?(?:\*/|\Z))"
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<skip>{_COMMENT})|(?P<string>{_STRING})|(?P<mark>[\[\]{{}}:,])
    |(?P<number>{_NUMBER})|(?P<word>![01]|[\w$]+))""",
    re.DOTALL | re.VERBOSE,
)
_WORDS = {"true": "true", "!0": "true", "false": "false", "!1": "false", "null": "null", "undefined": "null"}
_BLANK = rf"(?:\s|{_COMMENT})*+"
_DATA = re.compile(
    rf"{_BLANK}(?:[\[\]{{]|(?!`[^`]*\$\{{)(?>{_STRING}|{_NUMBER}|{'|'.join(_WORDS)}){_BLANK}[,\]}}])", re.DOTALL
).match
_CODE = re.compile(rf"{_COMMENT}|{_STRING}|\\.|[()\[\]{{}},;]", re.DOTALL)
_MALFORMED = (ValueError, ArithmeticError, RecursionError)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u\{?([0-9a-fA-F]{4})\}?|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_WRAPPING = re.compile(r"(?:\s|<!--|\)\]\}',?|/\*.*?\*/|(?://\s*)?<!\[CDATA\[)*+", re.DOTALL)


class _Literal(NamedTuple):
    value: object  # None if the text is not a literal
    end: int  # how far the text was read
    code: list[tuple[int, int]]  # the spans of members that are code, which may hold literals of their own


def json_roots(page: Page) -> list[object]:
    """The values in a page's scripts, or in the page itself if it is JSON or a script. Decimals stay exact."""
    first, scripts = page.source.lstrip()[:1], page.document.select("script")
    if (first in ("{", "[", ")") or (first != "<" and not scripts)) and (roots := values_in(page.source)):
        return roots
    return [value for script in scripts for value in values_of(script)]


def values_of(script: Element) -> list[object]:
    """The values in a script. HTML entities in JSON-LD are decoded, since sites escape its strings as HTML."""
    text = script.text
    if "ld+json" in (script.attr("type") or ""):
        text = ENTITY.sub(lambda entity: json.dumps(html.unescape(entity[0]))[1:-1], text)
    return values_in(text)


def values_in(text: str) -> list[object]:
    """A JSON text's value, or each literal of a script as `{its name: its value}`."""
    start = _past_wrapping(text, 0)
    values: list[object] = []
    while text[start : start + 1] in ("{", "["):  # several in a row are JSON Lines
        value, end, code = _literal(text, start)
        if value is None or code:
            break
        values.append(value)
        start = _past_wrapping(text, end)
    budget = 20 * len(text)  # each try costs its length, so that no script takes quadratic time
    spans = [(start, len(text))]
    while spans and budget > 0:
        start, stop = spans.pop()
        if named := _NAMED.search(text, start, stop):
            value, end, code = (_parsed_string if named[2] else _literal)(text, named.end())
            if value:
                values.append({named[1]: value})
            budget -= end - named.end()
            spans += [(named.end(), stop)] if value is None else [(end, stop), *reversed(code)]
    return values


def _past_wrapping(text: str, at: int) -> int:
    return wrapping.end() if (wrapping := _WRAPPING.match(text, at)) else at


def _literal(text: str, start: int) -> _Literal:
    """The object or array at `start`. Members that are code, such as functions, are null."""
    with suppress(*_MALFORMED):
        if _LOOKS_STRICT(text, start):
            return _Literal(*_STRICT.raw_decode(text, start), [])
    translated, end, code = _as_json(text, start)
    try:
        return _Literal(_STRICT.decode(translated), end, code)
    except _MALFORMED:
        return _Literal(None, end, [])


def _as_json(text: str, at: int) -> tuple[str, int, list[tuple[int, int]]]:
    """A JavaScript literal translated to JSON: names quoted, strings requoted, trailing commas dropped."""
    parts: list[str] = []
    code: list[tuple[int, int]] = []
    opened: list[str] = []
    while True:
        wants_value = opened and (parts[-1] == ":" or (opened[-1] == "[" and parts[-1] in ("[", ",")))
        if wants_value and not _DATA(text, at):
            code.append((at, at := _end_of_code(text, at)))
            parts.append("null")
        if not (token := _TOKEN.match(text, at)):
            break
        at, kind = token.end(), token.lastgroup or ""
        word = token[kind]
        if word == ":" and parts and not parts[-1].startswith('"'):
            parts[-1] = json.dumps(parts[-1])
        elif word in ("[", "{"):
            opened.append(word)
        elif word in ("]", "}"):
            opened.pop()
            if parts[-1] == ",":
                parts.pop()
        if kind != "skip":
            parts.append(_json_token(kind, word))
        if not opened:
            break
    return " ".join(parts), at, code


def _json_token(kind: str, word: str) -> str:
    if kind == "string":
        return json.dumps(_unescape(word[1:-1]))
    return str(Decimal(word)) if kind == "number" else _WORDS.get(word, word)


def _end_of_code(text: str, at: int) -> int:
    """Where an expression ends: at the first comma or closing bracket of its own depth."""
    depth = 0
    for token in _CODE.finditer(text, at):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth < 0 or (not depth and token[0] in (",", ";")):
            return token.start()
    return len(text)


def _parsed_string(text: str, start: int) -> _Literal:
    token = _TOKEN.match(text, start)
    if not token or not token["string"]:
        return _Literal(None, start, [])
    inner = _unescape(token["string"][1:-1]).lstrip()
    return _Literal(_literal(inner, 0).value if inner[:1] in ("{", "[") else None, token.end(), [])


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1] or m[2], 16)) if m[3] is None else _ESCAPED.get(m[3], m[3]), text)
