"""The engine, over the C interface. cffi releases the GIL for the length of each call."""

import os
from collections.abc import Callable, Mapping
from typing import Any, Self, Unpack

from . import _json
from ._errors import BY_STATUS, ClosedError, GruntleError
from ._host import CALLBACK, Answerer, Host, Vfs, c_text
from ._native import ffi, lib
from ._operations import Operations
from .types import Setup

__version__: str = ffi.string(lib.gruntle_version()).decode()


class Engine(Operations):
    """Evaluates one tree, and keeps what it has read and computed.

    Any thread may use it; calls on one engine take turns. It does not survive a `fork`.
    """

    def __init__(self, create: Callable[..., int], *args: object, setup: Setup, answerer: Answerer) -> None:
        """Use `from_dir`, `from_files` or `from_vfs`."""
        text, self._context = ffi.new("char[]", _json.encode(setup).encode()), ffi.new_handle(answerer)
        silent = answerer.vfs is None and answerer.host is None
        options = ffi.new("GruntleOptions *", [text, ffi.NULL if silent else CALLBACK, self._context])
        self._handle = ffi.gc(_result("GruntleEngine", create, *args, options), lib.gruntle_engine_free)
        self._running: set[Any] = set()

    @classmethod
    def from_dir(
        cls,
        path: str | os.PathLike[str],
        /,
        *,
        revision: str | None = None,
        host: Host | None = None,
        **setup: Unpack[Setup],
    ) -> Self:
        """An engine for a folder on disk, or for that folder as it is in a git `revision`."""
        args = c_text(os.fspath(path)), ffi.NULL if revision is None else c_text(revision)
        return cls(lib.gruntle_engine_from_dir, *args, setup=setup, answerer=Answerer(None, host))

    @classmethod
    def from_files(
        cls, files: Mapping[str, str | bytes], /, *, host: Host | None = None, **setup: Unpack[Setup]
    ) -> Self:
        """An engine for files in memory, by their paths. A relative path starts at `/`."""
        fields = []
        for path, content in files.items():
            data = ffi.from_buffer(content.encode() if isinstance(content, str) else content)
            fields.append((ffi.new("char[]", c_text(path)), data, len(data)))
        array = ffi.new("GruntleFile[]", fields)
        return cls(lib.gruntle_engine_from_files, array, len(fields), setup=setup, answerer=Answerer(None, host))

    @classmethod
    def from_vfs(cls, vfs: Vfs, /, *, host: Host | None = None, **setup: Unpack[Setup]) -> Self:
        """An engine that asks `vfs` for each file when it needs it."""
        return cls(lib.gruntle_engine_from_callback, setup=setup, answerer=Answerer(vfs, host))

    def call(self, request: Mapping[str, object]) -> Any:
        """Answers a request such as `{"operation": "check"}`. Each operation also has a typed method."""
        # This reference keeps the engine alive if another thread closes it.
        handle = self._handle
        if handle is None:
            raise ClosedError("the engine is closed")
        cancel = ffi.gc(lib.gruntle_cancel_new(), lib.gruntle_cancel_free)
        self._running.add(cancel)
        try:
            answer = _result("char", lib.gruntle_engine_call, handle, _json.encode(request).encode(), cancel)
        finally:
            self._running.remove(cancel)
        return _json.decode(_take(answer))

    def cancel(self) -> None:
        """Makes the calls that are running or waiting now raise `CancelledError`. Later calls are not affected."""
        for cancel in self._running.copy():
            lib.gruntle_cancel_trigger(cancel)

    def close(self) -> None:
        """Frees the engine, once the calls that are running have ended."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _result(c_type: str, function: Callable[..., int], *args: object) -> Any:
    """What `function` leaves in its last but one argument, unless it leaves an error in its last."""
    result, error = ffi.new(f"{c_type} **"), ffi.new("char **")
    if status := function(*args, result, error):
        raise BY_STATUS.get(status, GruntleError)(_take(error[0]).decode())
    return result[0]


def _take(string: Any) -> bytes:
    try:
        return bytes(ffi.string(string))
    finally:
        lib.gruntle_string_free(string)
