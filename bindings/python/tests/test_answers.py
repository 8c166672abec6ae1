"""Python gives the answers that Rust gives. The cases are described in tests/cases/hosts/README.md."""

import json
import os
import typing
from decimal import Decimal
from pathlib import Path
from types import UnionType

import pytest
import typing_extensions

from gruntle import Engine, Kind, Vfs, types

CASES = sorted(Path(os.environ["GRUNTLE_HOST_ANSWERS"]).iterdir())
assert CASES


class Disk(Vfs):
    def read(self, path):
        return Path(path).read_bytes()

    def list(self, path):
        return [(entry.name, self.kind(entry)) for entry in Path(path).iterdir()]

    def kind(self, path):
        os.lstat(path)
        return Kind.DIR if os.path.isdir(path) else Kind.FILE


OPENERS = {
    "dir": Engine.from_dir,
    "vfs": lambda _, **setup: Engine.from_vfs(Disk(), **setup),
    "files": lambda folder, **setup: Engine.from_files(
        {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}, **setup
    ),
}


def fits(value, hint):
    origin, args = typing.get_origin(hint), typing.get_args(hint)
    if typing_extensions.is_typeddict(hint):
        fields = typing_extensions.get_type_hints(hint, vars(types))
        has_its_keys = isinstance(value, dict) and hint.__required_keys__ <= value.keys() <= fields.keys()
        return has_its_keys and all(fits(item, fields[key]) for key, item in value.items())
    if origin in (typing.Union, UnionType):
        return any(fits(value, arg) for arg in args)
    if origin is typing.Literal:
        return value in args
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(fits(item, args[-1]) for item in items)
    return hint is typing.Any or isinstance(value, hint)


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_answers_as_rust_does_and_as_typed(case, opener):
    folder, *lines = case.read_text().rstrip("\n").split("\n")
    setup, *exchange = (json.loads(line, parse_float=Decimal) for line in lines)
    with OPENERS[opener](folder, **setup) as engine:
        for request, expected in zip(exchange[::2], exchange[1::2], strict=True):
            method = getattr(engine, request.pop("operation").replace("-", "_"))
            assert method(**request) == expected
            assert fits(expected, method.__annotations__["return"])
