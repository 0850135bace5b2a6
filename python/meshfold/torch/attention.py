"""Evoformer attention on PyTorch's tensors: fits what people have to what the operator takes."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from meshfold._errors import InvalidError
from meshfold.torch._attention_operator import forward_operator, needs_gradient

HEAD_SIZE_UNIT, MOST_HEAD_SIZE = 8, 128


def evoformer_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    pair_bias: Tensor | None = None,
    *,
    scale: float | None = None,
) -> Tensor:
    """softmax(scale * Q K^T + mask + pair bias) V, without storing the scores.

    q:         [*batch, rows, queries, heads, size]; the result has its shape and its layout
    k, v:      [*batch, rows, keys, heads, size]
    mask:      broadcasts to [*batch, rows, keys]; Boolean and true to keep, or additive
    pair_bias: broadcasts to [*batch, heads, queries, keys]
    scale:     1 / sqrt(size) unless given
    """
    if q.dim() < 4:
        raise InvalidError(f"q is {list(q.shape)}; need [*batch, rows, queries, heads, size]")
    return attend_folded(q, k, v, mask, pair_bias, scale, row_axes=1)[0]


def attend_folded(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    pair_bias: Tensor | None,
    scale: float | None,
    row_axes: int,
    statistics: bool = False,
) -> tuple[Tensor, Tensor]:
    """`attend` for any number of batch axes, followed by `row_axes` axes of rows."""
    shape = q.shape
    outer, (queries, heads, _) = shape[:-3], shape[-3:]
    for name, tensor in (("k", k), ("v", v)):
        if tensor.dim() != len(shape) or tensor.shape[:-3] != outer:
            raise InvalidError(
                f"{name} is {list(tensor.shape)}, but q's leading axes are {list(outer)}"
            )
    keys = k.shape[-3]
    batch_axes = len(outer) - row_axes
    if mask is not None:
        mask = _broadcast("mask", mask, (*outer, keys))
    if pair_bias is not None:
        pair_bias = _broadcast("pair_bias", pair_bias, (*outer[:batch_axes], heads, queries, keys))
    if batch_axes == row_axes == 1:
        return attend(q, k, v, mask, pair_bias, scale, statistics)

    batch, rows = math.prod(outer[:batch_axes]), math.prod(outer[batch_axes:])
    q, k, v = (x.reshape(batch, rows, *x.shape[-3:]) for x in (q, k, v))
    if mask is not None:
        mask = mask.reshape(batch, rows, keys)
    if pair_bias is not None:
        pair_bias = pair_bias.reshape(batch, heads, queries, keys)
    out, found = attend(q, k, v, mask, pair_bias, scale, statistics)
    return out.view(shape), found.view(*outer, heads, queries, 2) if statistics else found


def attend(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    pair_bias: Tensor | None,
    scale: float | None,
    statistics: bool = False,
    group_name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The operator, for the types, head sizes and scales that the kernels lack too."""
    device_type = "cuda" if q.is_cuda else "cpu"
    if torch.is_autocast_enabled(device_type) and q.dtype != torch.float64:
        dtype = torch.get_autocast_dtype(device_type)
        q, k, v = (x if x.dtype == dtype else x.to(dtype) for x in (q, k, v))
    widened = q.is_cpu and q.dtype == k.dtype == v.dtype == torch.float16
    if widened:
        q, k, v = q.float(), k.float(), v.float()
    if mask is not None and mask.dtype != q.dtype and mask.is_floating_point():
        mask = mask.float()
    if pair_bias is not None and pair_bias.dtype != q.dtype and pair_bias.is_floating_point():
        pair_bias = pair_bias.float()

    size = q.shape[-1]
    if scale is None:
        scale = 1 / math.sqrt(max(size, 1))
    elif scale <= 0:
        q, scale = q * scale, 1.0
    padding = -size % HEAD_SIZE_UNIT
    if padding:
        q, k, v = (pad(x, (0, padding)) for x in (q, k, v))

    statistics = statistics or needs_gradient(q, k, v, mask, pair_bias)
    out, found = forward_operator(q, k, v, mask, pair_bias, scale, statistics, group_name)
    if padding:
        out = out[..., :size].clone()
    return out.half() if widened else out, found


def _broadcast(name: str, tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    if tensor.shape == shape:
        return tensor
    aligned = zip(tensor.shape[::-1], shape[::-1], strict=False)
    if tensor.dim() > len(shape) or any(have != 1 and have != need for have, need in aligned):
        raise InvalidError(f"{name} is {list(tensor.shape)}, and must broadcast to {list(shape)}")
    return tensor.expand(shape)
