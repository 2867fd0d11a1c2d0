"""Wrappers that nobody had to write: discovered, learned from examples, checked and repaired."""
