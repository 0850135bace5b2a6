"""What PyTorch asks of a group's backend in C++, which a group written in Python lacks."""

import warnings
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import Store

NAME = "meshfold"

# Untyped, since an override takes only the main one of a method's overloads.
ProcessGroup: Any = dist.ProcessGroup


class PythonGroup(ProcessGroup):  # type: ignore[misc]
    """Stands in for its own backend."""

    supports_splitting = supports_coalescing = supports_shrinking = False

    def __init__(self, store: Store, rank: int, size: int) -> None:
        super().__init__(rank, size)
        self._store = store
        self._name = self._description = ""

    def getBackendName(self) -> str:
        return NAME

    def getGroupName(self) -> str:
        return self._name

    def setGroupName(self, name: str) -> None:
        self._name = name

    def getGroupDesc(self) -> str:
        return self._description

    def setGroupDesc(self, description: str) -> None:
        self._description = description

    @property
    def _device_types(self) -> list[torch.device]:
        """None while it is being made, or PyTorch attaches hooks that need a backend in C++."""
        is_made = self in dist.distributed_c10d._world.pg_map
        return [torch.device("cpu"), torch.device("cuda")] if is_made else []

    def get_group_store(self) -> Store:
        return self._store

    def _get_backend(self, device: torch.device) -> "PythonGroup":
        return self

    get_backend = _get_backend

    def supports_tensor_alloc(self, device: torch.device) -> bool:
        return False

    def set_timeout(self, timeout: timedelta) -> None:
        warnings.warn("a Meshfold group keeps the timeout that it was made with", stacklevel=3)
