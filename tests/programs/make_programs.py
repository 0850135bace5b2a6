"""Generate StableHLO test programs from jax.shard_map, with inputs and expected results.

Usage: python make_programs.py [OUTPUT_DIR]

Each case becomes NAME/ holding program.mlir, in0.npy.. and out0.npy.. (global
arrays, in the order of @main's arguments and results). manifest.json describes
the cases. bfloat16 is stored as NumPy stores it: two raw bytes per element, dtype V2.
"""

from __future__ import annotations

import json
import math
import shutil
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.random import Generator
from numpy.typing import DTypeLike, NDArray

MAX_CASE_BYTES = 300_000
MASKED_LOGIT = -1e9

Arrays = tuple[Array, ...]
Pairs = list[tuple[int, int]]


class Spelling(StrEnum):
    """How a program is printed."""

    DEFAULT = "default"  # lower().as_text()
    GENERIC = "generic"  # MLIR's generic op form
    DEBUG = "debug_info"  # lower().as_text(debug_info=True)
    GSPMD = "gspmd"  # jax_use_shardy_partitioner=False
    EXPORT = "export"  # jax.export.export(...).mlir_module()


@dataclass(frozen=True)
class Program:
    """A function of global arrays, and the arrays to call it with."""

    mesh: Mesh
    function: Callable[..., Any]
    inputs: Sequence[NDArray | Array]
    reference: Callable[..., Any] | None = None  # the same mathematics, unsharded
    runs_on_cpu: bool = True  # if not, the reference supplies the expected results


Builder = Callable[[Generator], Program]


@dataclass(frozen=True)
class Case:
    spelling: Spelling
    x64: bool  # whether 64-bit types are allowed
    build: Builder

    @property
    def name(self) -> str:
        return self.build.__name__


CASES: list[Case] = []


def case(spelling: Spelling = Spelling.DEFAULT, x64: bool = False) -> Callable[[Builder], Builder]:
    """Register a builder; its name and docstring name and describe the case."""

    def register(build: Builder) -> Builder:
        CASES.append(Case(spelling, x64, build))
        return build

    return register


# ---- Meshes, inputs and shared model pieces ----


def make_mesh(order: Sequence[int] | None = None, **axes: int) -> Mesh:
    ids = range(math.prod(axes.values())) if order is None else order
    devices = np.array([jax.devices()[i] for i in ids])
    return Mesh(devices.reshape(tuple(axes.values())), tuple(axes))


def sharded(mesh: Mesh, in_specs: Any, out_specs: Any, **options: Any) -> Callable[..., Any]:
    return partial(jax.shard_map, mesh=mesh, in_specs=in_specs, out_specs=out_specs, **options)


def place(mesh: Mesh, specs: Sequence[P], arrays: Sequence[NDArray]) -> list[Array]:
    """Shard inputs before lowering, which puts sharding attributes on @main's arguments."""
    return [jax.device_put(a, NamedSharding(mesh, s)) for a, s in zip(arrays, specs, strict=True)]


def normal(rng: Generator, *shape: int, dtype: DTypeLike = np.float32) -> NDArray:
    return rng.standard_normal(shape).astype(dtype)


def weights(rng: Generator, *shape: int, dtype: DTypeLike = np.float32) -> NDArray:
    """Matrices (the last two dimensions) scaled to keep activations near unit size."""
    return (rng.standard_normal(shape) / math.sqrt(shape[-2])).astype(dtype)


def integers(rng: Generator, *shape: int) -> NDArray:
    return rng.integers(-1000, 1000, shape, dtype=np.int32)


def ring(size: int, step: int = 1) -> Pairs:
    return [(i, (i + step) % size) for i in range(size)]


def shift(size: int, step: int = 1) -> Pairs:
    """A ring without the wrap-around, so the ranks at one end receive zeros."""
    return [(i, i + step) for i in range(size) if 0 <= i + step < size]


def layer_norm(x: Array) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt((centred * centred).mean(-1, keepdims=True) + 1e-5)


def mlp_loss(params: Arrays, x: Array, y: Array) -> Array:
    w1, b1, w2 = params
    return jnp.mean((jnp.tanh(x @ w1 + b1) @ w2 - y) ** 2)


def sgd(params: Arrays, grads: Arrays) -> Arrays:
    return tuple(p - 0.5 * g for p, g in zip(params, grads, strict=True))


def train_step(w1: Array, b1: Array, w2: Array, x: Array, y: Array) -> Arrays:
    loss, grads = jax.value_and_grad(mlp_loss)((w1, b1, w2), x, y)
    return loss, *sgd((w1, b1, w2), grads)


