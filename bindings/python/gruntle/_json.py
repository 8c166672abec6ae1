"""JSON with exact numbers, which the `json` module rounds on the way in and refuses on the way out."""

import json
import os
from collections.abc import Mapping
from decimal import Decimal
from pathlib import PurePath
from typing import Any


def decode(text: bytes) -> Any:
    try:
        return json.loads(text, parse_float=Decimal)
    except ValueError:
        # `int` refuses text of more than 4,300 digits, but not such a Decimal.
        return json.loads(text, parse_float=Decimal, parse_int=lambda digits: int(Decimal(digits)))


def dumps(value: object, *, indent: int | None = None) -> str:
    """An answer, or any part of one, as JSON with exact numbers. `json.dumps` refuses a `Decimal`."""
    return _encode(value, "" if indent is None else "\n", " " * (indent or 0))


def _encode(value: object, line: str, indent: str) -> str:
    """`line` is what starts a line at this depth."""
    match value:
        case str() | bool() | float() | None:
            return json.dumps(value)
        case int() | Decimal():
            return str(Decimal(value))
        case os.PathLike():
            return json.dumps(os.fspath(value))
        case Mapping():
            colon = ": " if line else ":"
            members = [_key(key) + colon + _encode(item, line + indent, indent) for key, item in value.items()]
            return "{" + _join(members, line, indent) + "}"
        case list() | tuple():
            return "[" + _join([_encode(item, line + indent, indent) for item in value], line, indent) + "]"
    raise TypeError(f"a {type(value).__name__} is not a JSON value")


def _key(key: object) -> str:
    if isinstance(key, bytes):
        raise TypeError(f"the key {key!r} must be a str")
    return json.dumps(key.as_posix() if isinstance(key, PurePath) else str(key))


def _join(members: list[str], line: str, indent: str) -> str:
    return ",".join(line + indent + member for member in members) + line if members else ""
