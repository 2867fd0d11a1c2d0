"""Stored records as tables, charts, histories, exports and search results."""
