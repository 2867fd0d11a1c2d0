"""Loads records into SQL tables and keeps them current, on SQLite, PostgreSQL and MariaDB or MySQL."""

from pagelog.export.tables.database_url import check_url, without_password
from pagelog.export.tables.load import Load, has_rows
from pagelog.export.tables.report import Counts, DatabaseError, Report

__all__ = ["Counts", "DatabaseError", "Load", "Report", "check_url", "has_rows", "without_password"]
