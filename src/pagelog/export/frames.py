"""Records as a Polars or pandas frame, with the columns and types of their Parquet file."""

import io
from collections.abc import Iterable
from importlib import import_module
from typing import Any, Literal

from pagelog.errors import Hint, PagelogError, UsageError
from pagelog.export.formats import write
from pagelog.records.schema import Record, Schema

Library = Literal["polars", "pandas"]

# NumPy's types would turn decimals into objects, and whole numbers with a null among them into floats.
_READ_OPTIONS: dict[str, dict[str, str]] = {"polars": {}, "pandas": {"dtype_backend": "pyarrow"}}


def frame_of(records: Iterable[Record], schema: Schema, library: Library, raw: bool = False) -> Any:
    """A missing library shows before the first record is asked for."""
    if library not in list(_READ_OPTIONS):
        raise UsageError(f'library must be "polars" or "pandas", not {library!r}.')
    try:
        import_module("pyarrow")
        module = import_module(library)
    except ModuleNotFoundError as error:
        hint = Hint(f"Run: pip install 'pagelog[{library}]'")
        raise PagelogError(f"A {library} frame needs {error.name}.", hint=hint) from None
    write(records, schema, "parquet", buffer := io.BytesIO(), raw)
    buffer.seek(0)
    return module.read_parquet(buffer, **_READ_OPTIONS[library])
