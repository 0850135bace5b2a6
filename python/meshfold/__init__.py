"""Collectives and sharded programs over a mesh of CPU processes or GPUs."""

from meshfold import _core
from meshfold._arrays import DeviceArray
from meshfold._call import Request
from meshfold._draft import Draft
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
from meshfold._group import Group
from meshfold._layout import Layout
from meshfold._mesh import Mesh
from meshfold._program import Executable, Program
from meshfold._tensor import Tensor

__version__ = _core.VERSION

__all__ = [
    "AbortedError",
    "CudaError",
    "DeviceArray",
    "Draft",
    "Error",
    "Executable",
    "Group",
    "InvalidError",
    "Layout",
    "Mesh",
    "MismatchError",
    "OperatingSystemError",
    "OutOfMemoryError",
    "PeerLostError",
    "Program",
    "Request",
    "Tensor",
    "TimedOutError",
    "UnsupportedError",
]
