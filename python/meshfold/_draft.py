"""Building a program: its arguments, results, sources, loops and branches."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from meshfold import _core
from meshfold._arrays import as_dtype, code_of
from meshfold._errors import InvalidError
from meshfold._mesh import split_shape
from meshfold._program import Program
from meshfold._tensor import Builder, Operand, Tensor

# What a loop or a branch may change: one tensor, or a tuple of them.
State = TypeVar("State", bound=Tensor | tuple[Tensor, ...])


class Draft:
    """A program that is being built, for a mesh such as "data=2,model=4", or of so many ranks.

    As in `jax.shard_map`, its tensors are one rank's blocks. A sharding has a word for each
    dimension: the axes that cut it, or "_" for none. A call that fails spoils the draft.
    """

    def __init__(self, shape: str | int) -> None:
        self._builder = Builder(_core.Draft(*split_shape(shape)))
        # The library reads a block's variables until it ends, which an exception can put off.
        self._variables: list[NDArray[np.uintp]] = []

    def argument(
        self, shape: Sequence[int], dtype: DTypeLike = "float32", sharding: str | None = None
    ) -> Tensor:
        """This rank's block of the next argument, whose global shape is given."""
        return self._builder.make("argument", code_of(as_dtype(dtype)), shape, sharding)

    def result(self, block: Tensor, sharding: str | None = None) -> None:
        """The next result, of which `block` is this rank's part."""
        self._builder.call("result", self._builder.handle(block), sharding)

    def update(self, argument: Tensor, block: Tensor) -> None:
        """The next result, sharded as `argument`, which is donated to it."""
        self._builder.call("update", *map(self._builder.handle, (argument, block)))

    def finish(self, *, passes: str | None = None) -> Program:
        program = Program.__new__(Program)
        program._adopt(self._builder.native.finish(passes), None)
        return program

    def constant(self, value: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
        return self._builder.constant(np.asarray(value, None if dtype is None else as_dtype(dtype)))

    def arange(self, count: int, dtype: DTypeLike = "int32") -> Tensor:
        return self._builder.make("iota", code_of(as_dtype(dtype)), count)

    def axis_index(self, axes: str | None = None) -> Tensor:
        """This rank's position along the axes, as a scalar int32."""
        return self._builder.make("axis_index", axes)

    def where(self, test: Tensor, yes: Operand, no: Operand) -> Tensor:
        like = yes if isinstance(yes, Tensor) else no
        if not isinstance(like, Tensor):
            raise InvalidError("one of the two choices must be a tensor, to give them a type")
        return self._builder.make(
            "select", self._builder.handle(test), like._operand(yes), like._operand(no)
        )

    def concatenate(self, parts: Sequence[Tensor], axis: int = 0) -> Tensor:
        handles = np.array([self._builder.handle(part) for part in parts], np.uintp)
        if not parts:
            raise InvalidError("there is nothing to concatenate")
        return self._builder.make("concatenate", _core.address_of(handles), len(parts), axis)

    def einsum(self, terms: str, a: Tensor, b: Tensor, dtype: DTypeLike | None = None) -> Tensor:
        """A product such as "bqd,bkd->bqk", whose type is `dtype` or else the factors'."""
        factors = map(self._builder.handle, (a, b))
        if dtype is None:
            return self._builder.make("einsum", terms, *factors)
        return self._builder.make("einsum_as", code_of(as_dtype(dtype)), terms, *factors)

    def attention(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        mask: Tensor | None = None,
        pair_bias: Tensor | None = None,
        scale: float | None = None,
    ) -> Tensor:
        """Evoformer attention on [batch, rows, positions, heads, head size]."""
        if scale == 0:
            raise InvalidError("scale is 0; leave it out for 1 / sqrt(head size)")
        biases = (
            None if bias is None else self._builder.handle(bias) for bias in (mask, pair_bias)
        )
        return self._builder.make(
            "attention", *map(self._builder.handle, (q, k, v)), *biases, scale or 0
        )

    def attention_backward(self, out: Tensor, d_out: Tensor) -> tuple[Tensor | None, ...]:
        """The gradients of q, k, v, mask and pair_bias; None for one that is absent or Boolean."""
        handles = np.zeros(5, np.uintp)
        self._builder.call(
            "attention_backward",
            *map(self._builder.handle, (out, d_out)),
            _core.address_of(handles),
        )
        return tuple(
            Tensor(self._builder, handle) if handle else None for handle in handles.tolist()
        )

    def for_loop(self, trips: int, body: Callable[[Tensor, State], State], state: State) -> State:
        """The state after `state = body(trip, state)` for each trip, counted from 0."""
        block = self._open(state)
        trip = self._builder.make("for", trips, *block.place)
        block.write(body(trip, block.read()))
        return block.end()

    def while_loop(
        self, test: Callable[[State], Tensor], body: Callable[[State], State], state: State
    ) -> State:
        block = self._open(state)
        self._builder.call("while", *block.place)
        self._builder.call("do", self._builder.handle(test(block.read())))
        block.write(body(block.read()))
        return block.end()

    def cond(
        self,
        test: Tensor,
        yes: Callable[[State], State],
        no: Callable[[State], State],
        state: State,
    ) -> State:
        """`yes(state)` or `no(state)`, each of which keeps the state's shapes and types."""
        return self._branch("if", test, [yes, no], state)

    def switch(
        self, index: Tensor, branches: Sequence[Callable[[State], State]], state: State
    ) -> State:
        """The same for the branch that a scalar int32 numbers, or else the last."""
        return self._branch("switch", index, branches, state)

    def _branch(
        self, kind: str, choice: Tensor, branches: Sequence[Callable[[State], State]], state: State
    ) -> State:
        block = self._open(state)
        self._builder.call(kind, self._builder.handle(choice), *block.place)
        for number, branch in enumerate(branches):
            if number:
                self._builder.call("else")
            block.write(branch(block.read()))
        return block.end()

    def _open(self, state: State) -> "_Block[State]":
        block = _Block(self._builder, state)
        self._variables.append(block.variables)
        return block


class _Block(Generic[State]):
    """The variables of a loop or a branch, in an array that the library reads and writes."""

    def __init__(self, builder: Builder, state: State) -> None:
        self._builder, self._single = builder, isinstance(state, Tensor)
        self.variables = np.array(self._handles(state), np.uintp)
        self.place = _core.address_of(self.variables), len(self.variables)

    def _handles(self, state: State) -> list[int]:
        tensors = state if isinstance(state, tuple | list) else [state]
        return [self._builder.handle(tensor) for tensor in tensors]

    def read(self) -> State:
        tensors = tuple(Tensor(self._builder, handle) for handle in self.variables.tolist())
        return cast(State, tensors[0] if self._single else tensors)

    def write(self, state: State) -> None:
        handles = self._handles(state)
        if len(handles) != len(self.variables):
            raise InvalidError(
                f"the state had {len(self.variables)} tensors, and now has {len(handles)}"
            )
        self.variables[:] = handles

    def end(self) -> State:
        self._builder.call("end")
        return self.read()
