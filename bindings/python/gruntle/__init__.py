"""Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone."""

from . import types
from ._engine import Engine, __version__
from ._errors import (
    CallbackError,
    CancelledError,
    ClosedError,
    ForkedError,
    GruntleError,
    InvalidError,
    OpenError,
    ReentrantError,
    TimedOutError,
)
from ._host import Host, Kind, UnavailableError, Vfs
from ._json import dumps

__all__ = [
    "CallbackError",
    "CancelledError",
    "ClosedError",
    "Engine",
    "ForkedError",
    "GruntleError",
    "Host",
    "InvalidError",
    "Kind",
    "OpenError",
    "ReentrantError",
    "TimedOutError",
    "UnavailableError",
    "Vfs",
    "__version__",
    "dumps",
    "types",
]
