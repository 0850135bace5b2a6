"""Meshes, and their groups and memory."""

import math
import operator
import os
import re
import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from numpy.typing import DTypeLike

from meshfold import _core
from meshfold._arrays import (
    HOST,
    DeviceArray,
    Stream,
    as_dtype,
    code_of,
    host_array,
    stream_address,
)
from meshfold._call import Request, abandon_started
from meshfold._errors import InvalidError
from meshfold._group import Group

Device: TypeAlias = Literal["cpu", "cuda"]


def is_cuda(device: Device) -> bool:
    if device not in ("cpu", "cuda"):
        raise InvalidError(f'device is {device!r}; need "cpu" or "cuda"')
    return device == "cuda"


def split_shape(shape: str | int) -> tuple[str | None, int]:
    """The axes and the number of ranks, of "x=2,y=4" or 8. The library checks the spelling."""
    if isinstance(shape, str):
        return shape, math.prod(int(size) for size in re.findall(r"=\s*(\d+)", shape))
    return None, shape


def create_all(shape: str | int, device: Device, timeout: float | None) -> list[_core.Mesh]:
    cuda = is_cuda(device)
    if cuda:  # ranks that share a GPU need a hardware queue each; CUDA reads it when it starts
        os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")
    axes, size = split_shape(shape)
    return _core.create_meshes(axes, _core.Options(cuda=cuda, timeout=timeout), size)


class Mesh(Group):
    """This rank's part in a mesh, which is also the group of all its ranks.

    `shape` is such as "data=2,model=4"; a number of ranks, or none, makes one axis, "x". What is
    not given comes from the launcher's environment, and with no launcher the mesh has one rank.
    """

    def __init__(
        self,
        shape: str | int | None = None,
        *,
        device: Device = "cpu",
        timeout: float | None = None,
        rank: int | None = None,
        size: int | None = None,
        job: str | None = None,
        gpu: int | None = None,
    ) -> None:
        cuda = is_cuda(device)
        options = _core.Options(rank=rank, size=size, job=job, cuda=cuda, timeout=timeout, gpu=gpu)
        mesh = _core.create_mesh(f"x={shape}" if isinstance(shape, int) else shape, options)
        super().__init__(mesh, mesh.group(None))

    @classmethod
    def create_all(
        cls, shape: str | int, *, device: Device = "cpu", timeout: float | None = None
    ) -> list["Mesh"]:
        """Every rank of a mesh, in this process. On the CPU each needs a thread for its calls."""
        meshes = []
        for native in create_all(shape, device, timeout):
            meshes.append(cls.__new__(cls))
            Group.__init__(meshes[-1], native, native.group(None))
        return meshes

    @property
    def gpu(self) -> int | None:
        """This rank's CUDA device."""
        return None if self._mesh.gpu == HOST else self._mesh.gpu

    def group(self, members: str | Sequence[int]) -> Group:
        """The ranks that differ from this one along some axes, such as "y,x", or those listed.

        It is collective over those ranks.
        """
        if isinstance(members, str):
            return Group(self._mesh, self._mesh.group(members))
        return Group(self._mesh, self._mesh.create_group(members))

    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = "float32") -> Any:
        """An array that peers reach directly, so that large collectives skip staging.

        It is NumPy's on the CPU and a `DeviceArray` on a GPU, and outlives the mesh. The call is
        collective over the mesh, with the same size on every rank.
        """
        try:
            sizes = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
            element = as_dtype(dtype)
            code_of(element)
            if any(size < 0 for size in sizes):
                raise InvalidError(f"shape is {sizes}; need sizes of 0 or more")
            size = max(1, math.prod(sizes) * element.itemsize)
            if size > sys.maxsize:
                raise InvalidError(f"shape is {sizes}, which no memory can hold")
        except Exception as error:
            self._abandon("an allocation", error)
            raise
        memory = self._mesh.allocate(size)
        if self.gpu is None:
            return host_array(memory, memory.address, sizes, element)
        return DeviceArray(memory, self.gpu, sizes, element)

    def request(self) -> Request:
        """A new request, with which a call on a CPU mesh does not block."""
        return Request(self._mesh)

    def synchronize(self, stream: Stream = None) -> None:
        """On a GPU, waits for the stream. Then raises the mesh's failure, if any."""
        address = stream_address(stream, self._mesh.gpu)
        if self.gpu is not None:
            try:
                _core.synchronize(self.gpu, address)
            except KeyboardInterrupt:
                self.abort("it was interrupted")
                raise
        self.check()

    def check(self) -> None:
        """Raises the first cause of the mesh's failure on any rank, if it has failed."""
        self._mesh.check()

    def abort(self, reason: str | None = None) -> None:
        """Fails the mesh on every rank, ending the calls that wait. Any thread may call it."""
        self._mesh.abort(reason)

    def close(self) -> None:
        """Leaves the mesh, aborting it if another thread is in a call. Not collective."""
        self._mesh.close()

    def __enter__(self) -> "Mesh":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            abandon_started(error, self._mesh)
        self.close()

    def _abandon(self, what: str, error: Exception) -> None:
        """For a mistake in a step that has no turn to refuse, but that peers would wait for."""
        if self.size > 1:
            self.abort(f"{what} was invalid: {error}")
