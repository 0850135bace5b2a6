"""The C API at the level of addresses. The headers in include/meshfold have the contracts.

An address is an integer, and None is NULL. Nothing here keeps a buffer alive.
"""

from collections.abc import Sequence
from typing import Final, TypeAlias, final

_Address: TypeAlias = int | None
# A cudaStream_t on a CUDA mesh; on a CPU mesh None to block, or a request to start the call.
_Stream: TypeAlias = int | Request | None
# (src, dst, count, dtype)
_Operand: TypeAlias = tuple[_Address, _Address, int, int]
# (group, buffer, count, dtype, peer, SEND or RECV)
_Transfer: TypeAlias = tuple[Group, _Address, int, int, int, int]
# An entry for each rank, or the address of an array of size_t.
_Counts: TypeAlias = Sequence[int] | _Address

VERSION: Final[str]
CUDA_ARCHITECTURES: Final[str]
# Codes by short name: "bool", "i8", "bf16", "f8e4m3", ... and "sum", "prod", "mean", "and", ...
DTYPES: Final[dict[str, int]]
OPS: Final[dict[str, int]]
SEND: Final[int]
RECV: Final[int]

# ---- Meshes ----

@final
class Options:
    def __new__(
        cls,
        *,
        rank: int | None = None,
        size: int | None = None,
        job: str | None = None,
        cuda: bool = False,
        timeout: float | None = None,
        gpu: int | None = None,
        max_blocks: int | None = None,
        trap: bool = False,
    ) -> Options: ...

@final
class Relay:
    """Becomes the network of `options`. Threads take its transfers, and finish each once."""

    def __new__(cls, options: Options, node: int, /) -> Relay: ...
    # Waits for (ticket, buffer, peer, tag, SEND or RECV). None once it is closed and empty.
    def take(self) -> tuple[int, memoryview, int, int, int] | None: ...
    def finish(self, ticket: int, error: str | None, /) -> None: ...
    def close(self) -> None: ...

