"""WONDEL: ontologies of leaves and nodes, their XPointers, and the DTDs of their output."""

from pagelog.wondel.ontology import Ontology, compile_ontology, load_ontology

__all__ = ["Ontology", "compile_ontology", "load_ontology"]
