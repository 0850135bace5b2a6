"""The operators meshfold::evoformer_attention and its backward pass: one call of attention.h each,
or of axial.h if they are given the name of a process group.

They are defined piece by piece, since `custom_op` and `register_autograd` add to the host's time in
each call, and at length 384 the host only just keeps ahead of the GPU.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from meshfold import _core
from meshfold._errors import InvalidError, UnsupportedError
from meshfold.torch._launch import (
    Prepared,
    attend_locally,
    dense_vectors,
    own_count,
    run_on_group,
    view_of,
)

_INPUTS = "Tensor q, Tensor k, Tensor v, Tensor? mask, Tensor? pair_bias"
Inputs = tuple[Tensor, Tensor, Tensor, Tensor | None, Tensor | None]

_FORWARD = "meshfold::evoformer_attention"
_BACKWARD = "meshfold::evoformer_attention_backward"
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)

# The second result is the statistics, or empty if they are not wanted.
torch.library.define(
    _FORWARD,
    f"({_INPUTS}, float scale, bool statistics, str? group_name) -> (Tensor, Tensor)",
    tags=_TAGS,
)
# The results are the gradients of those inputs that are `wanted`.
torch.library.define(
    _BACKWARD,
    f"(Tensor d_out, Tensor out, Tensor statistics, {_INPUTS}, float scale, bool[5] wanted, "
    "str? group_name) -> Tensor[]",
    tags=_TAGS,
)
forward_operator = torch.ops.meshfold.evoformer_attention.default
backward_operator = torch.ops.meshfold.evoformer_attention_backward.default


def needs_gradient(*tensors: Tensor | None) -> bool:
    return torch.is_grad_enabled() and True in [x.requires_grad for x in tensors if x is not None]


# ---- Results, which the real and the fake kernels must lay out alike ----


def _check(name: str, tensor: Tensor | None, shape: Sequence[int], q: Tensor) -> None:
    if tensor is None:
        return
    if tensor.shape != shape:
        raise InvalidError(f"{name} is {list(tensor.shape)}; need {list(shape)}")
    if tensor.device != q.device:
        raise InvalidError(f"{name} is on {tensor.device}, but q is on {q.device}")


def _check_inputs(inputs: Inputs, group_name: str | None) -> tuple[int, ...]:
    """Checks what the library cannot see from an address. Returns the statistics' shape."""
    q, k, v, mask, pair_bias = inputs
    if q.dim() != 5 or k.dim() != 5:
        raise InvalidError(
            f"q is {list(q.shape)} and k is {list(k.shape)}; "
            "need [batch, rows, queries or keys, heads, size]"
        )
    batch, rows, queries, heads, size = q.shape
    keys = k.shape[2]
    own_queries = queries if group_name is None else own_count(queries, group_name)
    _check("k", k, (batch, rows, keys, heads, size), q)
    _check("v", v, (batch, rows, keys, heads, size), q)
    _check("mask", mask, (batch, rows, keys), q)
    _check("pair_bias", pair_bias, (batch, heads, own_queries, keys), q)
    return batch, rows, heads, queries, 2


def _empty_vectors_like(tensor: Tensor) -> Tensor:
    empty = torch.empty_like(tensor)
    return empty if empty.stride(-1) == 1 else tensor.new_empty(tensor.shape)


def _forward_results(inputs: Inputs, statistics: bool, name: str | None) -> tuple[Tensor, Tensor]:
    shape, q = _check_inputs(inputs, name), inputs[0]
    return _empty_vectors_like(q), q.new_empty(shape if statistics else (0,), dtype=torch.float32)


def _backward_results(
    saved: Sequence[Tensor], inputs: Inputs, wanted: Sequence[bool], group_name: str | None
) -> list[Tensor | None]:
    (d_out, out, statistics), q = saved, inputs[0]
    _check("statistics", statistics, _check_inputs(inputs, group_name), q)
    _check("out", out, q.shape, q)
    _check("d_out", d_out, q.shape, q)
    if statistics.dtype != torch.float32:
        raise InvalidError(f"statistics are {statistics.dtype}; need torch.float32")
    makers: list[Callable[[Tensor], Tensor]] = [*[_empty_vectors_like] * 3, *[torch.empty_like] * 2]
    return [
        make(x) if want and x is not None else None
        for make, x, want in zip(makers, inputs, wanted, strict=True)
    ]