@final
class Mesh:
    @property
    def rank(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def gpu(self) -> int: ...
    @property
    def closed(self) -> bool: ...
    def group(self, axes: str | None, /) -> Group: ...
    def create_group(self, ranks: Sequence[int], /) -> Group: ...
    def allocate(self, size: int, /) -> Allocation: ...
    def check(self) -> None: ...
    def abort(self, reason: str | None, /) -> None: ...
    def close(self) -> None: ...

def create_mesh(shape: str | None, options: Options, /) -> Mesh: ...
def create_meshes(shape: str | None, options: Options, size: int, /) -> list[Mesh]: ...

@final
class Allocation:
    @property
    def address(self) -> int: ...

@final
class Request:
    keep: object  # such as the buffers: a request that is dropped finishes before it lets go
    def __new__(cls, mesh: Mesh, /) -> Request: ...
    def is_done(self) -> bool: ...
    def wait_for(self, seconds: float, /) -> bool: ...
    def finish(self) -> None: ...

# ---- Groups ----

@final
class Group:
    @property
    def rank(self) -> int: ...
    @property
    def size(self) -> int: ...
    def close(self) -> None: ...
    def refuse(self, stream: _Stream, /) -> None: ...
    def barrier(self, stream: _Stream, /) -> None: ...
    def all_reduce(
        self, src: _Address, dst: _Address, count: int, dtype: int, op: int, stream: _Stream, /
    ) -> None: ...
    def reduce(
        self,
        src: _Address,
        dst: _Address,
        count: int,
        dtype: int,
        op: int,
        root: int,
        stream: _Stream,
        /,
    ) -> None: ...
    def reduce_scatter(
        self,
        src: _Address,
        dst: _Address,
        count_per_rank: int,
        dtype: int,
        op: int,
        stream: _Stream,
        /,
    ) -> None: ...
    def all_gather(
        self, src: _Address, dst: _Address, count_per_rank: int, dtype: int, stream: _Stream, /
    ) -> None: ...
    def broadcast(
        self, src: _Address, dst: _Address, count: int, dtype: int, root: int, stream: _Stream, /
    ) -> None: ...
    def all_to_all(
        self, src: _Address, dst: _Address, count_per_rank: int, dtype: int, stream: _Stream, /
    ) -> None: ...
    def all_to_all_v(
        self,
        src: _Address,
        send_counts: _Counts,
        send_offsets: _Counts,
        dst: _Address,
        recv_counts: _Counts,
        recv_offsets: _Counts,
        dtype: int,
        stream: _Stream,
        /,
    ) -> None: ...
    def all_to_all_uneven(
        self,
        src: _Address,
        dst: _Address,
        dtype: int,
        row_length: int,
        src_capacity: int,
        dst_capacity: int,
        send_counts: _Counts,
        send_offsets: _Counts,
        recv_counts: _Counts,
        recv_offsets: _Counts,
        counts_on_device: bool,
        packed_counts: _Address,
        packed_offsets: _Address,
        stream: _Stream,
        /,
    ) -> None: ...
    def all_reduce_many(
        self, operands: Sequence[_Operand], op: int, stream: _Stream, /
    ) -> None: ...
    def permute(
        self,
        operands: Sequence[_Operand],
        sources: Sequence[int],
        targets: Sequence[int],
        stream: _Stream,
        /,
    ) -> None: ...
    def send(
        self, src: _Address, count: int, dtype: int, peer: int, stream: _Stream, /
    ) -> None: ...
    def recv(
        self, dst: _Address, count: int, dtype: int, peer: int, stream: _Stream, /
    ) -> None: ...

def send_recv(transfers: Sequence[_Transfer], stream: _Stream, /) -> None: ...

# ---- Arrays ----

_Shape: TypeAlias = tuple[int, ...]

def address_of(contiguous: object, /) -> int: ...

# (address, shape, (kind, bits, lanes), whether dense, whether writable)
def read_dlpack(capsule: object, /) -> tuple[int, _Shape, tuple[int, int, int], bool, bool]: ...
def write_dlpack(
    owner: object, address: int, shape: _Shape, kind: int, bits: int, gpu: int, /
) -> object: ...

# ---- CUDA, in a build that has it ----

@final
class CudaResource:
    @property
    def address(self) -> int: ...

def create_stream(gpu: int, /) -> CudaResource: ...
def allocate_on_gpu(gpu: int, size: int, /) -> CudaResource: ...
def synchronize(gpu: int, stream: int, /) -> None: ...
def copy(gpu: int, dst: int, src: int, size: int, stream: int, /) -> None: ...

# ---- Programs ----

@final
class Program:
    # (ranks, mesh, warning, argument count, result count)
    def summarize(self) -> tuple[int, str | None, str | None, int, int]: ...
    # (dtype, global shape, shape, offset)
    def shard(
        self, is_result: bool, index: int, rank: int, /
    ) -> tuple[int, _Shape, _Shape, _Shape]: ...
    def donated_to(self, argument: int, /) -> int | None: ...
    def explain(self) -> str: ...

@final
class Executable:
    # The arguments' buffers, and then the results'.
    def run(self, buffers: Sequence[int], stream: int | None, /) -> None: ...
    def prepare(self, buffers: Sequence[int], stream: int | None, /) -> None: ...

@final
class Draft:
    def __new__(cls, shape: str | None, ranks: int, /) -> Draft: ...
    # A call of builder.h, named without its prefix. Tensors and arrays are addresses.
    def build(self, name: str, /, *arguments: object) -> int: ...
    def describe(self, tensor: int, /) -> tuple[int, _Shape]: ...
    def finish(self, passes: str | None, /) -> Program: ...

def parse_program(text: bytes, passes: str | None, /) -> Program: ...
def compile_program(program: Program, mesh: Mesh, stream: int | None, /) -> Executable: ...

# ---- Attention ----

# (address, dtype, strides)
_View: TypeAlias = tuple[_Address, int, tuple[int, ...]] | None
# (backward, on a GPU, batch, rows, queries, heads, head_size, keys, scale, deterministic, threads,
# statistics, views). The views are in the order of mfl_attention's, and the last may be left out.
_Attention: TypeAlias = tuple[
    bool, bool, int, int, int, int, int, int, float, bool, int, _Address, tuple[_View, ...]
]
# (to columns, batch, rows, columns, channels, by_rows, by_columns)
_Switch: TypeAlias = tuple[bool, int, int, int, int, _View, _View]

def attention_workspace(call: _Attention, /) -> int: ...
def attend(call: _Attention, workspace: _Address, size: int, stream: _Stream, /) -> None: ...
def axial_attention_workspace(group: Group, call: _Attention, /) -> int: ...
def axial_attend(
    group: Group, call: _Attention, workspace: _Address, size: int, stream: _Stream, /
) -> None: ...
def axial_switch_workspace(group: Group, call: _Switch, /) -> int: ...
def axial_switch(
    group: Group, call: _Switch, workspace: _Address, size: int, stream: _Stream, /
) -> None: ...
