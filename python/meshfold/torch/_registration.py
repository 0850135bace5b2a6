"""The backend "meshfold", as torch.distributed finds it and makes its groups."""

import re
from typing import Any

import torch.distributed as dist

from meshfold.torch import _rejections
from meshfold.torch._base import NAME
from meshfold.torch._roster import assemble
from meshfold.torch.group import ProcessGroupMeshfold


def create(options: Any, backend_options: object) -> ProcessGroupMeshfold:
    """What `Backend.register_backend` calls, on each of a new group's members."""
    ranks = tuple(options.global_ranks_in_group or range(options.group_size))
    name = re.sub(r"\W", "_", options.group_id, flags=re.ASCII)[:16]
    name = name if options.global_ranks_in_group else "world"
    world = dist.group.WORLD
    processes = dict(
        enumerate(world._roster.processes if isinstance(world, ProcessGroupMeshfold) else ())
    )
    members = {rank: processes.get(rank) for rank in ranks}
    roster = assemble(options.store, name, options.group_rank, members, options.timeout)
    return ProcessGroupMeshfold(options.store, roster)


def register() -> None:
    """Also the package's entry point, by which a recent PyTorch finds the backend unaided."""
    if NAME not in dist.Backend.backend_list:
        dist.Backend.register_backend(NAME, create, extended_api=True, devices=["cpu", "cuda"])
        _rejections.watch()
