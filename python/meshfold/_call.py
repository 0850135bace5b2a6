"""The checks of one call's arguments, and the request that starts a call."""

import atexit
import math
import operator
import sys
import weakref
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np

from meshfold import _core
from meshfold._arrays import HOST, Array, Shape, Stream, View, describe, dtype_of, stream_address
from meshfold._errors import InvalidError

Op: TypeAlias = Literal["sum", "prod", "min", "max", "mean", "and", "or", "xor"]


def op_code(op: Op) -> int:
    if op not in _core.OPS:
        raise InvalidError(f"op is {op!r}; need one of {', '.join(_core.OPS)}")
    return _core.OPS[op]


class Request:
    """Passed as a call's `stream` on a CPU mesh, it starts the call and lets it run on its own.

    It holds one call at a time and keeps its arrays alive; leave them alone until it is finished.
    """

    def __init__(self, mesh: _core.Mesh) -> None:
        self._mesh = mesh
        self._native = _core.Request(mesh)
        _requests.add(self)

    def is_done(self) -> bool:
        """Whether the call has ended, well or badly."""
        return self._native.is_done()

    def wait_for(self, seconds: float) -> bool:
        """Whether it is done within that time. If not, the call goes on."""
        return self._native.wait_for(seconds)

    def finish(self) -> None:
        """Waits for the call, and raises its error if it had one."""
        self._native.finish()
        self._native.keep = None


_requests: weakref.WeakSet[Request] = weakref.WeakSet()


def abandon_started(error: BaseException, mesh: _core.Mesh | None = None) -> None:
    """Leaving lets started calls end, but after an exception their partners may never come."""
    for request in list(_requests):
        if mesh in (None, request._mesh) and not request.is_done():
            request._mesh.abort(f"it left with {type(error).__name__} and a call under way")


@atexit.register
def _leave() -> None:
    if hasattr(sys, "last_value") and sys.last_value is not None:
        abandon_started(sys.last_value)


class Call:
    """Within `with`, an exception takes the call's turn, so that no peer waits out the deadline.

    Sends and receives have no turns, and use no `with`.
    """

    __slots__ = ("_address", "_gpu", "_group", "_views", "stream")
    stream: int | _core.Request

    def __init__(
        self, mesh: _core.Mesh, group: _core.Group, stream: Stream | Request, has_turn: bool = True
    ) -> None:
        self._group, self._gpu = group, mesh.gpu
        self._views: list[View] = []
        self.stream = self._address = 0
        try:
            if isinstance(stream, Request):
                self._start_on(stream, mesh)
            elif stream is not None:
                self.stream = self._address = stream_address(stream, self._gpu)
        except InvalidError as error:
            if has_turn:
                self.__exit__(InvalidError, error, None)
            raise

    def _start_on(self, request: Request, mesh: _core.Mesh) -> None:
        if request._mesh is not mesh:
            raise InvalidError("the request belongs to another mesh")
        if not request.is_done():
            raise InvalidError("the request's last call is still running")
        self.stream = request._native
        self.stream.keep = self._views, self._group  # dropping a group waits for its calls

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception):
            self._group.refuse(self.stream)

    def view(self, array: Array, role: str = "the array", *, writing: bool = False) -> View:
        view = View(array, role, self._gpu, self._address, writing)
        self._views.append(view)
        return view

    def output(self, out: Array | None, dtype: int, shape: Shape, role: str = "out") -> View:
        """`out`, in any shape of the right size, or else a new array."""
        if out is None:
            if self._gpu != HOST:
                raise InvalidError(f"on a GPU, pass {role} for the {describe(dtype, shape)} result")
            out = np.empty(shape, dtype_of(dtype))
        view = self.view(out, role, writing=True)
        if view.dtype != dtype or view.count != math.prod(shape):
            raise InvalidError(f"{role} is {view}; need {describe(dtype, shape)}")
        return view

    def operands(
        self, arrays: Iterable[Array], outs: Iterable[Array] | None
    ) -> tuple[list[tuple[int, int, int, int]], list[Any]]:
        """The operands of a call that takes several, and its results."""
        if hasattr(arrays, "shape") or hasattr(outs, "shape"):  # its rows would pass for a list
            raise InvalidError("got one array in place of a list of them")
        sources = [self.view(array, f"array {i}") for i, array in enumerate(arrays)]
        given = [None] * len(sources) if outs is None else list(outs)
        if len(given) != len(sources):
            raise InvalidError(f"out has {len(given)} arrays; need {len(sources)}")
        pairs = [
            (src, self.output(out, src.dtype, src.shape, f"out[{i}]"))
            for i, (src, out) in enumerate(zip(sources, given, strict=True))
        ]
        operands = [(src.address, dst.address, src.count, src.dtype) for src, dst in pairs]
        return operands, [dst.array for _, dst in pairs]

    def table(self, counts: Array, role: str, size: int, *, writing: bool = False) -> int:
        """The address of a count for each rank, in the mesh's memory."""
        view = self.view(counts, role, writing=writing)
        if view.dtype not in (_core.DTYPES["i64"], _core.DTYPES["u64"]) or view.count != size:
            raise InvalidError(f"{role} is {view}; need int64[{size}]")
        return view.address

    def counts(self, counts: Any, role: str, size: int) -> list[int] | int:
        """A count for each rank, or their address if they are on the GPU."""
        if (
            hasattr(counts, "__dlpack__")
            and self._gpu != HOST
            and not isinstance(counts, np.ndarray)
        ):
            return self.table(counts, role, size)
        listed = [operator.index(count) for count in counts]
        if len(listed) != size or not all(0 <= count < 2**63 for count in listed):
            raise InvalidError(f"{role} is {listed}; need {size} counts of 0 or more")
        return listed
