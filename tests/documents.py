"""Terms of service as a web page, and any text as a PDF."""

import io
import textwrap

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

CLAUSES = {
    "Who we are": "These terms are an agreement between you and Kiln Hosting Ltd, and apply from 3 March 2026.",
    "Fees": "The plan costs £12.00 a month. You may ask for a refund within 14 days of a payment.",
    "Your files": "You keep all rights in what you upload. We copy it only to serve it and to back it up.",
    "Ending": "Either of us may end this agreement with 30 days of notice, given in writing.",
    "Law": "The law of Scotland applies, and its courts settle any dispute that we cannot settle ourselves.",
}


def sections(clauses=CLAUSES):
    return "".join(f"<h2>{n}. {name}</h2><p>{text}</p>" for n, (name, text) in enumerate(clauses.items(), 1))


def in_frame(content, menu=("Plans", "Help", "Blog"), title="Terms – Kiln"):
    links = "".join(f'<li><a href="/{name.lower()}">{name}</a>' for name in menu)
    return (
        f'<!doctype html><html lang="en-GB"><head><meta charset="utf-8"><title>{title}</title></head><body>'
        f'<header><a href="/">Kiln</a><nav><ul>{links}</ul></nav></header><main>{content}</main>'
        "<footer><p>Kiln Hosting Ltd is registered in Scotland.</p></footer></body></html>"
    )


def terms(clauses=CLAUSES, extra="", **frame):
    return in_frame(f"<article><h1>Terms of service</h1>{sections(clauses)}{extra}</article>", **frame)


def pdf(paragraphs, width=60, per_page=40, password=None, padding=0, **metadata):
    """Wrapped lines on numbered pages under a running header."""
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, width)]
    pages = [lines[at : at + per_page] for at in range(0, len(lines), per_page)]
    writer = PdfWriter()
    for number, own in enumerate(pages or [[]], 1):
        shown = ["Kiln Hosting", *own, f"Page {number} of {len(pages)}"] if len(pages) > 1 else own
        text = b" ".join(b"<%s> Tj T*" % line.encode("cp1252").hex().encode() for line in shown)
        content = DecodedStreamObject()
        content.set_data(b"BT /F1 10 Tf 14 TL 50 800 Td " + text + b" ET" + b" " * padding)
        page = writer.add_blank_page(595, 842)
        font = _entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
        page[NameObject("/Resources")] = _entries(Font=_entries(F1=font))
        page.replace_contents(content.flate_encode())
    writer.add_metadata({f"/{name}": value for name, value in metadata.items()})
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def _entries(**entries):
    return DictionaryObject(
        {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in entries.items()}
    )
