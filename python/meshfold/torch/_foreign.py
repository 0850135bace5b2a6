"""The other backend of a group that was made with a string such as "cpu:meshfold,cuda:nccl".

PyTorch hands the whole group to a backend that is written in Python, so this one passes calls on.
"""

import torch
import torch.distributed as dist

from meshfold._errors import UnsupportedError
from meshfold.torch._base import NAME
from meshfold.torch._roster import Roster


def backend_for(group: dist.ProcessGroup, device_type: str) -> str:
    pairs = (pair.split(":") for pair in dist.get_backend_config(group).split(","))
    return next((name for kind, name in pairs if kind == device_type), NAME)


def open_foreign(roster: Roster, device_type: str, name: str) -> dist.ProcessGroup:
    """Collective."""
    store = roster.part(f"{device_type}:{name}").store
    backend: torch._C._distributed_c10d.Backend
    if name == "gloo":
        kind = dist.ProcessGroup.BackendType.GLOO
        backend = dist.ProcessGroupGloo(store, roster.rank, roster.size, roster.timeout)
    elif name == "nccl":
        kind = dist.ProcessGroup.BackendType.NCCL
        options = dist.ProcessGroupNCCL.Options()
        options._timeout = roster.timeout
        backend = dist.ProcessGroupNCCL(store, roster.rank, roster.size, options)
    else:
        raise UnsupportedError(f"Meshfold shares a group with gloo or nccl, but not with {name}")
    group = dist.ProcessGroup(store, roster.rank, roster.size)
    group._set_default_backend(kind)
    group._register_backend(torch.device(device_type), kind, backend)
    return group
