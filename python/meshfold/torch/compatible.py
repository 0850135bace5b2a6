"""Meshfold's attention behind the signatures of DeepSpeed and cuEquivariance."""

import math
from collections.abc import Sequence
from typing import Literal, overload

import torch
from torch import Tensor

from meshfold._errors import InvalidError
from meshfold.torch._attention_operator import needs_gradient
from meshfold.torch.attention import attend_folded


def DS4Sci_EvoformerAttention(
    Q: Tensor, K: Tensor, V: Tensor, biases: Sequence[Tensor | None]
) -> Tensor:
    """As DeepSpeed's. The result is contiguous and shaped as Q.

    Q, K, V: [batch, rows, length, heads, size], or with other leading axes
    biases:  up to two, each of which may be None: an additive mask [batch, rows, 1, 1, length] and
             a pair bias [batch, 1 or rows, heads, length, length]
    """
    if len(biases) > 2:
        raise InvalidError(f"there are {len(biases)} biases; need at most a mask and a pair bias")
    mask, pair_bias = (*biases, None, None)[:2]
    return attend_to_biases(Q, K, V, mask, pair_bias, None)[0].contiguous()


@overload
def triangle_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    bias: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    return_aux: Literal[False] = False,
    *,
    kv_lengths: Tensor | None = None,
) -> Tensor: ...


@overload
def triangle_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    bias: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    return_aux: bool = False,
    *,
    kv_lengths: Tensor | None = None,
) -> Tensor | tuple[Tensor, Tensor, Tensor]: ...


def triangle_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    bias: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    return_aux: bool = False,
    *,
    kv_lengths: Tensor | None = None,
) -> Tensor | tuple[Tensor, Tensor, Tensor]:
    """As cuEquivariance's. Leading axes of 1 may be left out, but the result always has them.

    q, k, v:    [batch, rows, heads, queries or keys, size]
    bias:       [batch, 1 or rows, heads, queries, keys]
    mask:       [batch, rows, 1, 1, keys] of any type; zero masks a key
    return_aux: also returns the scores' natural log-sum-exp and their maximum, each in f32 and
                [batch, rows, heads, queries]
    kv_lengths: in place of a mask, [batch, rows, 1, 1, 1]; a row of length 0 gives zeros
    """
    q, k, v = (_with_axes(x, 5).transpose(-2, -3) for x in (q, k, v))
    if kv_lengths is not None:
        if mask is not None:
            raise InvalidError("both mask and kv_lengths are given; need at most one")
        mask = torch.arange(k.shape[-3], device=k.device) < kv_lengths
    elif mask is not None and mask.dtype != torch.bool:
        mask = mask.bool()

    out, statistics = attend_to_biases(q, k, v, mask, bias, scale, return_aux)
    if kv_lengths is not None:
        out = torch.where(kv_lengths > 0, out, 0)
    out = out.transpose(-2, -3)
    if not return_aux:
        return out
    if kv_lengths is not None:
        statistics = torch.where(kv_lengths > 0, statistics, 0)
    return out, statistics.sum(-1) * math.log(2), statistics[..., 0] * math.log(2)


def is_key_mask(bias: Tensor) -> bool:
    """Whether a term of the scores is the same for all heads and queries."""
    return bias.dim() >= 3 and bias.shape[-3] == bias.shape[-2] == 1


def attend_to_biases(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    pair_bias: Tensor | None,
    scale: float | None,
    statistics: bool = False,
) -> tuple[Tensor, Tensor]:
    """For q of [*, queries, heads, size], and biases that broadcast to [*, heads, queries, keys].

    The last leading axes along which the pair bias is shared become the operator's rows, and the
    others its batch. So a pair bias that chunking has copied for each row needs no comparing.
    """
    if q.dim() < 3:
        raise InvalidError(f"q is {list(q.shape)}; need [*, queries, heads, size]")
    if mask is not None:
        if not is_key_mask(mask):
            raise InvalidError(f"the mask is {list(mask.shape)}; need [*, 1, 1, keys]")
        mask = mask.squeeze((-3, -2))
    outer = q.shape[:-3]
    row_axes = min(len(outer), 1)
    if pair_bias is not None:
        pair_bias, row_axes = _without_rows(_with_axes(pair_bias, q.dim()), outer)
    return attend_folded(q, k, v, mask, pair_bias, scale, row_axes, statistics)


def _without_rows(pair_bias: Tensor, outer: Sequence[int]) -> tuple[Tensor, int]:
    """Drops the last leading axes along which the pair bias is shared, and counts them."""
    for dropped, extent in enumerate(outer[::-1]):
        if dropped == len(outer) - 1 and extent == 1:  # the batch axis that the operator wants
            return pair_bias, dropped
        if pair_bias.shape[-4] == 1:
            pair_bias = pair_bias.squeeze(-4)
        # An expanded tensor's gradient differs from row to row, and the kernels make only the sum.
        elif _is_expanded(pair_bias, extent) and not needs_gradient(pair_bias):
            pair_bias = pair_bias.select(-4, 0)
        else:
            return pair_bias, dropped
    return pair_bias, len(outer)


def _is_expanded(pair_bias: Tensor, rows: int) -> bool:
    return pair_bias.shape[-4] == rows > 0 and pair_bias.stride(-4) == 0


def _with_axes(tensor: Tensor, count: int) -> Tensor:
    while tensor.dim() < count:
        tensor = tensor.unsqueeze(0)
    return tensor