# ---- Kernels ----


def _prepared(
    backward: bool, views: Sequence[Any], statistics: Tensor, scale: float, results: Any
) -> Prepared:
    """`views` are tensors or None, in the order of mfl_attention's."""
    q, k = views[:2]
    description = (
        backward,
        q.is_cuda,
        *q.shape,
        k.shape[2],
        scale,
        torch.are_deterministic_algorithms_enabled(),
        torch.get_num_threads(),
        statistics.data_ptr(),
        tuple(map(view_of, views)),
    )
    return Prepared(description, results, (views, statistics))


def _run(q: Tensor, group_name: str | None, prepare: Callable[[], Prepared]) -> Any:
    if group_name is None:
        return attend_locally(q, prepare())
    return run_on_group(group_name, q, prepare, _core.axial_attention_workspace, _core.axial_attend)


def _forward(*arguments: Any) -> Any:
    inputs, (scale, wants_statistics, group_name) = arguments[:5], arguments[5:]

    def prepare() -> Prepared:
        out, statistics = results = _forward_results(inputs, wants_statistics, group_name)
        views = (*map(dense_vectors, inputs[:3]), out, *inputs[3:])
        return _prepared(False, views, statistics, scale, results)

    return _run(inputs[0], group_name, prepare)


def _backward(*arguments: Any) -> Any:
    saved, inputs, (scale, wanted, group_name) = arguments[:3], arguments[3:8], arguments[8:]

    def prepare() -> Prepared:
        gradients = _backward_results(saved, inputs, wanted, group_name)
        d_out, out = map(dense_vectors, saved[:2])
        views = (*map(dense_vectors, inputs[:3]), out, *inputs[3:], d_out, *gradients)
        results = [x for x in gradients if x is not None]
        return _prepared(True, views, saved[2].contiguous(), scale, results)

    return _run(inputs[0], group_name, prepare)


def _fake_forward(*arguments: Any) -> tuple[Tensor, Tensor]:
    return _forward_results(arguments[:5], *arguments[6:])


def _fake_backward(*arguments: Any) -> list[Tensor]:
    gradients = _backward_results(arguments[:3], arguments[3:8], *arguments[9:])
    return [x for x in gradients if x is not None]


# ---- Autograd ----


class EvoformerAttention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> tuple[Tensor, Tensor]:
        with torch._C._AutoDispatchBelowAutograd():
            out, statistics = forward_operator(*arguments)
        ctx.scale, ctx.has_statistics, ctx.group_name = arguments[5:]
        ctx.save_for_backward(out, statistics, *arguments[:5])
        ctx.mark_non_differentiable(statistics)
        ctx.set_materialize_grads(False)
        return out, statistics

    @staticmethod
    def backward(ctx: Any, d_out: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
        out, statistics, *inputs = ctx.saved_tensors
        if not ctx.has_statistics:  # traced while no input needed a gradient
            statistics = forward_operator(*inputs, ctx.scale, True, ctx.group_name)[1]
        if d_out is None:
            d_out = torch.zeros_like(out)
        wanted = ctx.needs_input_grad[:5]
        found = iter(
            backward_operator(d_out, out, statistics, *inputs, ctx.scale, wanted, ctx.group_name)
        )
        return (*[next(found) if want else None for want in wanted], None, None, None)

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> None:
        raise UnsupportedError("evoformer_attention has no forward-mode derivative")


def _forward_with_autograd(*arguments: Any) -> Any:
    if needs_gradient(*arguments[:5]) or forward_ad._current_level >= 0:  # or tangents are lost
        return EvoformerAttention.apply(*arguments)
    with torch._C._AutoDispatchBelowAutograd():
        return forward_operator(*arguments)


def _refuse_second_derivative(ctx: Any, gradients: Any) -> None:
    raise UnsupportedError("evoformer_attention has no second derivative")


torch.library.impl(_FORWARD, ("cpu", "cuda"), _forward)
torch.library.impl(_BACKWARD, ("cpu", "cuda"), _backward)
torch.library.register_fake(_FORWARD, _fake_forward)
torch.library.register_fake(_BACKWARD, _fake_backward)
torch.library.impl(_FORWARD, "Autograd", _forward_with_autograd)
torch.library.register_autograd(_BACKWARD, _refuse_second_derivative)
