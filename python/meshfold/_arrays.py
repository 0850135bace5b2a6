"""Arrays of any library as addresses, without copies."""

import functools
import math
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meshfold import _core
from meshfold._errors import InvalidError

# NumPy's, or anything with the buffer protocol or DLPack.
Array: TypeAlias = object
Shape: TypeAlias = tuple[int, ...]


class _HasCudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


Stream: TypeAlias = int | _HasCudaStream | None

HOST = -1  # in place of a GPU's ordinal

# For each element type: Meshfold's name, NumPy's or ml_dtypes', and DLPack's kind and bits.
_TYPES = [
    ("bool", "bool", 6, 8),
    *((f"i{bits}", f"int{bits}", 0, bits) for bits in (8, 16, 32, 64)),
    *((f"u{bits}", f"uint{bits}", 1, bits) for bits in (8, 16, 32, 64)),
    *((f"f{bits}", f"float{bits}", 2, bits) for bits in (16, 32, 64)),
    ("bf16", "bfloat16", 4, 16),
    ("f8e4m3", "float8_e4m3fn", 10, 8),
    ("f8e5m2", "float8_e5m2", 12, 8),
]
NAMES = {_core.DTYPES[short]: name for short, name, _, _ in _TYPES}
_CODES = {name: code for code, name in NAMES.items()}
_TO_DLPACK = {_core.DTYPES[short]: (kind, bits) for short, _, kind, bits in _TYPES}
_FROM_DLPACK = {(*form, 1): code for code, form in _TO_DLPACK.items()}
_DLPACK_CUDA = 2
_DLPACK_HOSTS = (1, 3)  # pageable and pinned memory
_DLPACK_DEFAULT_STREAM = 1


@functools.cache
def code_of(dtype: np.dtype[Any]) -> int:
    if not dtype.isnative or dtype.name not in _CODES:
        raise InvalidError(f"the type {dtype} is not supported; need one of {', '.join(_CODES)}")
    return _CODES[dtype.name]


@functools.cache
def dtype_named(name: str) -> np.dtype[Any]:
    if name.startswith(("bfloat", "float8")):
        import ml_dtypes  # noqa: F401 - it teaches NumPy these names
    return np.dtype(name)


def dtype_of(code: int) -> np.dtype[Any]:
    return dtype_named(NAMES[code])


def as_dtype(dtype: Any) -> np.dtype[Any]:
    return dtype_named(dtype) if isinstance(dtype, str) else np.dtype(dtype)


def describe(code: int, shape: Shape) -> str:
    return f"{NAMES[code]}[{','.join(map(str, shape))}]"


def stream_address(stream: Stream, gpu: int) -> int:
    if stream is None:
        return 0
    if gpu == HOST:
        raise InvalidError(f"stream is {stream!r}, but the mesh is on the CPU")
    if isinstance(stream, int):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return stream.__cuda_stream__()[1]
    raise InvalidError(f"stream is {stream!r}; need an integer or an object with __cuda_stream__")


def _place(gpu: int) -> str:
    return "the CPU" if gpu == HOST else f"GPU {gpu}"


class View:
    """A dense array in the memory of one device. The memory lasts as long as the view."""

    __slots__ = ("_holder", "address", "array", "count", "dtype", "shape")
    _holder: object
    address: int
    count: int
    dtype: int
    shape: Shape

    def __init__(self, array: Any, role: str, gpu: int, stream: int, writing: bool) -> None:
        self.array = array
        host = array if type(array) is np.ndarray else _through_buffer(array, role)
        if host is None:
            place, dense, writable = self._read_dlpack(role, stream)
        else:
            flags = host.flags
            place, dense, writable = HOST, flags.c_contiguous, flags.writeable
            self._holder, self.shape, self.count = host, host.shape, host.size
            self.dtype = code_of(host.dtype)
            self.address = _core.address_of(host) if dense else 0
        if place != gpu:
            raise InvalidError(f"{role} is on {_place(place)}, but the mesh is on {_place(gpu)}")
        if not dense:
            raise InvalidError(f"{role} is not contiguous in row-major order")
        if writing and not writable:
            raise InvalidError(f"{role} is read-only")

    def _read_dlpack(self, role: str, stream: int) -> tuple[int, bool, bool]:
        kind, device = self.array.__dlpack_device__()
        if kind != _DLPACK_CUDA and kind not in _DLPACK_HOSTS:
            raise InvalidError(f"{role} is on DLPack device {kind}; need the CPU or a CUDA GPU")
        # The producer makes this stream wait for what it has queued on its own.
        on = {"stream": stream or _DLPACK_DEFAULT_STREAM} if kind == _DLPACK_CUDA else {}
        try:
            self._holder = self.array.__dlpack__(max_version=(1, 0), copy=False, **on)
        except TypeError:  # from before version 1
            self._holder = self.array.__dlpack__(**on)
        self.address, self.shape, form, dense, writable = _core.read_dlpack(self._holder)
        if form not in _FROM_DLPACK:
            name = getattr(self.array, "dtype", form)
            raise InvalidError(f"{role} has the type {name}, which is not supported")
        self.dtype, self.count = _FROM_DLPACK[form], math.prod(self.shape)
        # JAX's arrays are immutable, but do not tell DLPack so.
        writable = writable and not hasattr(self.array, "at")
        return device if kind == _DLPACK_CUDA else HOST, dense, writable

    def __str__(self) -> str:
        return describe(self.dtype, self.shape)


def _through_buffer(array: Any, role: str) -> NDArray[Any] | None:
    """None for an array that has DLPack instead."""
    if isinstance(array, np.ndarray):
        return np.asarray(array)
    if isinstance(array, np.generic):
        return np.broadcast_to(array, ())  # read-only, since it is a copy
    if hasattr(array, "__dlpack__"):
        return None
    try:
        return np.asarray(memoryview(array))
    except TypeError:
        raise InvalidError(
            f"{role} is a {type(array).__name__}; need an array with the buffer protocol or DLPack"
        ) from None


class _HostMemory:
    """The base of an array, which thereby keeps `owner` alive."""

    def __init__(self, owner: object, address: int, size: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": (size,),
            "typestr": "|u1",
        }


def host_array(owner: object, address: int, shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
    memory = _HostMemory(owner, address, math.prod(shape) * dtype.itemsize)
    return np.asarray(memory).view(dtype).reshape(shape)


def to_numpy(array: Any, role: str) -> NDArray[Any]:
    """A host array, with whatever strides."""
    if hasattr(array, "__array__") or not hasattr(array, "__dlpack__"):
        return np.asarray(array)
    view = View(array, role, HOST, 0, writing=False)
    return host_array(view, view.address, view.shape, dtype_of(view.dtype))


class DeviceArray:
    """GPU memory of a mesh. Pass it to the mesh's calls, or to a library's `from_dlpack`."""

    def __init__(
        self, owner: _core.Allocation, gpu: int, shape: Shape, dtype: np.dtype[Any]
    ) -> None:
        self._owner, self._gpu = owner, gpu
        self.shape, self.dtype = shape, dtype

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The array has no stream of its own, so ordering is left to its users."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a mesh's array is only shared where it lies, never copied")
        form = _TO_DLPACK[code_of(self.dtype)]
        return _core.write_dlpack(self._owner, self._owner.address, self.shape, *form, self._gpu)

    def __repr__(self) -> str:
        return f"<DeviceArray {describe(code_of(self.dtype), self.shape)} on GPU {self._gpu}>"
