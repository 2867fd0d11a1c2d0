"""Records as JSON, CSV, XML, spreadsheets, Parquet, a table on a terminal, and SQL tables."""

from pagelog.export.formats import FORMATS, MEDIA_TYPES, format_of, write
from pagelog.export.output import Output
from pagelog.export.xml import dtd_of

__all__ = ["FORMATS", "MEDIA_TYPES", "Output", "dtd_of", "format_of", "write"]
