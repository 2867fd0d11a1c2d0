"""Search over a person's stored records."""

from pagelog.service.search.query import Results, SearchHit, search

__all__ = ["Results", "SearchHit", "search"]
