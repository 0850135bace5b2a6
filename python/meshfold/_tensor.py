"""The values of a draft, with NumPy's names where it has them."""

from __future__ import annotations

import math
import string
from collections.abc import Callable, Iterable, Sequence
from types import EllipsisType
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from meshfold import _core
from meshfold._arrays import as_dtype, code_of, describe, dtype_of
from meshfold._call import Op, op_code
from meshfold._errors import InvalidError

Operand: TypeAlias = "Tensor | float | np.generic | NDArray[Any]"
Axes: TypeAlias = int | Sequence[int] | None
Index: TypeAlias = int | slice | EllipsisType | None


class Builder:
    """Makes the library's calls on one draft, and only with tensors of that draft."""

    def __init__(self, native: _core.Draft) -> None:
        self.native = native

    def call(self, name: str, *arguments: object) -> int:
        return self.native.build(name, *arguments)

    def make(self, name: str, *arguments: object) -> Tensor:
        return Tensor(self, self.call(name, *arguments))

    def handle(self, tensor: object) -> int:
        if not isinstance(tensor, Tensor):
            raise InvalidError(f"got a value of type {type(tensor).__name__}; need a tensor")
        if tensor._builder is not self:
            raise InvalidError(f"{tensor} belongs to another draft")
        return tensor._handle

    def constant(self, array: NDArray[Any]) -> Tensor:
        dense = np.require(array, None, ["C", "A"])
        return self.make("constant", code_of(dense.dtype), dense.shape, _core.address_of(dense))


def _operator(name: str, reflected: bool = False) -> Callable[[Tensor, Operand], Tensor]:
    def apply(self: Tensor, other: Operand) -> Tensor:
        left, right = (self._handle, self._operand(other))[:: -1 if reflected else 1]
        return self._builder.make("binary", left, name, right)

    return apply


def _operators(
    name: str,
) -> tuple[Callable[[Tensor, Operand], Tensor], Callable[[Tensor, Operand], Tensor]]:
    return _operator(name), _operator(name, reflected=True)


def _function(name: str) -> Callable[[Tensor], Tensor]:
    return lambda self: self.apply(name)


