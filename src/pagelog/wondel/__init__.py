"""WONDEL: ontologies of leaves and nodes, their XPointers, and the DTDs of their output."""
