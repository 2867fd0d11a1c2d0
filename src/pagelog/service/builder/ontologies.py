"""The WONDEL Builder: an ontology's documents as a tree, each edited and run alone on the kept pages."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from pagelog.errors import UsageError, WrapperError
from pagelog.learning.signals.sampling import spread
from pagelog.page import Page
from pagelog.page.urls import resolve
from pagelog.records.wrapper import Problem, Request, Run
from pagelog.service.builder.bench.bench import Bench
from pagelog.service.builder.showing.screen import mistake_of
from pagelog.wondel import Ontology, compile_ontology
from pagelog.wondel.bundle import Bundle, pack, unpack
from pagelog.wondel.dtd import Dtd, read_dtd
from pagelog.wondel.ontology import OutlineNode
from pagelog.wondel.parser import parse_document
from pagelog.wondel.program import OUTPUT
from pagelog.wondel.syntax import Leaf, calls_in
from pagelog.wondel.validation import DocumentError, faults
from pagelog.wondel.xmlfiles import decode

MOST_PAGES = 200  # fetched for one run
PAGES_TRIED = 40
LINES_SHOWN = 2000
PROBLEMS_SHOWN = 10
NEW_LEAF = """<LEAF>
  <ENTITY NAME="PAGE" ISLOOP="NO" ROOT="ROOT()">
    <ATTRIBUTE NAME="TITLE" SWITCH="NO">DESCENDANT(1,H1)</ATTRIBUTE>
  </ENTITY>
