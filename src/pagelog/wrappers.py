"""A wrapper from its text or its file, in either language."""

import os
import re
from pathlib import Path

from pagelog.elog.parser import MAX_LENGTH
from pagelog.elog.wrapper import bundled, compile_elog
from pagelog.errors import UsageError, WrapperError, described
from pagelog.records.wrapper import Wrapper

_PAGE_START = re.compile(r"\s*(\w+://|<!doctype html|<(html|head|body|div|p|ul|li|h1|table)\b)", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^\n(%]+\.(elog|xml|html?)")


def compile(text: str) -> Wrapper:
    """Elog text, or the `source` of any wrapper. It never reads a file."""
    if not isinstance(text, str) or _FILE_NAME.fullmatch(text):
        what = "a file's name" if isinstance(text, str) else described(text)
        raise UsageError(f"`compile` takes a wrapper's text, not {what}. For a file, use `load`.")
    if _PAGE_START.match(text):
        raise WrapperError("this is a page, and not a wrapper. `discover` finds a page's wrapper.")
    if text.lstrip("\ufeff \t\r\n").startswith("<"):
        from pagelog.wondel import compile_ontology

        return compile_ontology(text)
    return compile_elog(text)


def load(path: str | os.PathLike[str]) -> Wrapper:
    """An Elog file, or a WONDEL ontology if its name ends in `.xml`."""
    if not isinstance(path, str | os.PathLike) or re.search(r"<-|^\s*<|\n", str(path)):
        raise UsageError(f"`load` takes a wrapper's file, not {described(path)}. For a wrapper's text, use `compile`.")
    file = Path(path)
    if file.suffix.lower() == ".xml":
        from pagelog.wondel import load_ontology

        return load_ontology(file)
    if "://" in str(path) or file.suffix.lower() in (".html", ".htm"):
        raise WrapperError("this is a page. The wrapper comes first, and then the source.", name=str(path))
    return compile_elog(bundled(_text_of(file), file, _text_of), str(file))


def _text_of(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            return stream.read(MAX_LENGTH + 1)
    except OSError as error:
        raise WrapperError(f"cannot read it: {error.strerror}.", name=str(file)) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WrapperError(f"line {line} is not UTF-8 text. Save the file as UTF-8.", name=str(file)) from None
