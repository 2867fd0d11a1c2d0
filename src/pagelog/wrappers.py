"""A wrapper from its text or its file, in either language."""

import os
from pathlib import Path

from pagelog.elog.parser import MAX_LENGTH
from pagelog.elog.wrapper import bundled, compile_elog
from pagelog.errors import WrapperError
from pagelog.records.wrapper import Wrapper


def compile(text: str) -> Wrapper:
    """Elog text, or the `source` of any wrapper. It never reads a file."""
    if text.lstrip("\ufeff \t\r\n").startswith("<"):
        from pagelog.wondel import compile_ontology

        return compile_ontology(text)
    return compile_elog(text)


def load(path: str | os.PathLike[str]) -> Wrapper:
    """An Elog file, or a WONDEL ontology if its name ends in `.xml`."""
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
