"""Logging in to a site for a wrapper with `@login`, and staying logged in."""
