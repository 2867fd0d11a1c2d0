"""Reads an ontology's files from its folder. Nothing outside that folder is read."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pagelog.errors import PageError, WrapperError
from pagelog.page import Page
from pagelog.page.urls import resolve, without_fragment
from pagelog.wondel.bundle import Bundle, unpack
from pagelog.wondel.parser import local_name, parse_document
from pagelog.wondel.syntax import Document, Pages, Reference, calls_in, mentions
from pagelog.wondel.xmlfiles import MAX_FILE, decode, read_file
from pagelog.wondel.xpointer.syntax import ELEMENT, Pointer
from pagelog.wondel.xpointer.tree import tree_of

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")


def read_folder(path: Path) -> Bundle:
    """The root, the documents that it calls and the local pages that they reach. What is missing is left out."""
    text = decode(read_file(path, path.name), path.name)
    bundle = unpack(text)
    if bundle.documents[bundle.root] != text:
        return bundle
    folder = _Folder(path.parent.resolve())
    texts = {path.name: text}
    folder.add_pages(folder.read_called(texts))
    return Bundle(path.name, texts, folder.pages)


def page_name(location: str) -> str:
    """The file that a link between local pages names."""
    return local_name(unquote(without_fragment(location)))


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.pages: dict[str, bytes] = {}
        self.size = 0

    def read_called(self, texts: dict[str, str]) -> list[Document]:
        """Add to `texts` every document that is called from them."""
        names, documents = list(texts), []
        for name in names:
            documents.append(document := parse_document(texts[name], name))
            for call in calls_in(document):
                if call.model not in texts and (data := self._read(call.model)) is not None:
                    texts[call.model] = decode(data, call.model)
                    names.append(call.model)
        return documents

    def add_pages(self, documents: list[Document]) -> None:
        calls = [call for document in documents for call in calls_in(document)]
        generated = {call.generated for call in calls} | {getattr(call, "previous", None) for call in calls}
        link_attributes: set[str] = set()
        for mention in (one for document in documents for one in mentions(document)):
            match mention:
                case Pages(where=str(name), is_local=True):
                    self._add(name)
                case Pages(where=Reference(), is_local=True):  # it may name any page
                    self._add(*self._html_files())
                case Pages(where=Reference()):
                    link_attributes.add("href")
                case Reference(file=name) if name not in generated:
                    self._add(name, f"{name}.xml")
                case Pointer(links=links):
                    self._add(*(page_name(link.target) for link in links if not link.is_attribute))
                    link_attributes |= {link.target for link in links if link.is_attribute}
        self._add_linked(link_attributes)

    def _html_files(self) -> list[str]:
        files = (file for file in sorted(self.path.rglob("*")) if file.suffix.lower() in _HTML_SUFFIXES)
        return [file.relative_to(self.path).as_posix() for file in files]

    def _add_linked(self, attributes: set[str]) -> None:
        names = list(self.pages) if attributes else []
        for name in names:
            for link in self._links(name, attributes):
                if link not in self.pages and link.lower().endswith((*_HTML_SUFFIXES, ".xml")):
                    self._add(link)
                    names += [link] if link in self.pages else []

    def _links(self, name: str, attributes: set[str]) -> list[str]:
        with suppress(PageError):  # the run reports a page that cannot be read
            tree = tree_of(Page(self.pages[name], name))
            links = (node.attribute(one) for node in tree.listed(ELEMENT, "opens") for one in sorted(attributes))
            return [page_name(resolve(tree.base, link)) for link in links if link]
        return []

    def _add(self, *names: str) -> None:
        for name in names:
            if name not in self.pages and (data := self._read(name)) is not None:
                self.pages[name] = data

    def _read(self, name: str) -> bytes | None:
        try:
            path = (self.path / name).resolve()
            if not path.is_relative_to(self.path) or not path.is_file():
                return None
        except (OSError, ValueError, RuntimeError):  # no file can have this name, or links form a loop
            return None
        data = read_file(path, name)
        self.size += len(data)
        if self.size > MAX_FILE:
            raise WrapperError(f"the ontology's files are larger than the limit of {MAX_FILE >> 20} MiB in all")
        return data