class Tensor:
    """One rank's block of a value. Shapes broadcast as in NumPy, but types never convert.

    A Python number takes the tensor's type. On integers, / and % truncate as C's do. `axes` are the
    mesh's, such as "x,y" or None for all; `axis` is the tensor's.
    """

    __array_ufunc__ = None  # so that NumPy leaves `array + tensor` to the tensor

    def __init__(self, builder: Builder, handle: int) -> None:
        self._builder, self._handle = builder, handle
        code, self.shape = builder.native.describe(handle)
        self.dtype = dtype_of(code)

    def __repr__(self) -> str:
        return f"<Tensor {describe(code_of(self.dtype), self.shape)}>"

    def __bool__(self) -> bool:
        raise InvalidError(f"{self} has no value yet; use the draft's where or cond")

    def _make(self, name: str, *arguments: object) -> Tensor:
        return self._builder.make(name, self._handle, *arguments)

    def _operand(self, value: object, dtype: DTypeLike | None = None) -> int:
        """The handle of a tensor, an array or a number."""
        if isinstance(value, np.ndarray | np.generic):
            value = self._builder.constant(np.asarray(value))
        elif isinstance(value, int | float):
            # A double would round the largest integers.
            exact = dtype or (isinstance(value, int) and self.dtype.name in ("int64", "uint64"))
            value = (
                self._builder.constant(np.array(value, dtype or self.dtype))
                if exact
                else self._make("scalar", value)
            )
        return self._builder.handle(value)

    # ---- Elementwise ----

    def apply(self, function: str, other: Operand | None = None) -> Tensor:
        """StableHLO's or CHLO's function of one or two operands, such as "erf" or "maximum"."""
        if other is None:
            return self._builder.make("unary", function, self._handle)
        return self._make("binary", function, self._operand(other))

    __add__, __radd__ = _operators("+")
    __sub__, __rsub__ = _operators("-")
    __mul__, __rmul__ = _operators("*")
    __truediv__, __rtruediv__ = _operators("/")
    __mod__, __rmod__ = _operators("%")
    __pow__, __rpow__ = _operators("pow")
    __and__, __rand__ = _operators("&")
    __or__, __ror__ = _operators("|")
    __xor__, __rxor__ = _operators("^")
    __lshift__, __rlshift__ = _operators("<<")
    __rshift__, __rrshift__ = _operators(">>")
    __lt__, __gt__ = _operators("<")
    __le__, __ge__ = _operators("<=")
    __eq__, __ne__ = _operator("=="), _operator("!=")  # type: ignore[assignment]
    __neg__, __abs__, __invert__ = _function("-"), _function("abs"), _function("~")
    exp, log, sqrt, tanh = _function("exp"), _function("log"), _function("sqrt"), _function("tanh")
    maximum, minimum = _operator("maximum"), _operator("minimum")

    def astype(self, dtype: DTypeLike) -> Tensor:
        return self._make("convert", code_of(as_dtype(dtype)))

    def bitcast(self, dtype: DTypeLike) -> Tensor:
        """The same bits. A narrower type adds a last axis, and a wider one takes it."""
        return self._make("bitcast", code_of(as_dtype(dtype)))

    # ---- Layout ----

    def reshape(self, *shape: int) -> Tensor:
        """One size may be -1."""
        if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0:
            shape = tuple(math.prod(self.shape) // known if size < 0 else size for size in shape)
        return self._make("reshape", shape)

    def broadcast_to(self, *shape: int) -> Tensor:
        return self._make("broadcast_to", shape)

    def transpose(self, *order: int) -> Tensor:
        return self._make("transpose", order or range(len(self.shape))[::-1])

    @property
    def T(self) -> Tensor:
        return self.transpose()

    def pad(
        self, axis: int, before: int, after: int, value: Operand = 0, between: int = 0
    ) -> Tensor:
        return self._make("pad", axis, self._operand(value), before, between, after)

    def shard(self, sharding: str) -> Tensor:
        """This rank's block of an array that every rank has whole."""
        return self._make("shard", sharding)

    def __getitem__(self, index: Index | tuple[Index, ...]) -> Tensor:
        """NumPy's basic indexing."""
        parts = list(index) if isinstance(index, tuple) else [index]
        if not all(isinstance(part, Index | np.integer) for part in parts):
            raise InvalidError("need integers, slices, ... and None; `take` indexes by a tensor")
        shape = np.broadcast_to(0, self.shape)[tuple(parts)].shape  # NumPy checks the index
        parts = [part for part in parts if part is not None]
        if ... in parts:
            at = parts.index(...)
            parts[at : at + 1] = [slice(None)] * (len(self.shape) - len(parts) + 1)
        picked = self
        for axis, (part, size) in enumerate(zip(parts, self.shape, strict=False)):
            chosen = range(size)[cast("int | slice", part)]
            span = range(chosen, chosen + 1) if isinstance(chosen, int) else chosen
            if span != range(size):
                start, limit = (
                    (min(span[0], span[-1]), max(span[0], span[-1]) + 1) if span else (0, 0)
                )
                picked = picked._make("slice", axis, start, limit, abs(span.step))
                picked = picked._make("reverse", axis) if span.step < 0 else picked
        return picked.reshape(*shape)

    # ---- Indexing by tensors. Reads are clamped, and what would be put outside is dropped. ----

    def dynamic_slice(self, start: Operand, size: int, axis: int = 0) -> Tensor:
        return self._make("dynamic_slice", axis, self._operand(start, "int64"), size)

    def dynamic_update(self, start: Operand, window: Tensor, axis: int = 0) -> Tensor:
        return self._make(
            "dynamic_update", axis, self._operand(start, "int64"), self._operand(window)
        )

    def take(self, indices: Operand, axis: int = 0) -> Tensor:
        return self._make("take", axis, self._operand(indices, "int64"))

    def take_along_axis(self, indices: Operand, axis: int = 0) -> Tensor:
        return self._make("take_along", axis, self._operand(indices, "int64"))

    def put(
        self, indices: Operand, updates: Operand, axis: int = 0, op: Op | None = None
    ) -> Tensor:
        """A copy in which `updates` replace what `take` would give, or are combined with it."""
        at, new = self._operand(indices, "int64"), self._operand(updates)
        return (
            self._make("accumulate", axis, at, op_code(op), new)
            if op
            else self._make("put", axis, at, new)
        )

    def argsort(self, axis: int = -1) -> Tensor:
        return self._make("argsort", axis)

    def top_k(self, k: int) -> tuple[Tensor, Tensor]:
        """The k greatest along the last axis, and their positions."""
        positions = np.zeros(1, np.uintp)
        values = self._make("top_k", k, _core.address_of(positions))
        return values, Tensor(self._builder, positions.item())

    # ---- Sums ----

    def __matmul__(self, other: Operand) -> Tensor:
        """Batch axes are alike on both sides, or on one alone."""
        right = Tensor(self._builder, self._operand(other))
        a, b = len(self.shape), len(right.shape)
        batch_a, batch_b = (
            string.ascii_uppercase[: max(a - 2, 0)],
            string.ascii_uppercase[: max(b - 2, 0)],
        )
        if batch_a and batch_b and a != b:
            raise InvalidError(f"{self} and {right} have different batch axes; use einsum")
        rows, columns = "m" * (a > 1), "n" * (b > 1)
        terms = f"{batch_a}{rows}k,{batch_b}k{columns}->{batch_a or batch_b}{rows}{columns}"
        return self._builder.make("einsum", terms, self._handle, right._handle)

    def reduce(self, op: Op, axis: Axes = None, keepdims: bool = False) -> Tensor:
        every = range(len(self.shape))
        axes = every if axis is None else axis if isinstance(axis, Sequence) else [axis]
        reduced = self._make("reduce", op_code(op), axes)
        if not keepdims:
            return reduced
        gone = {every[axis] for axis in axes}
        return reduced.reshape(*(1 if axis in gone else self.shape[axis] for axis in every))

    def sum(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        return self.reduce("sum", axis, keepdims)

    def mean(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        return self.reduce("mean", axis, keepdims)

    def max(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        return self.reduce("max", axis, keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        return self.reduce("min", axis, keepdims)

    def scan(self, op: Op = "sum", axis: int = -1) -> Tensor:
        """The running reduction, each element included."""
        return self._make("scan", op_code(op), axis)

    def pool(self, op: Op, window: Sequence[int], strides: Sequence[int] = ()) -> Tensor:
        return self._make("pool", op_code(op), window, strides)

    def convolve(
        self, kernel: Operand, strides: Sequence[int] = (), dilations: Sequence[int] = ()
    ) -> Tensor:
        """Of [batch, spatial..., features] with [spatial..., features of a group, outputs]."""
        return self._make("convolve", self._operand(kernel), strides, dilations)

    # ---- Collectives, among the ranks that differ only along `axes` ----

    def all_reduce(self, axes: str | None = None, op: Op = "sum") -> Tensor:
        return self._make("all_reduce", axes, op_code(op))

    def reduce_scatter(self, axes: str | None = None, op: Op = "sum", axis: int = 0) -> Tensor:
        return self._make("reduce_scatter", axes, op_code(op), axis)

    def all_gather(self, axes: str | None = None, axis: int = 0) -> Tensor:
        return self._make("all_gather", axes, axis)

    def all_to_all(self, axes: str | None = None, split: int = 0, join: int = 0) -> Tensor:
        return self._make("all_to_all", axes, split, join)

    def broadcast(self, axes: str | None = None) -> Tensor:
        """The block of the first of those ranks."""
        return self._make("collective_broadcast", axes)

    def permute(self, axes: str | None, pairs: Iterable[tuple[int, int]]) -> Tensor:
        """Sends along each (source, target). A rank that is no target gets zeros."""
        ends = np.array([(source, target) for source, target in pairs], np.intc).reshape(-1, 2)
        sources, targets = ends.T.copy()
        return self._make(
            "collective_permute",
            axes,
            _core.address_of(sources),
            _core.address_of(targets),
            len(ends),
        )

    def rotate(self, axes: str | None = None, offset: int = 1) -> Tensor:
        return self._make("rotate", axes, offset)

    def ragged_all_to_all(
        self,
        axes: str | None,
        into: Tensor,
        send_offsets: Operand,
        send_counts: Operand,
        recv_offsets: Operand,
        recv_counts: Operand,
    ) -> Tensor:
        """`into`, with some of its rows replaced by the peers'."""
        tables = map(self._operand, (send_offsets, send_counts, recv_offsets, recv_counts))
        return self._make("ragged_all_to_all", self._operand(into), axes, *tables)