def attention(q: Array, k: Array, v: Array, causal: bool = False) -> Array:
    """Attention over [head, position, feature] arrays."""
    logits = jnp.einsum("hqd,hkd->hqk", q, k) / math.sqrt(q.shape[-1])
    if causal:
        position = jnp.arange(q.shape[1])
        logits = jnp.where(position[:, None] >= position, logits, MASKED_LOGIT)
    return jnp.einsum("hqk,hkd->hqd", jax.nn.softmax(logits), v)


def softmax_start(q: Array) -> Arrays:
    """The running (maximum, denominator, numerator) of an online softmax."""
    zeros = jnp.zeros_like(q[..., :1])
    return zeros - jnp.inf, zeros, jnp.zeros_like(q)


def softmax_step(
    state: Arrays, q: Array, k: Array, v: Array, visible: Array | None = None
) -> Arrays:
    peak, total, result = state
    logits = jnp.einsum("hqd,hkd->hqk", q, k) / math.sqrt(q.shape[-1])
    if visible is not None:
        logits = jnp.where(visible, logits, MASKED_LOGIT)
    new_peak = jnp.maximum(peak, logits.max(-1, keepdims=True))
    decay, p = jnp.exp(peak - new_peak), jnp.exp(logits - new_peak)
    total = total * decay + p.sum(-1, keepdims=True)
    return new_peak, total, result * decay + jnp.einsum("hqk,hkd->hqd", p, v)


def with_halo(x: Array, axis_name: str, dim: int) -> Array:
    """Extend x by one slice from each neighbour; the edge of the domain gets zeros."""
    size = lax.axis_size(axis_name)
    before = lax.ppermute(lax.slice_in_dim(x, -1, None, axis=dim), axis_name, shift(size, 1))
    after = lax.ppermute(lax.slice_in_dim(x, 0, 1, axis=dim), axis_name, shift(size, -1))
    return jnp.concatenate([before, x, after], dim)


def jacobi(padded: Array) -> Array:
    return 0.25 * (padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:])


def moe_layer(
    x: Array, router: Array, w_in: Array, w_out: Array, axis: str, capacity: int
) -> Arrays:
    """Switch-style top-1 routing. Returns the output and the local tokens kept per expert."""
    gates = jax.nn.softmax(x @ router)
    chosen = jax.nn.one_hot(gates.argmax(-1), router.shape[1], dtype=jnp.int32)
    slot = jnp.cumsum(chosen, 0) * chosen - 1
    dispatch = jax.nn.one_hot(slot, capacity)  # tokens past an expert's capacity are dropped
    tokens = lax.all_to_all(jnp.einsum("tec,td->ecd", dispatch, x), axis, 0, 1, tiled=True)
    tokens = lax.all_to_all(jax.nn.relu(tokens @ w_in) @ w_out, axis, 1, 0, tiled=True)
    output = jnp.einsum("tec,ecd->td", dispatch * gates[..., None], tokens)
    return output, jnp.minimum(chosen.sum(0), capacity)


def gated_attention(
    x: Array, mask: Array, w: Array, heads: int, bias: Array | None = None
) -> Array:
    """Evoformer attention along dimension 1 of x; w stacks the q, k, v, gate and output weights."""
    q, k, v, gate = ((layer_norm(x) @ w[i]).reshape(*x.shape[:2], heads, -1) for i in range(4))
    logits = jnp.einsum("bqhd,bkhd->bhqk", q, k) / math.sqrt(q.shape[-1])
    if bias is not None:
        logits += bias
    logits = jnp.where(mask[:, None, None, :] > 0, logits, MASKED_LOGIT)
    mixed = jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(logits), v) * jax.nn.sigmoid(gate)
    return x + mixed.reshape(x.shape) @ w[4]


def pair_bias(pair: Array, w: Array) -> Array:
    return jnp.einsum("qkc,ch->hqk", layer_norm(pair), w)


def column_attention(x: Array, mask: Array, w: Array, heads: int) -> Array:
    return gated_attention(x.swapaxes(0, 1), mask.T, w, heads).swapaxes(0, 1)


def ragged_inputs(rng: Generator, groups: int, size: int, most: int, width: int) -> list[NDArray]:
    """Operands of ragged_all_to_all in which each rank sends 0 to `most` rows to each peer."""
    send = rng.integers(0, most + 1, (groups, size, size))  # [group, sender, receiver]
    tables = (send.cumsum(2) - send, send, send.cumsum(1) - send, send.swapaxes(1, 2))
    rows = groups * size * size * most
    buffers = [normal(rng, rows, width), normal(rng, rows, width)]
    return buffers + [table.astype(np.int32).ravel() for table in tables]


