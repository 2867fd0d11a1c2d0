"""The backup's format: gzipped JSON Lines. A header, then each table's heading and its rows, and then an end mark."""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db import models
from django.db.migrations.loader import MigrationLoader

from pagelog.errors import PagelogError, UsageError
from pagelog.service.migrator import Migration

FORMAT, VERSION = "pagelog-backup", 1
END = {"end": True}
# Running processes, host locks and sessions, which a restore must not bring back.
TRANSIENT_TABLES = ("pagelog.Worker", "pagelog.Host", "sessions.Session")

Table = type[models.Model]


def tables_at(loader: MigrationLoader, migrations: list[Migration]) -> dict[str, Table]:
    """The models as those migrations left them, which may not be as this release has them."""
    found = loader.project_state(migrations).apps.get_models(include_auto_created=True) if migrations else []
    return {model._meta.label: model for model in found}


def dump_value(field: Any, value: Any) -> Any:
    if value is None or isinstance(field, models.JSONField):  # as text, so that decimals stay exact
        return value if value is None else json.dumps(value, cls=field.encoder)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value if isinstance(value, str | int | float) else str(value)


def load_value(field: Any, value: Any) -> Any:
    if isinstance(field, models.JSONField) and value is not None:
        return json.loads(value, cls=field.decoder)
    return field.to_python(value)


def read_header(path: Path) -> dict[str, Any]:
    """Check a backup and return its header. The whole file is read, to find damage before anything is changed."""
    entries = read(path)
    header = last = next(entries, None)
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise UsageError(f"{path} is not a backup of Pagelog's.")
    if header["version"] > VERSION:
        raise newer_release_error(path)
    for last in entries:  # noqa: B007
        pass
    if last != END:
        raise _damaged(path)
    return header


def read(path: Path) -> Iterator[Any]:
    """The backup's entries. It may have been decompressed, as a browser may do on download."""
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        try:
            for line in gzip.open(file) if packed else file:  # noqa: SIM115 (the file itself is closed)
                yield json.loads(line)
        except (EOFError, ValueError, gzip.BadGzipFile, zlib.error):
            if packed:
                raise _damaged(path) from None


def newer_release_error(path: Path) -> PagelogError:
    return PagelogError(f"{path} was made by a later release of Pagelog. Upgrade this one.")


def _damaged(path: Path) -> PagelogError:
    return PagelogError(f"{path} is damaged or cut short. Nothing was changed.")