</LEAF>
"""

ontology_of = lru_cache(maxsize=4)(compile_ontology)


def packed(files: Mapping[str, bytes]) -> str:
    """Uploaded files as one ontology. Its root is the document that no other calls."""
    texts = {name: decode(data, name) for name, data in files.items() if name.lower().endswith(".xml")}
    if len(texts) == 1 and (bundle := unpack(text := next(iter(texts.values())))).documents[bundle.root] != text:
        texts, root, pages, dtd = bundle.documents, bundle.root, bundle.pages, bundle.dtd
    else:
        called = {
            call.model for name in texts for call in calls_in(parse_document(texts[name], name)) if call.model != name
        }
        if len(roots := [name for name in texts if name not in called]) != 1:
            raise UsageError(f"An ontology has one root, which no other document calls. These files have {len(roots)}.")
        root, dtd = roots[0], None
        pages = {name: data for name, data in files.items() if not name.lower().endswith((".xml", ".dtd"))}
    dtd = next((read_dtd(data, name) for name, data in files.items() if name.lower().endswith(".dtd")), dtd)
    return pack(Bundle(root, texts, pages, dtd))


def _opened(bench: Bench) -> tuple[Bundle, str]:
    bundle = unpack(bench.text)
    return bundle, bench.state.opened if bench.state.opened in bundle.documents else bundle.root


def open_document(bench: Bench, name: str) -> None:
    bench.state.opened = name


def add_document(bench: Bench, name: str) -> None:
    name = name.strip().removesuffix(".xml") + ".xml"
    if not re.fullmatch(r"\w[\w-]{0,59}\.xml", name):
        raise UsageError("Name the document with letters, digits, - and _.")
    if name.casefold() in map(str.casefold, unpack(bench.text).documents):
        raise UsageError(f"There is a document called {name} already.")
    write_document(bench, NEW_LEAF, name)
    bench.state.opened = name


def write_document(bench: Bench, text: str, name: str) -> None:
    """A text with a mistake is kept too."""
    bundle = unpack(bench.text)
    if name not in bundle.documents and text is not NEW_LEAF:
        raise UsageError(f"The ontology has no document {name}.")
    good = bench.state.good or bench.text
    bench.change(text=pack(replace(bundle, documents={**bundle.documents, name: text.replace("\r\n", "\n")})))
    bench.state.good = good if _mistake(bench.text) else ""


def _mistake(text: str) -> WrapperError | None:
    try:
        for name, document in ontology_of(text).files.items():
            parse_document(document, name)
    except WrapperError as error:
        return error
    return None


def screen_of(bench: Bench) -> dict[str, Any]:
    (bundle, name), error = _opened(bench), _mistake(bench.text)
    rows = list(_rows(ontology_of(bench.state.good or bench.text).outline(), 0))
    rows += [{"name": other, "depth": 0} for other in bundle.documents if all(row["name"] != other for row in rows)]
    mistake = error and mistake_of(error)
    if error and mistake and error.name != name:
        mistake = {"reason": str(error).partition("\n")[0], "line": None, "column": 1}
    panel = {
        "tree": rows,
        "opened": name,
        "is_leaf": "<LEAF" in bundle.documents[name],
        "is_root": name == bundle.root,
        "faulty": error and error.name,
        "pages": [key for key in bench.shelf.saved if "://" in key],
        "dtd": bundle.dtd and {"name": PurePath(bundle.dtd.name).name, "text": bundle.dtd.text},
    }
    return {"panel": panel, "text": bundle.documents[name], "document": name, "mistake": mistake}


def _rows(branch: OutlineNode, depth: int) -> Iterator[dict[str, Any]]:
    yield {"name": branch.name, "kind": branch.kind, "depth": min(depth, 6)}
    for child in branch.children:
        yield from _rows(child, depth + 1)


def run_document(bench: Bench, page: str = "", skip_leaves: bool = False) -> None:
    """A document is run among what the whole ontology generates, so the first run of any is a whole one."""
    if error := _mistake(bench.text):
        raise UsageError(str(error).partition("\n")[0])
    (bundle, name), ontology, shelf = _opened(bench), ontology_of(bench.text), bench.shelf
    is_leaf = isinstance(parse_document(bundle.documents[name], name), Leaf)
    is_whole = name == bundle.root and not (page.strip() if is_leaf else skip_leaves)
    where = ""
    if is_whole or not (shelf.generated or (is_leaf and page.strip())):
        output, problems = _output(bench, ontology, None, shelf.generated)
    if is_leaf and not is_whole:
        where, on = _leaf_page(bench, ontology.part(name), bundle, page.strip())
        output, problems = _output(bench, ontology.part(name), on, {})
    elif not is_whole:
        output, problems = _output(bench, ontology.part(name, shelf.generated, skip_leaves), None, {})
    form = {"page": where, "typed": page, "skip_leaves": skip_leaves}
    bench.result = {
        "run": form | _checked(output, bundle.dtd) | {"problems": list(map(str, problems[:PROBLEMS_SHOWN]))}
    }


def _checked(output: str, dtd: Dtd | None) -> dict[str, Any]:
    """Every faulty line is marked, and each kind of fault is told once."""
    found = faults(output, dtd, whole=False) if dtd and output else []
    lines, faulty = output.splitlines(), {fault.line for fault in found}
    firsts = {fault.message: fault.line for fault in reversed(found)}
    told = sorted((line, message) for message, line in firsts.items())[:PROBLEMS_SHOWN]
    return {
        "lines": [(line, number in faulty) for number, line in enumerate(lines[:LINES_SHOWN], 1)],
        "lines_left": max(0, len(lines) - LINES_SHOWN),
        "faults": [{"line": line, "message": message} for line, message in told],
        "fault_count": len(found),
        "dtd": dtd and PurePath(dtd.name).name,
    }


def _output(
    bench: Bench, ontology: Ontology, page: Page | None, store: dict[str, str], most: int = MOST_PAGES
) -> tuple[str, list[Problem]]:
    store.clear()
    run = _start(bench, ontology.keeping(store), page)
    try:
        bench.shelf.drive(run, min(most, bench.shelf.access.settings.max_pages or most))
    except DocumentError as error:  # the output is there all the same
        run.problems.append(Problem("value", str(error).partition("\n")[0]))
    return store.get(OUTPUT, ""), run.problems


def _start(bench: Bench, ontology: Ontology, page: Page | None) -> Run:
    access, samples = bench.shelf.access, bench.state.samples
    if page is None and samples and not access.source:
        page = bench.shelf.page(samples[0].page)
    return ontology.start_on(page, access.params) if page else ontology.start(access.source or None, access.params)


def _leaf_page(bench: Bench, leaf: Ontology, bundle: Bundle, typed: str) -> tuple[str, Page]:
    """The page that was named, or else the kept page in which the leaf finds most."""
    if typed:
        key = bench.shelf.fetch(Request(resolve(bench.shelf.access.source or None, typed)))
        return key, bench.shelf.page(key)
    pages = {key: bench.shelf.page(key) for key in spread(list(bench.shelf.saved), PAGES_TRIED)}
    pages |= {name: Page(data) for name, data in spread(list(bundle.pages.items()), PAGES_TRIED)}
    if not pages:
        raise UsageError("No page has been read yet. Type the address of one.")

    def values(key: str) -> int:
        return len(re.findall(r"[^>\s]</", _output(bench, leaf, pages[key], {}, most=0)[0]))

    return (best := max(pages, key=values)), pages[best]
