"""Parses database URLs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import parse_qsl, unquote

from pagelog.errors import Hint, UsageError

_SYSTEMS = {
    "sqlite": "sqlite",
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
}
_DRIVERS = {"sqlite": "sqlite3", "postgresql": "psycopg", "mysql": "pymysql"}
_FORMS = "sqlite:///FILE, postgresql://USER:PASSWORD@HOST/DATABASE or mysql://USER:PASSWORD@HOST/DATABASE"
_SCHEME = re.compile(r"(\w+)(?:\+\w+)?://(.*)", re.DOTALL)
# Not urlsplit: people paste passwords with @, / or # in them, and it would take part of one for the host.
_SERVER = re.compile(
    r"(?:(?P<user>[^:/?]*)(?::(?P<password>(?:(?!\?\w+=).)*))?@)?"
    r"(?P<host>\[[^]]*]|[^:/?@]*)(?::(?P<port>\d{1,5}))?(?:/(?P<database>[^?@]*))?(?:\?(?P<options>.*))?"
)
_PASSWORD_OPTION = re.compile(r"([?&]\w*pass\w*=)[^&]*", re.IGNORECASE)
_PASSWORD = re.compile(r"(://[^:/?]*:).*@", re.DOTALL)


@dataclass(frozen=True, slots=True)
class DatabaseUrl:
    """A parsed database URL. For SQLite, `database` is the file."""

    system: str
    shown: str
    database: str
    host: str | None = None
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)


def without_password(url: str) -> str:
    return _PASSWORD.sub(r"\1***@", _PASSWORD_OPTION.sub(r"\1***", url))


def check_url(url: str) -> DatabaseUrl:
    """Read a database URL and check that its driver is installed, without connecting."""
    parts = _SCHEME.fullmatch(url.strip())
    system = _SYSTEMS.get(parts[1].lower()) if parts else None
    if parts is None or system is None:
        # The message leaves out the URL, which may hold a password anywhere.
        raise UsageError(f"the database URL must look like {_FORMS}")
    if find_spec(_DRIVERS[system]) is None:
        hint = Hint(f'driver: pip install "pagelog[{system}]"', replaces="driver.")
        raise UsageError(f"{parts[1]}:// needs a driver.", hint=hint)
    return _file(parts[2]) if system == "sqlite" else _server(system, parts[2], without_password(parts[0]))


def _file(rest: str) -> DatabaseUrl:
    if not rest.startswith("/") or rest in ("/", "/:memory:"):
        raise UsageError("name SQLite's file after three slashes: sqlite:///shop.db, or sqlite:////srv/shop.db")
    return DatabaseUrl("sqlite", rest[1:], rest[1:])


def _server(system: str, rest: str, shown: str) -> DatabaseUrl:
    match = _SERVER.fullmatch(rest)
    if match is None or int(match["port"] or 0) > 65535:
        raise UsageError(f"the database URL must look like {system}://USER:PASSWORD@HOST:PORT/DATABASE")
    parts = {name: unquote(text) for name, text in match.groupdict().items() if text}
    options = dict(parse_qsl((match["options"] or "").replace("+", "%2B")))
    if system == "mysql" and "database" not in parts:
        raise UsageError(f"{shown} names no database: add /DATABASE to it")
    return DatabaseUrl(
        system,
        shown,
        parts.get("database", ""),
        host=parts.get("host", "").strip("[]") or None,
        port=int(parts.get("port", 0)) or None,
        user=options.pop("user", parts.get("user")),
        password=options.pop("password", parts.get("password")),
        options=options,
    )
