"""The servers that `.ci/servers` starts, and a fresh database on them for each test."""

import os
import sqlite3
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

DATABASES = ("sqlite", "postgresql", "mariadb")


def server_url(name):
    """The URL of "postgresql", "mariadb" or "redis". Without one the test is skipped, but in CI it fails."""
    variable = f"PAGELOG_TEST_{name.upper()}_URL"
    if not os.environ.get(variable):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f'no {name} server: {variable} is not set; run eval "$(.ci/servers)"')
    return os.environ[variable]


@contextmanager
def fresh_database(name, folder):
    """The URL of an empty database, which is dropped afterwards. SQLite's is a file in the folder."""
    database = f"test_{uuid.uuid4().hex}"
    if name == "sqlite":
        yield f"sqlite:///{folder / database}.db"
        return
    server = server_url(name)
    query(server, f"CREATE DATABASE {database}")
    try:
        yield urlsplit(server)._replace(path=database).geturl()
    finally:
        query(server, f"DROP DATABASE {database}{' WITH (FORCE)' if name == 'postgresql' else ''}")


def connect(url):
    """The driver's own connection. It commits each statement, and takes names in double quotes."""
    parts = urlsplit(url)
    if parts.scheme == "sqlite":
        return sqlite3.connect(parts.path[1:], isolation_level=None)
    if parts.scheme == "postgresql":
        import psycopg

        return psycopg.connect(url, autocommit=True)
    import pymysql

    return pymysql.connect(
        host=parts.hostname,
        port=parts.port,
        user=parts.username,
        password=parts.password,
        database=parts.path[1:],
        sql_mode="ANSI_QUOTES,STRICT_ALL_TABLES",
        autocommit=True,
    )


def query(url, statement):
    with closing(connect(url)) as connection:
        cursor = connection.cursor()
        cursor.execute(statement)
        return list(cursor.fetchall()) if cursor.description else []
