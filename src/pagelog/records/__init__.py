"""Schemas, typed values, keys, and what every wrapper offers."""
