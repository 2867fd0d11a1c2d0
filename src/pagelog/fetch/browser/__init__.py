"""Rendering in Chromium. The browser has no network: each of its requests is handed to the fetcher."""
