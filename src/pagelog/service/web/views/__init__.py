"""The views that serve HTML pages, and the two for monitoring."""
