"""The contestants of attention.py. Each turns a problem into a function that solves it."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from attention_binding import Call
from attention_problem import Problem, Results
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad, scaled_dot_product_attention

Side = Callable[[], Results]

FAMILY = "MESHFOLD_ATTENTION_FAMILY"
FLEX_LEAST_SIZE = 16
RESULTS = ("out", "d_q", "d_k", "d_v", "d_pair_bias")

# What each of Meshfold's sides has in its environment during a call.
SETTINGS: dict[str, dict[str, str]] = {
    "meshfold": {},
    "meshfold-deterministic": {},
    "meshfold-sm90": {FAMILY: "sm90"},
    "meshfold-sm80": {FAMILY: "sm80"},
    "meshfold-sm70": {FAMILY: "sm70"},
}
# The second runs the backward pass on the calling thread. PyTorch otherwise hands it to the GPU's
# thread and back, which a model pays for once a step, and this benchmark once a call.
THROUGH_TORCH = ("meshfold-torch", "meshfold-torch-one-thread")
PEERS = ("flex", "sdpa", "sdpa-summing")


def make_side(name: str, problem: Problem, library: Path) -> Side:
    if name in THROUGH_TORCH:
        return through_torch(problem, multithreaded=name == "meshfold-torch")
    if name == "flex":
        return flex(problem)
    if name in ("sdpa", "sdpa-summing"):
        return sdpa(problem, summing=name == "sdpa-summing")
    return meshfold(problem, library, SETTINGS[name], name == "meshfold-deterministic")


@contextlib.contextmanager
def environment(settings: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


def meshfold(
    problem: Problem, library: Path, settings: dict[str, str], deterministic: bool
) -> Side:
    tensors = {name: getattr(problem, name) for name in ("q", "k", "v", "mask", "pair_bias")}
    results = {"out": torch.full_like(problem.q, math.nan)}
    if problem.backward:
        tensors["d_out"] = problem.d_out
        for name in ("q", "k", "v", "pair_bias"):
            results[f"d_{name}"] = torch.full_like(tensors[name], math.nan)
    with environment(settings):
        threads = torch.get_num_threads()
        call = Call(library, tensors | results, problem.scale, deterministic, threads)

    def run() -> Results:
        with environment(settings):
            call.forward()
            if problem.backward:
                call.backward()
        return results

    return run


def through_torch(problem: Problem, multithreaded: bool) -> Side:
    """The operator of the installed package, with autograd, allocating its results in each call."""
    from meshfold.torch import evoformer_attention

    inputs = (problem.q, problem.k, problem.v, problem.pair_bias)
    q, k, v, pair_bias = (x.detach().requires_grad_(problem.backward) for x in inputs)

    def run() -> Results:
        out = evoformer_attention(q, k, v, problem.mask, pair_bias)
        if not problem.backward:
            return {"out": out}
        with torch.autograd.set_multithreading_enabled(multithreaded):
            found = torch.autograd.grad(out, (q, k, v, pair_bias), problem.d_out)
        return dict(zip(RESULTS, (out.detach(), *found), strict=True))

    return run


def for_torch(vectors: torch.Tensor) -> torch.Tensor:
    """A view as [batch * rows, heads, length, size]."""
    return vectors.view(-1, *vectors.shape[2:]).transpose(1, 2)


def leaves(problem: Problem) -> list[torch.Tensor]:
    inputs = (problem.q, problem.k, problem.v)
    return [for_torch(x).detach().requires_grad_(problem.backward) for x in inputs]


def finish(problem: Problem, out: torch.Tensor, inputs: list[torch.Tensor]) -> Results:
    """Runs the backward pass, if any, to Q, K, V and whatever bias follows them in `inputs`."""
    found = [out.detach()]
    if problem.backward:
        found += torch.autograd.grad(out, inputs, for_torch(problem.d_out))
    outer = (problem.shape.batch, problem.shape.rows)
    vectors = [torch.unflatten(x.transpose(1, 2), 0, outer) for x in found[:4]]
    return dict(zip(RESULTS, vectors + found[4:], strict=False))


def flex(problem: Problem) -> Side:
    """Compiled FlexAttention. Its call also makes the pair bias contiguous, which it reads
    fastest, and pads heads that are too small for it."""
    from torch.nn.attention.flex_attention import flex_attention  # takes seconds

    rows, size, scale = problem.shape.rows, problem.shape.size, problem.scale
    one_batch = problem.shape.batch == 1
    # Its default tiles for this size leave no shared memory for the biases, and fail to compile.
    options: Any = {"fwd_BLOCK_N": 64} if size == 64 else None

    def attend(
        q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, mask: torch.Tensor, pair: torch.Tensor
    ) -> torch.Tensor:
        def score_mod(
            score: torch.Tensor,
            row: torch.Tensor,
            head: torch.Tensor,
            query: torch.Tensor,
            key: torch.Tensor,
        ) -> torch.Tensor:
            bias = pair[head, query, key] if one_batch else pair[row // rows, head, query, key]
            if mask.dtype == torch.bool:
                return torch.where(mask[row, key], score + bias, -1e9)
            return score + bias + mask[row, key]

        if size >= FLEX_LEAST_SIZE:
            return flex_attention(q, k, v, score_mod=score_mod, scale=scale, kernel_options=options)
        q, k, v = [pad(x, (0, FLEX_LEAST_SIZE - size)) for x in (q, k, v)]
        return flex_attention(q, k, v, score_mod=score_mod, scale=scale)[..., :size]

    compiled: Callable[..., torch.Tensor] = torch.compile(attend, dynamic=False, fullgraph=True)
    inputs = leaves(problem)
    mask = problem.mask.flatten(0, 1)
    pair_bias = problem.pair_bias.detach().requires_grad_(problem.backward)

    def run() -> Results:
        with torch.set_grad_enabled(problem.backward):
            pair = pair_bias.contiguous()
            q, k, v = inputs
            out = compiled(q, k, v, mask, pair.squeeze(0) if one_batch else pair)
        return finish(problem, out, [*inputs, pair_bias])

    return run


def sdpa(problem: Problem, summing: bool) -> Side:
    """PyTorch's fused attention, on the sum of the biases, which is made in each call if `summing`
    and otherwise beforehand. On a GPU that is the memory-efficient kernel; the CPU's kernel has no
    gradient for a bias, and is let off it."""
    shape, on_gpu = problem.shape, problem.q.is_cuda
    backend = SDPBackend.EFFICIENT_ATTENTION if on_gpu else SDPBackend.FLASH_ATTENTION
    pair = problem.pair_bias.to(problem.q.dtype).contiguous()
    vectors = leaves(problem)
    has_gradient = on_gpu and problem.backward

    def add_biases() -> torch.Tensor:
        summed = problem.additive_mask[:, :, None, None] + pair[:, None]
        return summed.flatten(0, 1).requires_grad_(has_gradient)

    ready = None if summing else add_biases()

    def run() -> Results:
        summed = add_biases() if ready is None else ready
        q, k, v = vectors
        with sdpa_kernel(backend):
            out = scaled_dot_product_attention(q, k, v, attn_mask=summed, scale=problem.scale)
        results = finish(problem, out, [*vectors, summed] if has_gradient else vectors)
        if "d_pair_bias" in results:
            by_row = torch.unflatten(results["d_pair_bias"], 0, (shape.batch, shape.rows))
            results["d_pair_bias"] = by_row.sum(1)
        return results

    return run
