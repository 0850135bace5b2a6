"""Collectives and sharded programs over a mesh of CPU processes or GPUs."""

from meshfold import _core
from meshfold._errors import (
    AbortedError,
    CudaError,
    Error,
    InvalidError,
    MismatchError,
    OperatingSystemError,
    OutOfMemoryError,
    PeerLostError,
    TimedOutError,
    UnsupportedError,
)

__version__ = _core.VERSION

__all__ = [
    "AbortedError",
    "CudaError",
    "Error",
    "InvalidError",
    "MismatchError",
    "OperatingSystemError",
    "OutOfMemoryError",
    "PeerLostError",
    "TimedOutError",
    "UnsupportedError",
]
