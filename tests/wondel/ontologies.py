"""Short ways to write ontologies, and to run them on pages in a dict."""

from pagelog.page import Page
from pagelog.wondel import load_ontology

SITE = "https://uni.example/"


def attribute(name, content):
    return f'<ATTRIBUTE NAME="{name}" SWITCH="{"YES" if "<SWITCH" in content else "NO"}">{content}</ATTRIBUTE>'


def entity(name, root, *parts, loop=True, **attributes):
    content = "".join([*(attribute(*pair) for pair in attributes.items()), *parts])
    return f'<ENTITY NAME="{name}" ISLOOP="{"YES" if loop else "NO"}" ROOT="{root}">{content}</ENTITY>'


def leaf(*entities):
    return "\n".join(["<LEAF>", *entities, "</LEAF>"])


def node(*statements):
    return "\n".join(["<NODE>", *statements, "</NODE>"])


def call_leaf(model, generated, *pages, type="URL"):
    content = "".join(f'<WEBPAGE TYPE="{type}" INLINE="{"NO" if "#" in p else "YES"}">{p}</WEBPAGE>' for p in pages)
    return f'<CALLLEAF MODEL="{model}" GENERATED="{generated}">{content}</CALLLEAF>'


def each(name, file, *more):
    """Collect every element of a name from a generated document."""
    start = f'<COLLECT NAME="{name}" ISLOOP="YES" FOREACH="{file}#ROOT().CHILD(ALL,{name})">'
    return f'{start}<ELEMENT FILE="{file}">$FOREACH;</ELEMENT>{"".join(more)}</COLLECT>'


def save(folder, **documents):
    """Load the first of these documents."""
    for name, text in documents.items():
        (folder / f"{name}.xml").write_text(text, "utf-8")
    return load_ontology(folder / f"{next(iter(documents))}.xml")


class Result:
    """A whole run. Requests are answered last first, since the order must not matter."""

    def __init__(self, ontology, pages, source=SITE, params=None):
        run = ontology.start(source, params)
        self.fetched = []
        while requests := run.wanted():
            for request in reversed(requests):
                self.fetched.append(path := request.url.removeprefix(SITE))
                if path in pages:
                    run.feed(request, Page(pages[path], request.url))
                else:
                    run.fail(request, "HTTP 404")
        self.found = run.records()
        self.records = [found.record for found in self.found]
        self.problems = [str(problem) for problem in run.problems]
