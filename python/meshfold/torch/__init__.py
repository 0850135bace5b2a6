"""Meshfold for PyTorch. Importing this registers the torch.distributed backend "meshfold"."""

import torch.distributed as _dist

from meshfold.torch import group as _group
from meshfold.torch.exchanges import all_to_all_v, permute
from meshfold.torch.startup import init

_dist.Backend.register_backend(
    "meshfold", _group.create, extended_api=True, devices=["cpu", "cuda"]
)

__all__ = [
    "all_to_all_v",
    "init",
    "permute",
]
