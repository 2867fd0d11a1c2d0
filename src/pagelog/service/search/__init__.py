"""Search over a person's stored records."""

from pagelog.service.search.query import Hit, Results, search

__all__ = ["Hit", "Results", "search"]
