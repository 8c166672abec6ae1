"""Waiting for a call into C, which Python could not otherwise interrupt."""

import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from ._errors import CancelledError, TimedOutError

Result = TypeVar("Result")

# How often the deadline and the event are looked at. On Windows, Ctrl-C is noticed only then too.
INTERVAL = 0.01


def wait_for(work: Callable[[], Result], timeout: float | None, cancel: threading.Event | None) -> Result:
    """Does `work` on another thread. If this raises before the work has ended, the caller must make it end."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    done = threading.Event()
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        done.set()

    def check() -> None:
        if cancel is not None and cancel.is_set():
            raise CancelledError("the call was cancelled")
        if time.monotonic() >= deadline:
            raise TimedOutError(f"the call took more than {timeout} seconds")

    check()
    threading.Thread(target=run, name="gruntle").start()
    while not done.wait(INTERVAL):
        check()
    if errors:
        raise errors.pop()
    return results[0]