def ragged_reference(ranks: int, size: int, *arrays: NDArray) -> NDArray:
    """ragged_all_to_all, as JAX documents it, within groups of `size` consecutive ranks."""
    data, output, starts, counts, targets, _ = (np.split(a.copy(), ranks) for a in arrays)
    for sender in range(ranks):
        for peer in range(size):
            start, count, target = (t[sender][peer] for t in (starts, counts, targets))
            receiver = sender - sender % size + peer
            output[receiver][target : target + count] = data[sender][start : start + count]
    return np.concatenate(output)


# ---- Cases ----


@case()
def psum_2x4(rng: Generator) -> Program:
    """psum over axis 0, axis 1 and both axes."""
    mesh = make_mesh(x=2, y=4)

    @sharded(mesh, P("x", "y"), (P(None, "y"), P("x", None), P()))
    def psums(a: Array) -> Arrays:
        return lax.psum(a, "x"), lax.psum(a, "y"), lax.psum(a, ("x", "y"))

    return Program(mesh, psums, [normal(rng, 16, 32)])


@case()
def psum_tuple_2x2(rng: Generator) -> Program:
    """psum of an (f32, i32, bf16) tuple over axis 0, axis 1 and both axes."""
    mesh = make_mesh(x=2, y=2)

    @sharded(mesh, P("x", "y"), (P(None, "y"), P("x", None), P()))
    def psums(*arrays: Array) -> tuple[Arrays, ...]:
        return lax.psum(arrays, "x"), lax.psum(arrays, "y"), lax.psum(arrays, ("x", "y"))

    inputs = [normal(rng, 8, 12), integers(rng, 4, 6), normal(rng, 6, 8, dtype=jnp.bfloat16)]
    return Program(mesh, psums, inputs)


@case()
def psum_groups_1x4(rng: Generator) -> Program:
    """psum over a size-1 axis, a whole axis, and non-consecutive axis_index_groups."""
    mesh = make_mesh(x=1, y=4)

    @sharded(
        mesh, P("x", "y"), (P(None, "y"), P("x", None), P("x", "y"), P("x", "y")), check_vma=False
    )
    def psums(a: Array) -> Arrays:
        return (
            lax.psum(a, "x"),
            lax.psum(a, "y"),
            lax.psum(a, "y", axis_index_groups=[[0, 3], [2, 1]]),
            lax.all_gather(a, "y", axis_index_groups=[[3, 0], [1, 2]], tiled=True),
        )

    return Program(mesh, psums, [normal(rng, 4, 16)])


@case()
def psum_indivisible_4x1(rng: Generator) -> Program:
    """psum of a 3x5x7 block and of a scalar, which the group size of 4 does not divide."""
    mesh = make_mesh(x=4, y=1)

    @sharded(mesh, P("x", "y"), (P(None, "y"), P("x"), P()))
    def psums(a: Array) -> Arrays:
        return lax.psum(a, "x"), lax.psum(a, "y"), lax.psum(a.sum(), ("x", "y"))

    return Program(mesh, psums, [normal(rng, 12, 5, 7)])


@case()
def pmax_pmin_2x2x2(rng: Generator) -> Program:
    """psum, pmax and pmin over one, two and three axes, in f32, f16 and i32."""
    mesh = make_mesh(x=2, y=2, z=2)

    @sharded(mesh, P("x", "y", "z"), (P("x", None, "z"), P(None, "y"), P("x", "y"), P()))
    def reductions(a: Array, half: Array, whole: Array) -> Arrays:
        return (
            lax.psum(a, "y"),
            lax.pmax(a, ("x", "z")),
            lax.pmin(half, "z"),
            lax.pmin(whole, ("x", "y", "z")),
        )

    inputs = [normal(rng, 4, 6, 8), normal(rng, 4, 4, 6, dtype=np.float16), integers(rng, 2, 6, 4)]
    return Program(mesh, reductions, inputs)


@case(Spelling.GSPMD)
def psum_gspmd_2x4(rng: Generator) -> Program:
    """One psum in the GSPMD spelling, which marks the manual region with custom calls."""
    mesh = make_mesh(x=2, y=4)

    @sharded(mesh, P("x", "y"), P(None, "y"))
    def psum(a: Array) -> Array:
        return lax.psum(a, "x")

    return Program(mesh, psum, [normal(rng, 4, 8)])


