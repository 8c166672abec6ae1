"""Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone."""

from . import types
from ._engine import Engine, __version__
from ._errors import (
    CallbackError,
    CancelledError,
    ClosedError,
    GruntleError,
    InvalidError,
    OpenError,
    ReentrantError,
)
from ._host import Host, Kind, UnavailableError, Vfs

__all__ = [
    "CallbackError",
    "CancelledError",
    "ClosedError",
    "Engine",
    "GruntleError",
    "Host",
    "InvalidError",
    "Kind",
    "OpenError",
    "ReentrantError",
    "UnavailableError",
    "Vfs",
    "__version__",
    "types",
]
