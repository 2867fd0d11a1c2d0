"""The public functions `pagelog.frame` and `pagelog.watch_frame`."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pagelog.crawling import crawl
from pagelog.crawling.arguments import PageArgument, WrapperArgument, as_wrapper
from pagelog.errors import UsageError, described
from pagelog.export.frames import Library, frame_of


def frame(
    wrapper: WrapperArgument,
    source: PageArgument | Iterable[PageArgument] = (),
    *,
    library: Library = "polars",
    raw: bool = False,
    **options: Any,
) -> Any:
    """A crawl's records as a typed frame. The other keywords are those of `crawl`."""
    compiled = as_wrapper(wrapper)
    return frame_of(crawl(compiled, source, raw=raw, **options), compiled.schema, library, raw)


def watch_frame(name: str, *, history: bool = False, gone: bool = False, library: Library = "polars") -> Any:
    """A watch's listed records as a typed frame, or its `gone` ones, or with `history` every version."""
    if not isinstance(name, str):
        raise UsageError(f"A watch is given by its name, not by {described(name)}.")
    if history and gone:
        raise UsageError("Give history or gone, not both. The history has the gone records too.")
    with ThreadPoolExecutor(1) as thread:  # Django refuses to query where an event loop runs, as in a notebook
        return thread.submit(_stored_frame, name, history, gone, library).result()


def _stored_frame(name: str, history: bool, gone: bool, library: Library) -> Any:
    from django.db import connection

    from pagelog.cli.service import find_watch
    from pagelog.cli.watch.version_records import version_record, version_schema

    watch = find_watch(name)
    from pagelog.service.watches.history import records, typed, versions

    try:
        schema = watch.source.schema
        if history:
            rows = versions(watch).reverse().iterator()
            return frame_of((version_record(row, schema) for row in rows), version_schema(schema), library)
        return frame_of((typed(row, schema) for row in records(watch, gone=gone).iterator()), schema, library)
    finally:
        connection.close()