@case()
def gather_scatter_shuffled_2x4(rng: Generator) -> Program:
    """psum, then psum_scatter and all_gather, tiled and untiled, on shuffled devices."""
    mesh = make_mesh(order=[3, 0, 6, 5, 1, 7, 2, 4], x=2, y=4)

    @sharded(mesh, P("x", "y"), (P("x"),) + (P("x", "y"),) * 5)
    def collectives(a: Array) -> Arrays:
        return (
            lax.psum(a, "y"),
            lax.psum_scatter(a, "x", scatter_dimension=1, tiled=True),
            lax.psum_scatter(a, "y", scatter_dimension=0),
            lax.all_gather(a, "y", axis=1, tiled=True),
            lax.all_gather(a, "x", axis=0),
            lax.all_gather(a, ("y", "x"), axis=2, tiled=True),  # a group in non-ascending order
        )

    return Program(mesh, collectives, [normal(rng, 8, 24, 3)])


@case()
def all_to_all_2x4(rng: Generator) -> Program:
    """all_to_all: tiled, untiled, and with equal split and concat dimensions."""
    mesh = make_mesh(x=2, y=4)

    @sharded(mesh, P("x", "y"), P("x", "y"))
    def exchanges(a: Array, ids: Array) -> Arrays:
        return (
            lax.all_to_all(a, "x", 1, 2, tiled=True),
            lax.all_to_all(a, "y", 0, 2),
            lax.all_to_all(ids, ("x", "y"), 0, 0, tiled=True),
        )

    return Program(mesh, exchanges, [normal(rng, 8, 24, 5), integers(rng, 32, 12)])


@case()
def ppermute_same_pairs_4(rng: Generator) -> Program:
    """Six independent small ppermutes with the same pairs: combinable into one."""
    mesh = make_mesh(x=4)

    @sharded(mesh, P("x"), P("x"))
    def rotate(*arrays: Array) -> Arrays:
        return tuple(lax.ppermute(a, "x", ring(4)) for a in arrays)

    inputs = [
        normal(rng, 32),
        normal(rng, 12, dtype=np.float16),
        normal(rng, 8, 3),
        integers(rng, 4, 5),
        normal(rng, 4, 7, dtype=jnp.bfloat16),
        normal(rng, 4),
    ]
    return Program(mesh, rotate, inputs)


@case()
def ppermute_mixed_2x4(rng: Generator) -> Program:
    """ppermutes with different pairs, with a dependency, and partial with a self-send."""
    mesh = make_mesh(x=2, y=4)

    @sharded(mesh, P("x", "y"), P("x", "y"))
    def permutes(a: Array, b: Array) -> Arrays:
        right = lax.ppermute(a, "y", ring(4))
        left = lax.ppermute(b, "y", ring(4, -1))
        across = lax.ppermute(b, "x", ring(2))
        dependent = lax.ppermute(right + a, "y", ring(4))
        incomplete = lax.ppermute(a, "y", [(0, 2), (1, 1)])
        return right, left, across, dependent, incomplete

    return Program(mesh, permutes, [normal(rng, 4, 12), normal(rng, 6, 8)])


@case()
def halo_stencil_4(rng: Generator) -> Program:
    """Three Jacobi sweeps on row blocks with halo exchange, and the largest change."""
    mesh = make_mesh(rows=4)

    @sharded(mesh, P("rows"), (P("rows"), P()))
    def sweeps(u: Array) -> Arrays:
        for _ in range(3):
            old, u = u, jacobi(jnp.pad(with_halo(u, "rows", 0), ((0, 0), (1, 1))))
        return u, lax.pmax(jnp.abs(u - old).max(), "rows")

    def reference(u: Array) -> Arrays:
        for _ in range(3):
            old, u = u, jacobi(jnp.pad(u, 1))
        return u, jnp.abs(u - old).max()

    return Program(mesh, sweeps, [normal(rng, 32, 24)], reference)


