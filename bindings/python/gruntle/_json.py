"""JSON with exact numbers, which the `json` module rounds on the way in and refuses on the way out."""

import json
import os
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


def decode(text: bytes) -> Any:
    try:
        return json.loads(text, parse_float=Decimal)
    except ValueError:
        # `int` refuses text of more than 4,300 digits, but not such a Decimal.
        return json.loads(text, parse_float=Decimal, parse_int=lambda digits: int(Decimal(digits)))


def encode(value: object) -> str:
    match value:
        case str() | bool() | None:
            return json.dumps(value)
        case int() | float() | Decimal():
            return str(value if isinstance(value, float) else Decimal(value))
        case Mapping():
            return "{" + ",".join(f"{json.dumps(str(key))}:{encode(item)}" for key, item in value.items()) + "}"
        case list() | tuple():
            return "[" + ",".join(map(encode, value)) + "]"
        case os.PathLike():
            return json.dumps(os.fspath(value))
    raise TypeError(f"a {type(value).__name__} is not a JSON value")
