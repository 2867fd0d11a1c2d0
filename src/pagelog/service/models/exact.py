"""JSON columns that take typed values, and give decimals back exactly."""

import json
from decimal import Decimal
from typing import Any

from pagelog.records.values import to_json


class Encoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return to_json(o)


class Decoder(json.JSONDecoder):
    def __init__(self) -> None:
        super().__init__(parse_float=Decimal)
