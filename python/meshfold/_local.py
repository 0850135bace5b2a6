"""All ranks of a program as threads of this process, on global arrays.

While one rank's kernel waits for a peer on the same GPU, nothing may synchronise that GPU. So the
threads do nothing but run, and the caller's thread allocates and copies before and after.
"""

import math
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshfold import _core
from meshfold._errors import UnsupportedError
from meshfold._layout import Layout
from meshfold._mesh import Device, create_all

# Beyond its hardware queues, a GPU can put a kernel that waits in front of the one it waits for.
_MOST_RANKS_ON_A_GPU = 32


class _HostRank:
    def __init__(self, program: _core.Program, mesh: _core.Mesh) -> None:
        self._executable = _core.compile_program(program, mesh, None)

    def load(self, arguments: list[NDArray[Any]]) -> None:
        """The host's arrays are read where they lie."""

    def run(self, blocks: list[NDArray[Any]]) -> None:
        self._executable.run([_core.address_of(block) for block in blocks], None)

    def store(self, index: int, block: NDArray[Any]) -> None:
        """And written there."""


class _GpuRank:
    def __init__(
        self,
        program: _core.Program,
        mesh: _core.Mesh,
        stream: "_core.CudaResource",
        sizes: list[int],
    ) -> None:
        self._mesh, self._stream = mesh, stream
        self._executable = _core.compile_program(program, mesh, stream.address)
        self._memory = [_core.allocate_on_gpu(mesh.gpu, size) for size in sizes]
        self._addresses = [memory.address for memory in self._memory]
        self._executable.prepare(self._addresses, stream.address)

    def load(self, arguments: list[NDArray[Any]]) -> None:
        for address, block in zip(self._addresses, arguments, strict=False):
            self._copy(address, _core.address_of(block), block.nbytes)

    def run(self, blocks: list[NDArray[Any]]) -> None:
        self._executable.run(self._addresses, self._stream.address)
        _core.synchronize(self._mesh.gpu, self._stream.address)
        self._mesh.check()

    def store(self, index: int, block: NDArray[Any]) -> None:
        self._copy(_core.address_of(block), self._addresses[index], block.nbytes)

    def _copy(self, dst: int, src: int, size: int) -> None:
        _core.copy(self._mesh.gpu, dst, src, size, self._stream.address)


class LocalRanks:
    """Runs one call at a time, and none after one that has failed."""

    def __init__(
        self,
        program: _core.Program,
        size: int,
        arguments: Sequence[Layout],
        results: Sequence[Layout],
        device: Device,
    ) -> None:
        self._arguments, self._results = arguments, results
        self._meshes = create_all(size, device, None)
        self._ranks: Sequence[_HostRank | _GpuRank]
        if device == "cpu":
            self._ranks = [_HostRank(program, mesh) for mesh in self._meshes]
        else:
            self._ranks = self._make_gpu_ranks(program)
        self._threads = [ThreadPoolExecutor(1, f"meshfold-{rank}") for rank in range(size)]

    def _make_gpu_ranks(self, program: _core.Program) -> list[_GpuRank]:
        gpus = [mesh.gpu for mesh in self._meshes]
        if (sharing := gpus.count(gpus[0])) > _MOST_RANKS_ON_A_GPU:
            raise UnsupportedError(
                f"{sharing} ranks would share a GPU; at most {_MOST_RANKS_ON_A_GPU} can"
            )
        # Streams take the hardware queues in turn, so those made one after another have one each.
        streams = [_core.create_stream(gpu) for gpu in gpus]
        layouts = (*self._arguments, *self._results)
        sizes = [math.prod(layout.block_shape) * layout.dtype.itemsize for layout in layouts]
        return [
            _GpuRank(program, mesh, stream, sizes)
            for mesh, stream in zip(self._meshes, streams, strict=True)
        ]

    def run(self, arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
        blocks = []
        for number, rank in enumerate(self._ranks):
            cut = zip(self._arguments, arrays, strict=True)
            given = [
                np.require(array[layout.index(number)], None, ["C", "A"]) for layout, array in cut
            ]
            rank.load(given)
            blocks.append(given + [np.empty(r.block_shape, r.dtype) for r in self._results])
        self._run_threads(blocks)
        first = len(arrays)
        return [self._join(layout, i, blocks) for i, layout in enumerate(self._results, first)]

    def _run_threads(self, blocks: list[list[NDArray[Any]]]) -> None:
        runs: list[Future[None]] = []
        try:
            for thread, rank, own in zip(self._threads, self._ranks, blocks, strict=True):
                runs.append(thread.submit(rank.run, own))
            for run in wait(runs, return_when=FIRST_EXCEPTION).done:
                run.result()
        except BaseException as error:
            self._meshes[0].abort(f"the run ended with {type(error).__name__}")
            wait(runs)
            raise

    def _join(self, layout: Layout, index: int, blocks: list[list[NDArray[Any]]]) -> NDArray[Any]:
        holders = {offset: number for number, offset in reversed(list(enumerate(layout.offsets)))}
        for number in holders.values():
            self._ranks[number].store(index, blocks[number][index])
        if layout.block_shape == layout.shape:
            return blocks[0][index]
        whole = np.empty(layout.shape, layout.dtype)
        for number in holders.values():
            whole[layout.index(number)] = blocks[number][index]
        return whole
