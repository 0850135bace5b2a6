"""Programs, and one rank's executable."""

import os
import threading
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshfold import _core, _trees
from meshfold._arrays import Stream, View, code_of, describe, stream_address, to_numpy
from meshfold._errors import Error, InvalidError, UnsupportedError
from meshfold._layout import Layout, read_layout
from meshfold._local import LocalRanks
from meshfold._mesh import Device, Mesh


class Program:
    """What every rank computes: StableHLO text, an export from JAX, or a finished draft.

    An export takes and returns its function's pytrees. Any other takes an array for each argument,
    and returns one array or a tuple of them. `arguments` and `results` list the arrays in order.
    """

    def __init__(self, text: str | bytes, *, passes: str | None = None) -> None:
        encoded = text.encode() if isinstance(text, str) else text
        self._adopt(_core.parse_program(encoded, passes), encoded)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, passes: str | None = None) -> "Program":
        try:
            return cls(Path(path).read_bytes(), passes=passes)
        except Error as error:
            raise type(error)(f"{path}: {error}") from None

    def _adopt(self, native: _core.Program, text: bytes | None) -> None:
        self._native, self._text = native, text
        self.ranks, self.mesh_shape, warning, arguments, results = native.summarize()
        self.arguments = tuple(read_layout(native, False, i, self.ranks) for i in range(arguments))
        self.results = tuple(read_layout(native, True, i, self.ranks) for i in range(results))
        # The result that each donated argument may share its array with.
        self.donations = {
            i: to for i in range(arguments) if (to := native.donated_to(i)) is not None
        }
        trees = _trees.read_header(text or b"", arguments, results)
        self._from_jax = trees is not None
        plain = _trees.flat(arguments), _trees.LEAF if results == 1 else _trees.flat(results)
        self._argument_tree, self._result_tree = trees or plain
        self._lock = threading.Lock()
        self._local: dict[tuple[int, Device], LocalRanks] = {}
        if warning:
            warnings.warn(warning, stacklevel=3)

    def __repr__(self) -> str:
        counts = f"{len(self.arguments)} arguments, {len(self.results)} results"
        return f"<Program: {self.ranks} ranks, {counts}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the text, for `Program.load` or `meshfold run`."""
        if self._text is None:
            raise UnsupportedError("a program that was built from a draft has no text to save")
        Path(path).write_bytes(self._text)

    def explain(self) -> str:
        """Each collective, and what the passes did and why."""
        return self._native.explain()

    def __call__(self, *arguments: Any, device: Device = "cpu") -> Any:
        """Runs every rank in this process, from global host arrays to global NumPy arrays.

        The first call on a device compiles.
        """
        classes: _trees.Classes = {}
        arrays = self._global_arrays(arguments, classes)
        key = os.getpid(), device  # a forked child has none of its parent's threads
        with self._lock:
            ranks = self._local.pop(key, None) or LocalRanks(
                self._native, self.ranks, self.arguments, self.results, device
            )
            results = ranks.run(arrays)
            self._local[key] = ranks  # not after a failure, which is for good
        return _trees.unflatten(self._result_tree, iter(results), classes)

    def shard(self, rank: int, *arguments: Any) -> tuple[Any, ...]:
        """Copies of one rank's blocks of global host arrays, nested alike."""
        if not 0 <= rank < self.ranks:
            raise InvalidError(f"rank is {rank}; the program has {self.ranks} ranks")
        classes: _trees.Classes = {}
        arrays = zip(self.arguments, self._global_arrays(arguments, classes), strict=True)
        blocks = (array[layout.index(rank)].copy() for layout, array in arrays)
        return tuple(_trees.unflatten(self._argument_tree, blocks, classes))

    def compile(self, mesh: Mesh, *, stream: Stream = None) -> "Executable":
        """Plans the program for this rank. It is collective over the mesh."""
        return Executable(self, mesh, stream)

    def _global_arrays(self, arguments: Any, classes: _trees.Classes) -> list[NDArray[Any]]:
        leaves = _trees.flatten(self._argument_tree, arguments, "arguments", classes)
        arrays = []
        for (path, leaf), layout in zip(leaves, self.arguments, strict=True):
            array = to_numpy(leaf, path)
            if array.dtype != layout.dtype and (self._from_jax or type(leaf) in (int, float)):
                array = _narrow(array, layout.dtype, path, weak=type(leaf) in (int, float))
            if (array.dtype, array.shape) != (layout.dtype, layout.shape):
                need = describe(code_of(layout.dtype), layout.shape)
                given = f"{array.dtype}[{','.join(map(str, array.shape))}]"
                raise InvalidError(f"{path} is {given}; need {need}")
            arrays.append(array)
        return arrays


def _narrow(array: NDArray[Any], dtype: np.dtype[Any], path: str, weak: bool) -> NDArray[Any]:
    """As in JAX, 64 bits become 32, and a Python number takes the argument's type."""
    integers = dtype.kind in "iu"
    if weak:
        allowed = dtype.kind != "b" and not (integers and array.dtype.kind == "f")
    else:
        allowed = (array.dtype.kind, array.dtype.itemsize, dtype.itemsize) == (dtype.kind, 8, 4)
    if not allowed:
        return array
    narrowed = array.astype(dtype)
    if integers and not np.array_equal(narrowed, array):
        raise InvalidError(f"{path} has values that do not fit {dtype}")
    return narrowed


class Executable:
    """One rank's plan for a program, with its working memory."""

    def __init__(self, program: Program, mesh: Mesh, stream: Stream) -> None:
        self._program, self._mesh = program, mesh
        address = stream_address(stream, mesh._mesh.gpu)
        self._native = _core.compile_program(program._native, mesh._mesh, address)

    def __call__(self, *blocks: Any, out: Any = None, stream: Stream = None) -> Any:
        """Runs on this rank's blocks, uncopied. It is collective, and a failure aborts the mesh.

        `out` is nested as the results are, and is needed on a GPU. A donated argument may be its
        result's `out`.
        """
        program = self._program
        classes: _trees.Classes = {}
        try:
            address = stream_address(stream, self._mesh._mesh.gpu)
            if out is None and program.results and self._mesh.gpu is not None:
                raise InvalidError("on a GPU, pass out for the results")
            given = _trees.flatten(program._argument_tree, blocks, "arguments", classes)
            views = self._views(given, program.arguments, address, writing=False)
            if out is None:
                fresh = (np.empty(result.block_shape, result.dtype) for result in program.results)
                out = _trees.unflatten(program._result_tree, fresh, classes)
            results = _trees.flatten(program._result_tree, out, "out", classes)
            views += self._views(results, program.results, address, writing=True)
        except Exception as error:
            self._mesh._abandon("a run", error)
            raise
        self._native.run([view.address for view in views], address)
        return out

    def _views(
        self,
        leaves: Iterable[tuple[str, Any]],
        layouts: Iterable[Layout],
        stream: int,
        writing: bool,
    ) -> list[View]:
        views = []
        for (path, leaf), layout in zip(leaves, layouts, strict=True):
            view = View(leaf, path, self._mesh._mesh.gpu, stream, writing)
            code = code_of(layout.dtype)
            if (view.dtype, view.shape) != (code, layout.block_shape):
                need = describe(code, layout.block_shape)
                raise InvalidError(f"{path} is {view}; need this rank's block, {need}")
            views.append(view)
        return views
