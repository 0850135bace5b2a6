"""The collectives, on arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from meshfold import _core
from meshfold._arrays import Array, Shape, Stream, View
from meshfold._call import Call, Op, Request, op_code
from meshfold._errors import InvalidError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import TypeVar

    Out = TypeVar("Out", default=NDArray[Any])


class Group:
    """Some ranks of a mesh, in an order. Roots, peers and pairs are ranks within it.

    Arrays are contiguous and are never copied. A collective returns `out`, which may have any shape
    of the right size; without it, a CPU mesh makes a NumPy array. Blocks are dealt out and joined
    along the first axis. `stream` is a CUDA stream or, on the CPU, a request.
    """

    def __init__(self, mesh: _core.Mesh, native: _core.Group) -> None:
        self._mesh, self._native = mesh, native

    @property
    def rank(self) -> int:
        return self._native.rank

    @property
    def size(self) -> int:
        return self._native.size

    def close(self) -> None:
        """Frees a group that was made from a list of ranks, as dropping it does."""
        self._native.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: rank {self.rank} of {self.size}>"

    def barrier(self, *, stream: Stream | Request = None) -> None:
        self._native.barrier(Call(self._mesh, self._native, stream).stream)

    def all_reduce(
        self,
        array: Array,
        op: Op = "sum",
        *,
        out: Out | None = None,
        stream: Stream | Request = None,
    ) -> Out:
        """Combines the ranks' arrays, for all of them. `out` may be `array`."""
        with Call(self._mesh, self._native, stream) as call:
            src, code = call.view(array), op_code(op)
            dst = call.output(out, src.dtype, src.shape)
        self._native.all_reduce(src.address, dst.address, src.count, src.dtype, code, call.stream)
        return cast("Out", dst.array)

    def reduce(
        self,
        array: Array,
        op: Op = "sum",
        *,
        root: int = 0,
        out: Out | None = None,
        stream: Stream | Request = None,
    ) -> Out | None:
        """The same for `root` alone; the others get None."""
        with Call(self._mesh, self._native, stream) as call:
            src, code, root = call.view(array), op_code(op), self._member(root, "root")
            dst = call.output(out, src.dtype, src.shape) if root == self.rank else None
        address = dst.address if dst else None
        self._native.reduce(src.address, address, src.count, src.dtype, code, root, call.stream)
        return cast("Out", dst.array) if dst else None

    def reduce_scatter(
        self,
        array: Array,
        op: Op = "sum",
        *,
        out: Out | None = None,
        stream: Stream | Request = None,
    ) -> Out:
        """Rank r gets block r of the combined array."""
        with Call(self._mesh, self._native, stream) as call:
            src, code = call.view(array), op_code(op)
            dst = call.output(out, src.dtype, self._block_of(src))
        self._native.reduce_scatter(
            src.address, dst.address, dst.count, src.dtype, code, call.stream
        )
        return cast("Out", dst.array)

    def all_gather(
        self, array: Array, *, out: Out | None = None, stream: Stream | Request = None
    ) -> Out:
        """The ranks' arrays, concatenated."""
        with Call(self._mesh, self._native, stream) as call:
            src = call.view(array)
            rows, *rest = src.shape or (1,)
            dst = call.output(out, src.dtype, (self.size * rows, *rest))
        self._native.all_gather(src.address, dst.address, src.count, src.dtype, call.stream)
        return cast("Out", dst.array)

    def broadcast(
        self,
        array: Array,
        *,
        root: int = 0,
        out: Out | None = None,
        stream: Stream | Request = None,
    ) -> Out:
        """The root's array. The others' give only the shape and type. `out` may be `array`."""
        with Call(self._mesh, self._native, stream) as call:
            src, root = call.view(array), self._member(root, "root")
            dst = call.output(out, src.dtype, src.shape)
        self._native.broadcast(src.address, dst.address, src.count, src.dtype, root, call.stream)
        return cast("Out", dst.array)

    def all_to_all(
        self, array: Array, *, out: Out | None = None, stream: Stream | Request = None
    ) -> Out:
        """Sends block r to rank r, and joins those that arrive. `out` may be `array`."""
        with Call(self._mesh, self._native, stream) as call:
            src = call.view(array)
            count = math.prod(self._block_of(src))
            dst = call.output(out, src.dtype, src.shape)
        self._native.all_to_all(src.address, dst.address, count, src.dtype, call.stream)
        return cast("Out", dst.array)

    def all_to_all_v(
        self,
        array: Array,
        send_counts: Array,
        recv_counts: Array,
        *,
        out: Out | None = None,
        stream: Stream | Request = None,
    ) -> Out:
        """The same for blocks of so many rows each; `out` may have rows to spare.

        The counts are sequences, or both int64 arrays on the GPU, which the stream reads.
        """
        with Call(self._mesh, self._native, stream) as call:
            src = call.view(array)
            sent = call.counts(send_counts, "send_counts", self.size)
            received = call.counts(recv_counts, "recv_counts", self.size)
            if type(sent) is not type(received):
                raise InvalidError("send_counts and recv_counts are on different devices")
            if out is None:
                rows = sum(received) if isinstance(received, list) else 0
                dst = call.output(None, src.dtype, (rows, *src.shape[1:]))
            else:
                dst = call.view(out, "out", writing=True)
            buffers = _rows_of(src, dst)
        on_device = isinstance(sent, int)
        self._native.all_to_all_uneven(
            *buffers, sent, None, received, None, on_device, None, None, call.stream
        )
        return cast("Out", dst.array)

    def all_to_all_packed(
        self,
        array: Array,
        send_counts: Array,
        *,
        out: Out,
        recv_counts: Array,
        stream: Stream | Request = None,
    ) -> Out:
        """The same where only the senders know the counts.

        The rows that arrive fill `out` from its start, and `recv_counts`, an int64 array, is told
        how many came from each rank.
        """
        with Call(self._mesh, self._native, stream) as call:
            buffers = _rows_of(call.view(array), call.view(out, "out", writing=True))
            sent = call.counts(send_counts, "send_counts", self.size)
            packed = call.table(recv_counts, "recv_counts", self.size, writing=True)
        on_device = isinstance(sent, int)
        self._native.all_to_all_uneven(
            *buffers, sent, None, None, None, on_device, packed, None, call.stream
        )
        return out

    def all_reduce_many(
        self,
        arrays: Iterable[Array],
        op: Op = "sum",
        *,
        out: Iterable[Out] | None = None,
        stream: Stream | Request = None,
    ) -> list[Out]:
        """All-reduces arrays of any types and sizes in one exchange."""
        with Call(self._mesh, self._native, stream) as call:
            (operands, results), code = call.operands(arrays, out), op_code(op)
        self._native.all_reduce_many(operands, code, call.stream)
        return results

    def permute(
        self,
        arrays: Iterable[Array],
        pairs: Iterable[tuple[int, int]],
        *,
        out: Iterable[Out] | None = None,
        stream: Stream | Request = None,
    ) -> list[Out]:
        """Moves the arrays along each (source, target). A rank that is no target gets zeros."""
        with Call(self._mesh, self._native, stream) as call:
            operands, results = call.operands(arrays, out)
            ends = [(self._member(a, "a source"), self._member(b, "a target")) for a, b in pairs]
        self._native.permute(operands, [a for a, _ in ends], [b for _, b in ends], call.stream)
        return results

    def send(self, array: Array, peer: int, *, stream: Stream | Request = None) -> None:
        """It may wait for its receive, so an exchange belongs in `send_recv`."""
        self.send_recv([(array, peer)], [], stream=stream)

    def recv(self, out: Out, peer: int, *, stream: Stream | Request = None) -> Out:
        self.send_recv([], [(out, peer)], stream=stream)
        return out

    def send_recv(
        self,
        sends: Iterable[tuple[Array, int]],
        recvs: Iterable[tuple[Array, int]],
        *,
        stream: Stream | Request = None,
    ) -> None:
        """Runs sends and receives, each an (array, peer), at once, so that none can deadlock."""
        call = Call(self._mesh, self._native, stream, has_turn=False)
        transfers = []
        for direction, name, listed in (
            (_core.SEND, "send", sends),
            (_core.RECV, "receive", recvs),
        ):
            for i, (array, peer) in enumerate(listed):
                view = call.view(array, f"{name} {i}", writing=direction == _core.RECV)
                transfers.append(
                    (self._native, view.address, view.count, view.dtype, peer, direction)
                )
        _core.send_recv(transfers, call.stream)

    def _member(self, rank: int, role: str) -> int:
        if not 0 <= operator.index(rank) < self.size:
            raise InvalidError(f"{role} is {rank}; the group has {self.size} ranks")
        return rank

    def _block_of(self, whole: View) -> Shape:
        if not whole.shape or whole.shape[0] % self.size:
            raise InvalidError(f"the first axis of {whole} does not divide among {self.size} ranks")
        return (whole.shape[0] // self.size, *whole.shape[1:])


def _rows_of(src: View, dst: View) -> tuple[int, int, int, int, int, int]:
    """What an uneven exchange needs to know of its buffers."""
    row = math.prod(src.shape[1:])
    if not src.shape or not row:
        raise InvalidError(f"the array is {src}; need rows of at least one element")
    if not dst.shape or (dst.dtype, dst.shape[1:]) != (src.dtype, src.shape[1:]):
        raise InvalidError(f"out is {dst}; need rows like those of {src}")
    return src.address, dst.address, src.dtype, row, src.shape[0], dst.shape[0]