@case()
def megatron_mlp_2x4(rng: Generator) -> Program:
    """Column- then row-parallel MLP, on a jax.make_mesh mesh with inputs already sharded."""
    mesh = jax.make_mesh((2, 4), ("data", "model"))
    specs = (P("data"), P(None, "model"), P("model"), P("model"), P())

    @sharded(mesh, specs, P("data"))
    def mlp(x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
        return x + lax.psum(jax.nn.gelu(layer_norm(x) @ w1 + b1) @ w2, "model") + b2

    def reference(x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
        return x + jax.nn.gelu(layer_norm(x) @ w1 + b1) @ w2 + b2

    inputs = [
        normal(rng, 4, 8, 32),
        weights(rng, 32, 128),
        normal(rng, 128),
        weights(rng, 128, 32),
        normal(rng, 32),
    ]
    return Program(mesh, mlp, place(mesh, specs, inputs), reference)


@case()
def data_parallel_step_8(rng: Generator) -> Program:
    """An SGD step with the gradient taken inside shard_map."""
    mesh = make_mesh(data=8)

    @sharded(mesh, (P(), P(), P(), P("data"), P("data")), P())
    def step(w1: Array, b1: Array, w2: Array, x: Array, y: Array) -> Arrays:
        params = (w1, b1, w2)
        loss, grads = jax.value_and_grad(lambda p: lax.pmean(mlp_loss(p, x, y), "data"))(params)
        return loss, *sgd(params, grads)

    inputs = [
        weights(rng, 16, 32),
        normal(rng, 32),
        weights(rng, 32, 10),
        normal(rng, 64, 16),
        normal(rng, 64, 10),
    ]
    return Program(mesh, step, inputs, train_step)


@case()
def grad_of_shard_map_2x2(rng: Generator) -> Program:
    """jax.grad outside shard_map: two manual regions, with global ops around them."""
    mesh = make_mesh(data=2, model=2)

    @sharded(mesh, (P("data"), P(None, "model"), P("model")), P("data"))
    def forward(x: Array, w1: Array, w2: Array) -> Array:
        return lax.psum(jnp.tanh(x @ w1) @ w2, "model")

    def step(model: Callable[..., Array], x: Array, y: Array, *params: Array) -> Arrays:
        return sgd(params, jax.grad(lambda p: jnp.mean((model(x, *p) - y) ** 2))(params))

    inputs = [normal(rng, 8, 12), normal(rng, 8, 6), weights(rng, 12, 16), weights(rng, 16, 6)]
    return Program(
        mesh, partial(step, forward), inputs, partial(step, lambda x, a, b: jnp.tanh(x @ a) @ b)
    )


@case()
def ring_attention_unrolled_4(rng: Generator) -> Program:
    """Ring attention, unrolled; k and v travel with the same pairs at every step."""
    mesh = make_mesh(seq=4)

    @sharded(mesh, P(None, "seq"), P(None, "seq"))
    def ring_attention(q: Array, k: Array, v: Array) -> Array:
        state = softmax_step(softmax_start(q), q, k, v)
        for _ in range(3):
            k, v = lax.ppermute((k, v), "seq", ring(4))
            state = softmax_step(state, q, k, v)
        return state[2] / state[1]

    return Program(mesh, ring_attention, [normal(rng, 2, 64, 16) for _ in "qkv"], attention)


def causal_ring_step(
    q: Array, carry: tuple[Arrays, Array, Array], i: Array
) -> tuple[Arrays, Array, Array]:
    state, k, v = carry
    size, me, block = lax.axis_size("seq"), lax.axis_index("seq"), q.shape[1]
    q_position = me * block + jnp.arange(block)
    k_position = (me - i) % size * block + jnp.arange(block)
    state = softmax_step(state, q, k, v, q_position[:, None] >= k_position)
    return state, *lax.ppermute((k, v), "seq", ring(size))


@case()
def ring_attention_scan_4(rng: Generator) -> Program:
    """Causal ring attention in a lax.scan."""
    mesh = make_mesh(seq=4)

    @sharded(mesh, P(None, "seq"), P(None, "seq"))
    def ring_attention(q: Array, k: Array, v: Array) -> Array:
        start = (softmax_start(q), k, v)
        (state, _, _), _ = lax.scan(
            lambda c, i: (causal_ring_step(q, c, i), None), start, jnp.arange(4)
        )
        return state[2] / state[1]

    inputs = [normal(rng, 2, 32, 8) for _ in "qkv"]
    return Program(mesh, ring_attention, inputs, partial(attention, causal=True))


@case()
def collective_matmul_4(rng: Generator) -> Program:
    """all_gather(a) @ b as a ring in which each transfer can overlap a multiplication."""
    mesh = make_mesh(x=4)

    @sharded(mesh, (P("x"), P(None, "x")), P(None, "x"))
    def matmul(a: Array, b: Array) -> Array:
        result = jnp.zeros((4 * a.shape[0], b.shape[1]), a.dtype)
        for i in range(4):
            row = (lax.axis_index("x") + i) % 4 * a.shape[0]
            result = lax.dynamic_update_slice(result, a @ b, (row, 0))
            if i < 3:
                a = lax.ppermute(a, "x", ring(4, -1))
        return result

    return Program(mesh, matmul, [normal(rng, 64, 48), weights(rng, 48, 32)], jnp.matmul)


@case()
def moe_dispatch_4(rng: Generator) -> Program:
    """Top-1 mixture of experts with all_to_all dispatch and combine."""
    mesh = make_mesh(expert=4)

    @sharded(mesh, (P("expert"), P(), P("expert"), P("expert")), (P("expert"), P()))
    def moe(x: Array, router: Array, w_in: Array, w_out: Array) -> Arrays:
        output, load = moe_layer(x, router, w_in, w_out, "expert", capacity=5)
        return output, lax.psum(load, "expert")

    inputs = [
        normal(rng, 64, 16),
        weights(rng, 16, 4),
        weights(rng, 4, 16, 32),
        weights(rng, 4, 32, 16),
    ]
    return Program(mesh, moe, inputs)


@case()
def evoformer_axial_4(rng: Generator) -> Program:
    """MSA row attention with mask and pair bias, all_to_all, then column attention."""
    mesh = make_mesh(x=4)

    @sharded(mesh, (P("x"), P("x"), P("x"), P(), P(), P()), P(None, "x"))
    def block(
        msa: Array, mask: Array, pair: Array, w_bias: Array, w_row: Array, w_col: Array
    ) -> Array:
        bias = lax.all_gather(pair_bias(pair, w_bias), "x", axis=1, tiled=True)
        msa = gated_attention(msa, mask, w_row, 2, bias)
        msa, mask = lax.all_to_all((msa, mask), "x", 1, 0, tiled=True)
        return column_attention(msa, mask, w_col, 2)

    def reference(
        msa: Array, mask: Array, pair: Array, w_bias: Array, w_row: Array, w_col: Array
    ) -> Array:
        msa = gated_attention(msa, mask, w_row, 2, pair_bias(pair, w_bias))
        return column_attention(msa, mask, w_col, 2)

    mask = (rng.random((8, 16)) < 0.8).astype(np.float32)
    data = [normal(rng, 8, 16, 16), mask, normal(rng, 16, 16, 8)]
    parameters = [weights(rng, 8, 2), weights(rng, 5, 16, 16), weights(rng, 5, 16, 16)]
    return Program(mesh, block, data + parameters, reference)


@case()
def ragged_all_to_all_4(rng: Generator) -> Program:
    """ragged_all_to_all with some empty slices; unwritten output rows keep their values."""
    mesh = make_mesh(x=4)

    @sharded(mesh, P("x"), P("x"))
    def exchange(*operands: Array) -> Array:
        return lax.ragged_all_to_all(*operands, axis_name="x")

    inputs = ragged_inputs(rng, groups=1, size=4, most=3, width=5)
    return Program(mesh, exchange, inputs, partial(ragged_reference, 4, 4), runs_on_cpu=False)


# ---- Cases that go through one family of operations ----


@case(x64=True)
def elementwise_floats_2(rng: Generator) -> Program:
    """Every elementwise function of floats, in all four float types."""
    mesh = make_mesh(x=2)
    unary = [lax.neg, lax.abs, lax.sign, lax.floor, lax.ceil, lax.round, jnp.round, lax.cbrt]
    unary += [lax.exp, lax.expm1, lax.logistic, lax.tanh, lax.sin, lax.cos, lax.square]
    unary += [lax.erf, lax.erfc, lax.sqrt, lax.rsqrt, lax.log, lax.log1p, lax.tan, lax.is_finite]
    binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.pow, lax.min, lax.max, lax.atan2]
    binary += [lax.eq, lax.ne, lax.lt, lax.le, lax.gt, lax.ge]

    def apply_all(pair: Array) -> Array:
        a, b = pair
        results = [f(a) for f in unary] + [f(a, b) for f in binary]
        results += [jnp.where(a > b, a, -b), lax.clamp(a.dtype.type(-1), a, jnp.abs(b))]
        return jnp.stack([result.astype(a.dtype) for result in results])

    @sharded(mesh, P(None, "x"), P(None, "x"))
    def functions(*pairs: Array) -> Arrays:
        return tuple(apply_all(pair) for pair in pairs)

    special = [[0.5, -2.5, 0, -0.0, np.inf, np.nan, 1, 2], [0.5, 2, 0, 0, 1, 1, np.nan, -np.inf]]
    pair = np.concatenate([special, rng.uniform(0.25, 1.25, (2, 12)) * [[1], [-2]]], 1)
    types = (np.float64, np.float32, np.float16, jnp.bfloat16)
    return Program(mesh, functions, [pair.astype(dtype) for dtype in types])


@case(Spelling.DEBUG, x64=True)
def elementwise_integers_2(rng: Generator) -> Program:
    """Every elementwise function of integers, at the limits of four types."""
    mesh = make_mesh(x=2)
    binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.min, lax.max, lax.lt, lax.ge, lax.eq]
    binary += [lax.bitwise_and, lax.bitwise_or, lax.bitwise_xor, lax.shift_left]
    binary += [lax.shift_right_logical, lax.shift_right_arithmetic]

    def apply_all(pair: Array) -> Array:
        a, b = pair
        results = [f(a, b) for f in binary] + [~a, -a, jnp.abs(a), jnp.sign(a)]
        return jnp.stack([result.astype(a.dtype) for result in results])

    @sharded(mesh, P(None, "x"), P(None, "x"))
    def functions(*pairs: Array) -> Arrays:
        return tuple(apply_all(pair) for pair in pairs)

    def pair_of(dtype: type[np.integer]) -> NDArray:
        limits = np.iinfo(dtype)
        ones = limits.max if limits.min == 0 else -1
        values = np.array([limits.min, limits.max, ones, 0, 1, 3, limits.bits, 100], dtype)
        return np.stack([np.repeat(values, 8), np.tile(values, 8)])

    return Program(mesh, functions, [pair_of(t) for t in (np.int8, np.uint16, np.int64, np.uint64)])


