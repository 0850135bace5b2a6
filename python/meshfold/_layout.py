"""How an argument or a result of a program lies on the ranks."""

from dataclasses import dataclass
from types import EllipsisType
from typing import Any

import numpy as np

from meshfold import _core
from meshfold._arrays import Shape, dtype_of


@dataclass(frozen=True)
class Layout:
    """A global array of `shape`, of which rank r holds the block at `offsets[r]`."""

    dtype: np.dtype[Any]
    shape: Shape
    block_shape: Shape
    offsets: tuple[Shape, ...]

    def index(self, rank: int) -> tuple[slice | EllipsisType, ...]:
        """Picks that rank's block from the global array."""
        spans = zip(self.offsets[rank], self.block_shape, strict=True)
        return (*(slice(start, start + size) for start, size in spans), ...)


def read_layout(program: _core.Program, is_result: bool, index: int, ranks: int) -> Layout:
    shards = [program.shard(is_result, index, rank) for rank in range(ranks)]
    code, shape, block_shape, _ = shards[0]
    return Layout(dtype_of(code), shape, block_shape, tuple(shard[3] for shard in shards))
