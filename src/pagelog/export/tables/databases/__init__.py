"""One module for each SQL dialect. A database's driver is imported only when it is needed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from pagelog.export.tables.database_url import DatabaseUrl
from pagelog.export.tables.databases.base import Database
from pagelog.export.tables.report import DatabaseError


@contextmanager
def connected(address: DatabaseUrl) -> Iterator[Database]:
    """Open a database for a `with` block, turning the driver's errors into DatabaseError."""
    system: type[Database] = import_module(f"{__name__}.{address.system}").SYSTEM
    try:
        with closing(system(address)) as database:
            yield database
    except system.ERRORS as error:
        reason = " ".join(str(error.args[-1] if error.args else error).split())
        raise DatabaseError(f"{address.shown}: {reason}") from None


def check_reachable(address: DatabaseUrl) -> None:
    """Fail now, not after a long crawl, if the database cannot be reached. It creates no SQLite file."""
    file = Path(address.database).expanduser()
    if address.system == "sqlite" and not file.exists():
        if not file.parent.is_dir():
            raise DatabaseError(f"{address.shown}: there is no folder {file.parent}")
        return
    with connected(address):
        pass
