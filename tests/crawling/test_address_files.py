"""Lists of addresses, as people type and save them."""

import io

import openpyxl
import pytest
import xlsxwriter

from pagelog.crawling import workbooks
from pagelog.crawling.address_files import parse_addresses, read_addresses
from pagelog.errors import UsageError

A, B = "https://a.example/lamp", "https://b.example/p?id=7&c=2"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"# mine\n\n  {A}  # the lamp, in café brown\n#{B}x\n{B}\xa0\n{A}\n",
        f'URL\n"{A}"\n"{B}"\n',
        f'name,url\nCafé lamp,{A}\nNo page yet,\n"Mug, tall\nand blue",{B}\n,\n',
        f"Rivals, March\n\nurl;price\n{A};12,50\n{B};3,00\n",
        f"sep=;\n#;Link\n#1;{A}\n#2;{B}\n",
        f"Lamp\t{A}\t4\nMug\t{B}\t5\n",
        f"{A}, Desk lamp\n{B}, Mug\n",
        f"{A},Lamp\n{B},Mug\n",
        f"{A};Lamp;12\n{B};Mug;3\n",
        f"{A};;\n{B};;\n",
        f"image,link\n{A}.jpg,{A}\n{A}.png?w=2,{B}\n",
        f"name,url\nLamp,{A}\nname,url\nMug,{B}\n",
    ],
)
def test_a_text_gives_its_addresses(text, line_end, encoding):
    assert list(parse_addresses(text.replace("\n", line_end).encode(encoding))) == [A, B]


@pytest.mark.parametrize("text", [f"url\n{A},1.html\n{B},2", f'"{A},1.html"\n"{B},2"', f"{A},1.html\n{B},2\n{A}"])
def test_an_address_keeps_its_commas(text):
    assert list(parse_addresses(text.encode()))[:2] == [f"{A},1.html", f"{B},2"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"ours,theirs\n{A},{B}", "list, line 2: columns 'ours' and 'theirs' both hold addresses"),
        (f"{A},{B}", "line 1: columns 1 and 2 both"),
        (f"a,b\n{A},\n,{B}", "line 3: columns 'a' and 'b' both"),
        (f"{A}\n\nsoon\n", "line 3: 'soon' is no address"),
        (f"www.a.example/x\n{A}", "line 1: 'www.a.example/x' is no address. Write https://www.a.example/x"),
        (f"htps://a.example/x\n{A}", "line 1: 'htps://a.example/x' is no address"),
        ("url\nshop.example/x", "line 2: 'shop.example/x' is no address"),
        (f"{A}\nhttps://me:secret@/x", "line 2: 'https:///x': Not a usable URL"),
        (f"{A},12\n{B},13", "line 1: the comma may belong to the address or begin a column"),
        (f"{A}?towns=Leeds,York\n{A}?towns=Bath,Hull", "line 1: the comma may belong"),
        (f"{A}?fields=id,name\n{A}?of=AB,CD", "line 1: the comma may belong"),
        (f'url,name\n{A},Lamp\n{A}2,"Mug\n{B},Jug', "line 3: a quotation mark is not closed"),
        (f"{A}\n{A}é".encode("cp1252"), "line 2: it is not UTF-8"),
        (A.encode("utf-16-le"), "Save it as UTF-8"),
        ("", "holds no address"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        (b"PK\3\4", "cannot be read as an .xlsx workbook"),
    ],
)
def test_a_fault_is_named_with_its_line(data, message):
    with pytest.raises(UsageError) as raised:
        list(parse_addresses(data.encode() if isinstance(data, str) else data, "list"))
    assert message in str(raised.value)


def test_a_workbook_gives_texts_links_and_formulas(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "list.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Ask Kim")
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["Price", "Product"])
        sheet.write_url("C3", f"{A}#red", string="Lamp")
        sheet.write_formula("C4", f'=HYPERLINK("{B}","Mug")', value="Mug")
        sheet.write_formula("C6", '=D1&"3"', value=f"{A}3")
        sheet.write_url("C7", f"{A}/old", string=f"{A}4")
        hidden = book.add_worksheet()
        hidden.write("A1", f"{A}5")
        hidden.hide()
    assert list(read_addresses(path)) == [f"{A}#red", B, f"{A}3", f"{A}4"]


def test_a_workbook_names_its_faults_and_has_a_size_limit(monkeypatch):
    book = openpyxl.Workbook()
    for entry in (A, "sold"):
        book.active.append([entry])
    book.save(saved := io.BytesIO())
    with pytest.raises(UsageError, match="Sheet Sheet, row 2: 'sold' is no address"):
        list(parse_addresses(saved.getvalue()))
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 100)
    with pytest.raises(UsageError, match="unpacks to more than"):
        list(parse_addresses(saved.getvalue()))
