"""Why a call gave no answer."""

from ._native import lib


class GruntleError(Exception):
    """A call gave no answer. Faults in the evaluated files never raise: they are diagnostics in the answer."""


class InvalidError(GruntleError, ValueError):
    """The setup or the request is not valid."""


class OpenError(GruntleError, OSError):
    """The folder or git revision cannot be opened."""


class CallbackError(GruntleError):
    """`Host.env` or `Host.source` raised."""


class ReentrantError(GruntleError):
    """A `Host` or `Vfs` method called an engine."""


class CancelledError(GruntleError):
    """The call's `cancel` event, or `Engine.cancel`, stopped it."""


class TimedOutError(GruntleError, TimeoutError):
    """The call took longer than its `timeout`."""


class ForkedError(GruntleError):
    """The engine was made in another process, before a `fork`."""


class ClosedError(GruntleError):
    """The engine was used after `Engine.close`."""


BY_STATUS: dict[int, type[GruntleError]] = {
    lib.GRUNTLE_ERROR_INVALID: InvalidError,
    lib.GRUNTLE_ERROR_IO: OpenError,
    lib.GRUNTLE_ERROR_CALLBACK: CallbackError,
    lib.GRUNTLE_ERROR_REENTRANT: ReentrantError,
    lib.GRUNTLE_ERROR_CANCELLED: CancelledError,
    lib.GRUNTLE_ERROR_FORKED: ForkedError,
}
