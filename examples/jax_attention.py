"""Meshfold's Evoformer attention for JAX programs that are exported to run on Meshfold.

Copy this file. JAX can trace, differentiate and lower `attention`, but cannot run it.
"""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

Inputs = tuple[Array, Array, Array, Array | None, Array | None]
Saved = tuple[Inputs, Array, Array]


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None = None,
    pair_bias: Array | None = None,
    scale: float | None = None,
) -> Array:
    """softmax(scale * q k^T + mask + pair_bias) v.

    q, k and v are [batch, rows, positions, heads, head size]. The mask is [batch, rows, keys],
    Boolean or additive, and the pair bias is [batch, heads, queries, keys].
    """
    inputs = _varying_alike((q, k, v, mask, pair_bias))
    return _attention(inputs, q.shape[-1] ** -0.5 if scale is None else float(scale))


def _varying_alike(inputs: Inputs) -> Inputs:
    """In a shard_map, has JAX sum the gradient of an input that the ranks share."""
    leaves, tree = jax.tree.flatten(inputs)
    varying = [jax.typeof(x).manual_axis_type.varying for x in leaves]
    axes = frozenset().union(*varying)
    cast = (
        jax.lax.pcast(x, tuple(sorted(axes - own)), to="varying")
        for x, own in zip(leaves, varying, strict=True)
    )
    alike: Inputs = jax.tree.unflatten(tree, cast)
    return alike


@partial(jax.custom_vjp, nondiff_argnums=(1,))
def _attention(inputs: Inputs, scale: float) -> Array:
    return _forward(inputs, scale)[0]


def _forward(inputs: Inputs, scale: float) -> tuple[Array, Saved]:
    q = inputs[0]
    batch, rows, queries, heads, _ = q.shape
    types = q, jnp.zeros_like(q, jnp.float32, shape=(batch, rows, heads, queries, 2))
    call = jax.ffi.ffi_call(
        "meshfold.attention", [jax.typeof(x) for x in types], vmap_method="sequential"
    )
    out, statistics = call(*jax.tree.leaves(inputs), scale=scale)
    return out, (inputs, out, statistics)


def _backward(scale: float, saved: Saved, d_out: Array) -> tuple[tuple[Array | None, ...]]:
    floats = [None if x is None or x.dtype == bool else x for x in saved[0]]
    types = [jax.typeof(x) for x in floats if x is not None]
    call = jax.ffi.ffi_call("meshfold.attention_backward", types, vmap_method="sequential")
    gradients = iter(call(*jax.tree.leaves(saved), d_out, scale=scale))
    return (tuple(None if x is None else next(gradients) for x in floats),)


_attention.defvjp(_forward, _backward)
