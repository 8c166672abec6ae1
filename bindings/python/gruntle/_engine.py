"""The engine, over the C interface. cffi releases the GIL for the length of each call."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, cast

from . import _files, _json
from ._errors import BY_STATUS, ClosedError, GruntleError
from ._host import CALLBACK, Answerer, Host, Vfs, c_text, is_in_callback
from ._native import ffi, lib
from ._operations import Operations
from ._typing import Self, Unpack
from ._waiting import wait_for
from .types import DiffAnswer, DiffRequest, Setup

__version__: str = ffi.string(lib.gruntle_version()).decode()


class Engine(Operations):
    """Evaluates one tree, and keeps what it has read and computed.

    Any thread may use it; calls on one engine take turns. Each call takes a `timeout` in seconds, and an event
    `cancel` that stops it when set.
    """

    def __init__(self, create: Callable[..., int], *args: object, setup: Setup, answerer: Answerer) -> None:
        """Use `from_dir`, `from_files` or `from_vfs`."""
        text, self._context = ffi.new("char[]", _json.dumps(setup).encode()), ffi.new_handle(answerer)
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
            fields.append((ffi.new("char[]", c_text(_file_name(path))), data, len(data)))
        array = ffi.new("GruntleFile[]", fields)
        return cls(lib.gruntle_engine_from_files, array, len(fields), setup=setup, answerer=Answerer(None, host))

    @classmethod
    def from_vfs(cls, vfs: Vfs, /, *, host: Host | None = None, **setup: Unpack[Setup]) -> Self:
        """An engine that asks `vfs` for each file when it needs it."""
        return cls(lib.gruntle_engine_from_callback, setup=setup, answerer=Answerer(vfs, host))

    def call(
        self, request: Mapping[str, object], *, timeout: float | None = None, cancel: threading.Event | None = None
    ) -> Any:
        """Answers a request such as `{"operation": "check"}`. Each operation also has a typed method."""
        return self._ask(lib.gruntle_engine_call, [], request, timeout, cancel)

    def diff_against(
        self,
        before: "Engine",
        /,
        *,
        timeout: float | None = None,
        cancel: threading.Event | None = None,
        **request: Unpack[DiffRequest],
    ) -> DiffAnswer:
        """`diff`, with the files of another engine as the old version."""
        if not isinstance(before, Engine):
            raise TypeError(f"the old version must be an Engine, not a {type(before).__name__}")
        return cast(DiffAnswer, self._ask(lib.gruntle_engine_diff_against, [before], request, timeout, cancel))

    def diff_since(
        self,
        revision: str,
        /,
        *,
        timeout: float | None = None,
        cancel: threading.Event | None = None,
        **request: Unpack[DiffRequest],
    ) -> DiffAnswer:
        """`diff`, with a git revision of the folder as the old version. `main...` is where the branch left main."""
        return cast(DiffAnswer, self._ask(lib.gruntle_engine_diff_since, [c_text(revision)], request, timeout, cancel))

    def _ask(
        self,
        function: Callable[..., int],
        more: "Sequence[Engine | bytes]",
        request: Mapping[str, object],
        timeout: float | None,
        cancel: threading.Event | None,
    ) -> Any:
        # These references keep the engines alive if another thread closes them.
        args = [arg._open_handle() if isinstance(arg, Engine) else arg for arg in (self, *more)]
        text = _json.dumps(_files.as_text(request)).encode()
        switch = ffi.gc(lib.gruntle_cancel_new(), lib.gruntle_cancel_free)

        def work(owners: object = (self, more)) -> bytes:
            """It may outlive this call, so it holds the `owners` of the callbacks' contexts."""
            return _take(_result("char", function, *args, text, switch))

        self._running.add(switch)
        try:
            # The library refuses a call from a callback, which it knows by its thread.
            answer = work() if is_in_callback() else wait_for(work, timeout, cancel)
        finally:
            lib.gruntle_cancel_trigger(switch)
            self._running.remove(switch)
        return _json.decode(answer)

    def _open_handle(self) -> Any:
        if (handle := self._handle) is None:
            raise ClosedError("the engine is closed")
        return handle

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


def _file_name(path: object) -> str:
    if isinstance(path, PurePath):
        return path.as_posix()
    if isinstance(path, str):
        return path
    raise TypeError(f"the path {path!r} must be a str")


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
