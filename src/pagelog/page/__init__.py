"""Parses a page into the tree that a browser would build. Only this folder imports the parser, whose nodes it uses."""

from turbohtml import Comment, Document, Element, Node, Text

from pagelog.page.page import Page
from pagelog.page.text import lines_of, text_of

__all__ = ["Comment", "Document", "Element", "Node", "Page", "Text", "lines_of", "text_of"]