@case(Spelling.GENERIC, x64=True)
def products_2x3(rng: Generator) -> Program:
    """dot_general with batches, transposes, several or no contractions, and mixed types."""
    mesh = make_mesh(x=2, y=3)

    @sharded(mesh, (P("x", None, "y"), P("x", "y")), P(("y", "x")))
    def products(a: Array, b: Array) -> Arrays:
        def general(left: Array, right: Array, *lists: list[int], **options: Any) -> Array:
            return lax.dot_general(left, right, (lists[:2], lists[2:]), **options)

        half_a, half_b = a.astype(jnp.bfloat16), b.astype(jnp.bfloat16)
        whole_a, whole_b = (a * 9).astype(jnp.int8), (b * 9).astype(jnp.int8)
        return (
            general(a, b, [2], [1], [0], [0]),
            general(b, a, [1], [2], [0], [0]),
            general(a, b, [2, 0], [1, 0], [], []),
            general(a, b, [0], [0], [2], [1]),
            general(a[0, 0], b[1, 0], [], [], [], []),
            general(a[:, :, :0], b[:, :0], [2], [1], [0], [0]) + a[..., :1],
            general(half_a, half_b, [2], [1], [0], [0]),
            general(half_a, half_b, [2], [1], [0], [0], preferred_element_type=jnp.float32),
            general(a.astype(jnp.float64), b.astype(jnp.float64), [2], [1], [0], [0]),
            general(whole_b, whole_a, [1], [2], [0], [0], preferred_element_type=jnp.int32),
        )

    return Program(mesh, products, [normal(rng, 4, 3, 15), normal(rng, 4, 15, 7)])


