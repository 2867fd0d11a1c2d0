"""A PDF's title and paragraphs, read within limits on its pages, its decompressed size and the time."""

from __future__ import annotations

import io
import logging
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pypdf
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError

from pagelog.errors import PageError

MAX_PAGES = 500
MAX_STREAM = 4 * 2**20  # decompressed. pypdf parses a stream whole, so this also bounds the wait for the deadline.
MAX_CONTENT = 32 * 2**20  # of all pages, decompressed
MAX_SECONDS = 20
_FULL_LINE = 0.7  # of the usual width. A shorter line ends its paragraph.
_STREAM_LIMITS = ("zlib", "lzw", "run_length", "brotli", "ascii85", "array_based_stream")
_ENDS_SENTENCE = re.compile(r"[.:;!?。！？][\"'”’)]?$").search
_PAGE_NUMBER = r"[\W_]*(?:[^\W\d]+\.? )?{number}(?: ?(?:/|[^\W\d]+) ?{count})?[\W_]*"

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it warns of each flaw that it works around


@dataclass(frozen=True, slots=True)
class Pdf:
    title: str
    paragraphs: tuple[str, ...]


class _Refusal(BaseException):
    """Why a PDF is not read. It is no Exception, since pypdf swallows those while it reads a page's embedded forms."""


def read_pdf(data: bytes, name: str) -> Pdf:
    """Read a PDF, or raise a PageError that calls it by `name`."""
    limits: dict[str, Any] = {f"{kind}_maximum_output_length": MAX_STREAM for kind in _STREAM_LIMITS}
    try:
        with pypdf.apply_configuration(**limits):
            return _read(data)
    except _Refusal as refusal:
        reason = str(refusal)
    except (FileNotDecryptedError, DependencyError):
        reason = "is encrypted, so its text cannot be read"
    except LimitReachedError:
        reason = f"has a part that is too large. The limit is {MAX_STREAM >> 20} MiB, decompressed"
    except Exception:  # noqa: BLE001  # a damaged file makes pypdf raise errors of any kind
        reason = "is damaged or cut short"
    raise PageError(f"{name} is a PDF that {reason}.")


def _read(data: bytes) -> Pdf:
    deadline = time.monotonic() + MAX_SECONDS

    def check_time(*_: object) -> None:
        if time.monotonic() > deadline:
            raise _Refusal(f"takes longer to read than the limit of {MAX_SECONDS} seconds")

    reader = pypdf.PdfReader(io.BytesIO(data))
    if len(reader.pages) > MAX_PAGES:
        raise _Refusal(f"has {len(reader.pages):,} pages. The limit is {MAX_PAGES}")
    _check_size(reader)
    texts = [page.extract_text(visitor_operand_before=check_time) for page in reader.pages]
    paragraphs = tuple(_paragraphs(list(_body_lines([_lines(text) for text in texts]))))
    if not paragraphs:
        raise _Refusal("has no text. It may be scanned, and Pagelog does not read images")
    title = _lines(str(reader.metadata.title or "")) if reader.metadata else []
    return Pdf(" ".join(title) or paragraphs[0], paragraphs)


def _check_size(reader: pypdf.PdfReader) -> None:
    size = 0
    for page in reader.pages:
        content = page.get_contents()
        size += 0 if content is None else len(content.get_data())
        if size > MAX_CONTENT:
            raise _Refusal(f"is larger than the limit of {MAX_CONTENT >> 20} MiB, decompressed")


def _lines(text: str) -> list[str]:
    text = text.encode(errors="replace").decode().replace("\0", "")  # a font may map a glyph to anything
    return [line for line in (" ".join(line.split()) for line in text.splitlines()) if line]


def _body_lines(pages: list[list[str]]) -> Iterator[str]:
    """The lines without page numbers, and with a running header or footer just once: they move as the text flows."""
    numbered = [
        {at for at in (0, len(lines) - 1) if lines and _is_page_number(lines[at], number, len(pages))}
        for number, lines in enumerate(pages, 1)
    ]
    if len(pages) > 1 and all(numbered[1:]):
        pages = [
            [line for at, line in enumerate(lines) if at not in own] for lines, own in zip(pages, numbered, strict=True)
        ]
    edges = Counter(line for lines in pages for line in dict.fromkeys(lines[:1] + lines[-1:]))
    running = [line for line, count in edges.items() if count == len(pages) > 1]
    yield from (line for line in running if line == pages[0][0])
    for lines in pages:
        yield from (line for at, line in enumerate(lines) if line not in running or 0 < at < len(lines) - 1)
    yield from (line for line in running if line != pages[0][0])


def _is_page_number(line: str, number: int, count: int) -> bool:
    return bool(re.fullmatch(_PAGE_NUMBER.format(number=number, count=count), line))


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """Join the lines that were only wrapped. A PDF does not mark its paragraphs."""
    widths = sorted(map(len, lines))
    full = _FULL_LINE * widths[len(widths) * 9 // 10] if lines else 0
    parts: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        parts.append(line)
        if not following or len(line) < full or (_ENDS_SENTENCE(line) and not following[0].islower()):
            yield " ".join(parts)
            parts = []
