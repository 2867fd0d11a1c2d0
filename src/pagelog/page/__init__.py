"""Bytes to a browser-equal tree. Only this folder imports the parser; it hands out the parser's own nodes."""

from turbohtml import Comment, Document, Element, Node, Text

from pagelog.page.page import Page
from pagelog.page.text import lines_of, text_of

__all__ = ["Comment", "Document", "Element", "Node", "Page", "Text", "lines_of", "text_of"]
