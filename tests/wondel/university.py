"""The site of examples/university on a local server."""

from pathlib import Path

from tests.fetch.server import Server

EXAMPLE = Path(__file__).parents[2] / "examples" / "university"


def university_site():
    folder = EXAMPLE / "site"
    pages = {f"/{file.relative_to(folder).as_posix()}": file.read_text("utf-8") for file in folder.rglob("*.html")}
    return Server({**pages, "/": pages["/index.html"]})
