"""Made-up pages with the furniture of real ones."""

from pagelog import Page, compile, discover

NAMES = ["Oak table", "Blue teapot", "Reading lamp", "Wool blanket", "Garden spade", "Copper kettle"]
MENU = "".join(f'<li><a href="/c/{n}">Department {n}</a></li>' for n in range(25))
PROSE = "<p>" + "The harbour was quiet that morning, and the boats lay still on the water. " * 4 + "{n}</p>"


def each(form, names=NAMES):
    """The form for each name. It may be a function of the record's number."""
    forms = form if callable(form) else lambda n: form
    return "".join(forms(n).format(n=n, name=name) for n, name in enumerate(names, 1))


def page_of(content, head=""):
    return Page(
        f"<html lang=en-GB><head>{head}</head><nav><ul>{MENU}</ul></nav><main><h1>Shop</h1>{content}</main>"
        '<footer><a href="/about">About us</a> <a href="/terms">Terms</a> <a href="/help">Help</a></footer>',
        url="https://shop.example/list",
    )


def rows_of(page, raw=True):
    return compile(discover(page)[0].source).extract(page, raw=raw)


def column(page, name, raw=True):
    return [row[name] for row in rows_of(page, raw)]
