"""The XPointer language of 1998, with WONDEL's extensions."""
