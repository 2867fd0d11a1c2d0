from decimal import Decimal

import pytest

from pagelog.errors import UsageError
from pagelog.records.files import read_records

CUPS = [{"name": "Cup, tall", "price": "4,50"}, {"name": "Jug", "price": None}]


def read(tmp_path, data, name="records.txt"):
    (path := tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_records(path)


@pytest.mark.parametrize(
    "text",
    [
        '[{"name": "Cup, tall", "price": "4,50"}, {"name": "Jug", "price": null}]',
        '\ufeff{"items": [{"name": "Cup, tall", "price": "4,50"}, {"name": "Jug", "price": null}]}',
        '{"name": "Cup, tall", "price": "4,50"}\r\n\r\n{"name": "Jug", "price": null}\r\n',
        'name,price\n"Cup, tall","4,50"\nJug,\n',
        'name, price\n"Cup, tall", "4,50"\nJug\n',
        "\ufeffname;price\r\nCup, tall;4,50\r\n;\r\nJug;\r\n",
        "sep=;\nname;price\nCup, tall;4,50\nJug;",
        "name\tprice\t\nCup, tall\t4,50\t\nJug\t\t\n",
        'Our stock,\n\n,name,price\n,"Cup, tall","4,50"\n,name,price\n,Jug,\n',
        "Our stock\nname|price\rCup, tall|4,50\rJug|\r",
    ],
)
def test_every_form_gives_the_same_records(tmp_path, text):
    assert read(tmp_path, text) == CUPS


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ('{"price": 0.10}', [{"price": Decimal("0.10")}]),
        ("name\nCup, tall\nJug\n", [{"name": "Cup, tall"}, {"name": "Jug"}]),
        ("name,note\n'=2+3,'tis\n", [{"name": "=2+3", "note": "'tis"}]),
    ],
)
def test_values_stay_as_meant(tmp_path, text, records):
    assert read(tmp_path, text) == records


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{"a": 1}\n{“a”: 2}', "line 2: this is not JSON.*“"),
        ("[1, 2]", "record 1 is not an object"),
        ("name,price\nCup,4\nJug,4,50\n", "line 3: 3 cells stand under 2"),
        ("name,name\nCup,Jug\n", "two columns are named name"),
        ("name,price\n", "holds no records"),
        ("", "holds no records"),
        (b"name\nCr\xe8me\n", "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, data, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, data)
