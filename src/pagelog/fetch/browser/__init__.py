"""Rendering in Chromium. The browser has no network access: the fetcher makes each of its requests."""
