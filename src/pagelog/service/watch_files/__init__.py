"""Watches as a file: export, apply, and import from other tools."""
