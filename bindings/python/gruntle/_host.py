"""What a program can supply to an engine: files, and answers that the files do not hold."""

import enum
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from . import _json
from ._errors import InvalidError
from ._native import ffi, lib
from .types import Value


class Kind(enum.Enum):
    """What a path names."""

    FILE = lib.GRUNTLE_KIND_FILE
    DIR = lib.GRUNTLE_KIND_DIR
    SYMLINK = lib.GRUNTLE_KIND_SYMLINK
    OTHER = lib.GRUNTLE_KIND_OTHER


class UnavailableError(Exception):
    """Raised by `Vfs.read` for a file whose content cannot be had. Its text must change whenever the content does."""


class Vfs(ABC):
    """A source of files. Paths are absolute and clean, with `/`.

    Methods are called from the engine's threads, once for each path. They raise `FileNotFoundError` for a path that
    does not exist; any other exception becomes an error on the units that needed the path.
    """

    @abstractmethod
    def read(self, path: str) -> bytes:
        """The content of a file."""

    @abstractmethod
    def list(self, path: str) -> Iterable[tuple[str, Kind]]:
        """The names in a folder, in any order, each with its kind."""

    @abstractmethod
    def kind(self, path: str) -> Kind:
        """What a path names, without following a link."""

    def read_link(self, path: str) -> str:
        """The target of a path that was reported as `Kind.SYMLINK`."""
        raise OSError(f"{path} is not a link")


class Host:
    """Answers what the files cannot. `None` declines, and the value is then unknown.

    Methods are called from the engine's threads, and their answers must not change during an engine's life.
    """

    def env(self, name: str) -> str | None:
        """An environment variable that the setup's `env` does not hold."""
        return None

    def outputs(self, unit: str) -> Mapping[str, Value] | None:
        """The outputs of a unit. An exception becomes an error on the units that depend on it."""
        return None

    def call(self, function: str, args: list[Value], dir: str) -> Value | None:
        """The result of an impure function such as `run_cmd`. An exception becomes an error on the calling unit."""
        return None

    def source(self, source: str) -> str | None:
        """The folder that holds a copy of a remote module or stack."""
        return None


class Answerer:
    """The context of the C callback."""

    def __init__(self, vfs: Vfs | None, host: Host | None) -> None:
        self.vfs, self.host = vfs, host

    def answer(self, question: int, subject: str, reply: Any) -> bool:
        if self.vfs is not None:
            try:
                if _ask_vfs(self.vfs, question, subject, reply):
                    return True
            except (FileNotFoundError, NotADirectoryError):
                return False
        text = None if self.host is None else _ask_host(self.host, question, subject)
        if text is not None:
            _write(reply, text.encode())
        return text is not None


def _ask_vfs(vfs: Vfs, question: int, path: str, reply: Any) -> bool:
    match question:
        case lib.GRUNTLE_ASK_READ:
            _write(reply, vfs.read(path))
        case lib.GRUNTLE_ASK_LIST:
            for name, kind in vfs.list(path):
                lib.gruntle_reply_entry(reply, c_text(name), kind.value)
        case lib.GRUNTLE_ASK_KIND:
            lib.gruntle_reply_kind(reply, vfs.kind(path).value)
        case lib.GRUNTLE_ASK_READ_LINK:
            _write(reply, vfs.read_link(path).encode())
        case _:
            return False
    return True


def _ask_host(host: Host, question: int, subject: str) -> str | None:
    value: object = None
    match question:
        case lib.GRUNTLE_ASK_ENV:
            return host.env(subject)
        case lib.GRUNTLE_ASK_SOURCE:
            return host.source(subject)
        case lib.GRUNTLE_ASK_OUTPUTS:
            value = host.outputs(subject)
        case lib.GRUNTLE_ASK_CALL:
            call = _json.decode(subject.encode())
            value = host.call(call["function"], call["args"], call["dir"])
    return None if value is None else _json.dumps(value)


def _write(reply: Any, content: bytes) -> None:
    data = ffi.from_buffer(content)
    lib.gruntle_reply_bytes(reply, data, len(data))


def c_text(text: str) -> bytes:
    """`text` for C, which would silently end it at a NUL."""
    if "\0" in text:
        raise InvalidError(f"{text!r} holds a NUL")
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise InvalidError(f"{text!r} is not valid Unicode") from None


_this_thread = threading.local()


def is_in_callback() -> bool:
    return getattr(_this_thread, "in_callback", False)


def _callback(context: Any, question: int, subject: Any, reply: Any) -> Any:
    # The library's threads run no other Python code, so this is never reset.
    _this_thread.in_callback = True
    try:
        answered = ffi.from_handle(context).answer(question, ffi.string(subject).decode(), reply)
    except BaseException as error:
        unavailable = isinstance(error, UnavailableError)
        message = str(error) if unavailable else f"{type(error).__name__}: {error}"
        lib.gruntle_reply_error(reply, message.encode(errors="replace"))
        return lib.GRUNTLE_UNAVAILABLE if unavailable else lib.GRUNTLE_FAILED
    return lib.GRUNTLE_ANSWERED if answered else lib.GRUNTLE_ABSENT


CALLBACK = ffi.callback("GruntleCallback", _callback, error=lib.GRUNTLE_FAILED)
