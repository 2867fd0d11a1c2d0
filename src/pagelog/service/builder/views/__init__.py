"""The builder's routes."""
