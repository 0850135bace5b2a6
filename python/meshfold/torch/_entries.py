"""ProcessGroup's collectives, under every name that a supported PyTorch has for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor
from torch._C import _distributed_c10d as c10d

from meshfold.torch import _collectives as build


@dataclass(frozen=True)
class Entry:
    describe: Callable[..., None]
    options: Callable[[], Any]
    # The types of the arguments before the options.
    signature: tuple[type, ...]

    def accepts(self, arguments: tuple[Any, ...]) -> bool:
        """Whether these are the main overload's arguments, with options or without."""
        count = len(self.signature)
        return (
            len(arguments) == count
            or (len(arguments) == count + 1 and hasattr(arguments[-1], "asyncOp"))
        ) and all(map(isinstance, arguments, self.signature))


_LIST = (list,)
_LISTS = (list, list)
_TENSORS = (Tensor, Tensor)

ENTRIES = {
    name: entry
    for names, entry in {
        "allreduce": Entry(build.allreduce, c10d.AllreduceOptions, _LIST),
        "allreduce_coalesced": Entry(
            build.allreduce_coalesced, c10d.AllreduceCoalescedOptions, _LIST
        ),
        "reduce": Entry(build.reduce, c10d.ReduceOptions, _LIST),
        "reduce_scatter": Entry(build.reduce_scatter, c10d.ReduceScatterOptions, _LISTS),
        "reduce_scatter_single _reduce_scatter_base": Entry(
            build.reduce_scatter_single, c10d.ReduceScatterOptions, _TENSORS
        ),
        "reduce_scatter_single_coalesced reduce_scatter_tensor_coalesced": Entry(
            build.coalesced(build.reduce_scatter_single), c10d.ReduceScatterOptions, _LISTS
        ),
        "broadcast": Entry(build.broadcast, c10d.BroadcastOptions, _LIST),
        "allgather": Entry(build.allgather, c10d.AllgatherOptions, _LISTS),
        "allgather_coalesced": Entry(build.allgather_coalesced, c10d.AllgatherOptions, _LISTS),
        "all_gather_single _allgather_base": Entry(
            build.all_gather_single, c10d.AllgatherOptions, _TENSORS
        ),
        "all_gather_single_coalesced allgather_into_tensor_coalesced": Entry(
            build.coalesced(build.all_gather_single), c10d.AllgatherOptions, _LISTS
        ),
        "gather": Entry(build.gather, c10d.GatherOptions, _LISTS),
        "gather_single gather_into_tensor": Entry(
            build.gather_single, c10d.GatherOptions, _TENSORS
        ),
        "scatter": Entry(build.scatter, c10d.ScatterOptions, _LISTS),
        "alltoall": Entry(build.alltoall, c10d.AllToAllOptions, _LISTS),
        "all_to_all_single alltoall_base": Entry(
            build.all_to_all_single, c10d.AllToAllOptions, (Tensor, Tensor, object, object)
        ),
    }.items()
    for name in names.split()
}