@case()
def reductions_3(rng: Generator) -> Program:
    """reduce over inner, outer, scattered and empty dimensions, long ones, and argmax."""
    mesh = make_mesh(x=3)

    @sharded(mesh, P("x"), P("x"))
    def reductions(a: Array) -> Arrays:
        tiled = jnp.tile(a, (1, 1, 20))
        whole = (a * 1000).astype(jnp.int32)
        return (
            tiled.sum((1, 2)),
            tiled.max(1),
            a.sum((0, 2)),
            a.astype(jnp.float16).min(0),
            a[:, :3].prod(1),
            a[:, :0].sum(1) + a[:, 0],
            lax.reduce(whole, np.int32(5), lax.bitwise_xor, (1,)),
            (a > 2).any(2),
            a.argmax(1),
            lax.pmax((a > 1).all(0), "x") | (a[0] > 0),
        )

    return Program(mesh, reductions, [normal(rng, 6, 37, 17)])


@case(Spelling.EXPORT)
def layouts_2x2(rng: Generator) -> Program:
    """Slices, pads, transposes and constants, inside and around a partly manual region."""
    mesh = make_mesh(x=2, y=2)
    table = normal(rng, 11, 13)  # large enough to be printed in hexadecimal
    mask = rng.random((11, 13)) < 0.5

    @sharded(mesh, P("x"), P("x"), axis_names={"x"})
    def inside(a: Array) -> Arrays:
        turned = a.transpose(2, 0, 1)[::-1, :, 1::2]
        return (
            lax.pad(turned, np.float32(7), [(2, -3, 1), (-1, 1, 0), (-3, 2, 2)]),
            jnp.concatenate([a, a[:, :0], -a[:, 2:]], 1).reshape(6, -1),
            lax.broadcasted_iota(jnp.float32, a.shape, 1) * a + a[:1].sum(),
        )

    def layouts(a: Array) -> Arrays:
        padded, joined, counted = inside(a * 2)
        return padded, joined.T, inside(counted[::-1])[2], jnp.where(mask, table, a[0, 0, 0])

    return Program(mesh, layouts, [normal(rng, 6, 7, 4)])


