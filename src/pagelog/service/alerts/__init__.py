"""Alerts' targets, their formatting, and their delivery by each channel."""
