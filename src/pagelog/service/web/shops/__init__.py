"""Shops, and the searches that people save on them."""