@case(Spelling.GENERIC)
def collectives_uneven_3x2(rng: Generator) -> Program:
    """Collectives over three ranks, of narrow types, empty arrays and transposed views."""
    mesh = make_mesh(x=3, y=2)

    @sharded(mesh, P("y", "x"), P(("x", "y")), check_vma=False)
    def collectives(a: Array) -> Arrays:
        small = (a * 20).astype(jnp.int8) + lax.axis_index(("y", "x")).astype(jnp.int8)
        return (
            lax.psum_scatter(a.transpose(2, 1, 0), "x", scatter_dimension=1, tiled=True),
            lax.all_to_all(small, "x", 2, 1, tiled=True),
            lax.all_to_all(a, ("y", "x"), 1, 1, tiled=True),
            lax.all_gather(a > 0, ("x", "y"), axis=1),
            lax.psum(small, "x", axis_index_groups=[[2, 0], [1]]),
            lax.ppermute(a[:, :0], "x", ring(3)),
            lax.pmean(a, "x"),
        )

    return Program(mesh, collectives, [normal(rng, 4, 18, 3)])


# ---- Writing the corpus ----


def program_text(program: Program, spelling: Spelling) -> str:
    jitted = jax.jit(program.function, keep_unused=True)
    if spelling is Spelling.EXPORT:
        return jax.export.export(jitted)(*program.inputs).mlir_module()
    lowered = jitted.lower(*program.inputs)
    if spelling is Spelling.GENERIC:
        return lowered.compiler_ir().operation.get_asm(print_generic_op_form=True)
    return lowered.as_text(debug_info=spelling is Spelling.DEBUG)


def to_numpy(tree: Any) -> list[NDArray]:
    return [np.array(leaf, order="C") for leaf in jax.tree.leaves(tree)]


def expected_results(program: Program) -> list[NDArray]:
    """JAX's results, checked against the unsharded reference where there is one."""
    reference = to_numpy(program.reference(*to_numpy(program.inputs))) if program.reference else []
    if not program.runs_on_cpu:
        return reference
    results = to_numpy(jax.jit(program.function)(*program.inputs))
    if reference:
        for result, wanted in zip(results, reference, strict=True):
            np.testing.assert_allclose(result, wanted, rtol=1e-5, atol=1e-5)
    return results


def write_case(entry: Case, folder: Path) -> dict[str, Any]:
    """Write one case and return its entry in the manifest."""
    jax.config.update("jax_use_shardy_partitioner", entry.spelling is not Spelling.GSPMD)
    jax.config.update("jax_enable_x64", entry.x64)
    program = entry.build(np.random.default_rng(zlib.crc32(entry.name.encode())))
    arrays = {"in": to_numpy(program.inputs), "out": expected_results(program)}

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "program.mlir").write_text(program_text(program, entry.spelling))
    for prefix, values in arrays.items():
        for i, value in enumerate(values):
            np.save(folder / f"{prefix}{i}.npy", value)
    size = sum(path.stat().st_size for path in folder.iterdir())
    if size >= MAX_CASE_BYTES:
        raise ValueError(f"{entry.name} takes {size} bytes; the limit is {MAX_CASE_BYTES}")
    print(f"{entry.name}: {size} bytes")

    return {
        "about": entry.build.__doc__,
        "spelling": entry.spelling,
        "mesh": dict(program.mesh.shape),
        "device_order": program.mesh.device_ids.ravel().tolist(),
        "expected_from": "jax" if program.runs_on_cpu else "numpy",
        "matches_unsharded_reference": program.runs_on_cpu and program.reference is not None,
        **{
            prefix: [f"{a.dtype}{list(a.shape)}" for a in values]
            for prefix, values in arrays.items()
        },
    }


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    # Keep local directories out of the locations in debug_info and export text.
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    cases = {c.name: write_case(c, root / c.name) for c in CASES}
    manifest = {"jax": jax.__version__, "cases": cases}
    (root / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


if __name__ == "__main__":
    main()
