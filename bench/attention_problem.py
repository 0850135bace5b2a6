"""The shapes that attention.py times, their inputs, and the float64 reference."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch

# `out` and, after a backward pass, `d_q`, `d_k`, `d_v` and `d_pair_bias`, shaped as in the C API.
Results = dict[str, torch.Tensor]

# The axes of [batch, rows, length, heads, size] as they lie in memory, slowest first.
LAYOUTS = {
    "heads-inner": (0, 1, 2, 3, 4),  # as a projection leaves them
    "heads-outer": (0, 1, 3, 2, 4),
    "columns": (0, 2, 1, 3, 4),  # attention around the ending node, with nothing copied
}
REFERENCE_SCORES = 1 << 24  # at a time


@dataclass(frozen=True)
class Shape:
    rows: int
    queries: int
    keys: int
    heads: int
    size: int
    batch: int = 1
    layout: str = "heads-inner"
    pair_heads_inner: bool = True
    pair_f32: bool = False
    boolean_mask: bool = False

    @property
    def scores(self) -> int:
        return self.batch * self.rows * self.heads * self.queries * self.keys

    def __str__(self) -> str:
        return (
            f"{self.batch}x{self.rows} rows, {self.queries}x{self.keys}, {self.heads}x{self.size}"
        )


HEADLINE = {str(n): Shape(n, n, n, 4, 32, pair_heads_inner=False) for n in (384, 768, 1024)}
OTHERS = {
    "8x32": Shape(512, 384, 384, 8, 32),
    "4x16": Shape(384, 384, 384, 4, 16, layout="columns"),
    "8x8": Shape(1024, 384, 384, 8, 8),
    "16x24": Shape(1, 768, 768, 16, 24, boolean_mask=True),
    "16x48": Shape(48, 384, 384, 16, 48, pair_f32=True),
    "4x64": Shape(384, 384, 384, 4, 64, layout="heads-outer"),
    "chunk": Shape(64, 1000, 1000, 4, 32, layout="columns", boolean_mask=True),
    "atoms": Shape(48, 32, 128, 4, 32, batch=96),  # each window has its own pair bias
}


class Problem:
    """Random inputs, a tenth of each row's keys masked, and what they should give."""

    def __init__(self, shape: Shape, dtype: torch.dtype, device: str, backward: bool) -> None:
        def normal(
            extents: tuple[int, ...], order: tuple[int, ...], kind: torch.dtype
        ) -> torch.Tensor:
            drawn = torch.randn(extents, device=device)  # the CPU is quick only at dense f32
            return torch.empty_permuted(extents, order, dtype=kind, device=device).copy_(drawn)

        def vectors(length: int) -> torch.Tensor:
            extents = (shape.batch, shape.rows, length, shape.heads, shape.size)
            return normal(extents, LAYOUTS[shape.layout], dtype)

        torch.manual_seed(0)
        self.shape, self.backward = shape, backward
        self.scale = 1 / math.sqrt(shape.size)
        self.q, self.k, self.v = vectors(shape.queries), vectors(shape.keys), vectors(shape.keys)
        self.d_out = vectors(shape.queries) if backward else torch.empty(0)
        self.pair_bias = normal(
            (shape.batch, shape.heads, shape.queries, shape.keys),
            (0, 2, 3, 1) if shape.pair_heads_inner else (0, 1, 2, 3),
            torch.float32 if shape.pair_f32 else dtype,
        )
        self.kept = torch.rand(shape.batch, shape.rows, shape.keys, device=device) >= 0.1
        self.additive_mask = torch.where(self.kept, 0.0, -1e9).to(dtype)
        self.mask = self.kept if shape.boolean_mask else self.additive_mask


class Reference:
    """The results in float64 for some rows, spread evenly.

    The pair bias's gradient sums over all rows, so a side is checked with d_out zero in the rest.
    """

    def __init__(self, problem: Problem, row_count: int) -> None:
        shape = problem.shape
        self._problem = problem
        spread = torch.linspace(0, shape.rows - 1, min(row_count, shape.rows))
        self._rows = spread.round().long().to(problem.q.device)
        step = max(1, REFERENCE_SCORES * shape.rows // shape.scores)
        self._d_pair_bias = torch.zeros_like(problem.pair_bias, dtype=torch.float64)
        parts = [self._compute(rows) for rows in torch.split(self._rows, step)]
        self._expected = {name: torch.cat([part[name] for part in parts], 1) for name in parts[0]}
        if problem.backward:
            self._expected["d_pair_bias"] = self._d_pair_bias

    def _compute(self, rows: torch.Tensor) -> Results:
        problem = self._problem
        q, k, v = (x[:, rows].double().transpose(2, 3) for x in (problem.q, problem.k, problem.v))
        scores = (problem.scale * q) @ k.mT + problem.pair_bias[:, None]
        weights = scores.masked_fill_(~problem.kept[:, rows, None, None], -math.inf).softmax(-1)
        results = {"out": weights @ v}
        if problem.backward:
            d_out = problem.d_out[:, rows].double().transpose(2, 3)
            d_scores = weights * (d_out @ v.mT - (d_out * results["out"]).sum(-1, keepdim=True))
            results["d_q"] = problem.scale * (d_scores @ k)
            results["d_k"] = problem.scale * (d_scores.mT @ q)
            results["d_v"] = weights.mT @ d_out
            self._d_pair_bias += d_scores.sum(1)
        return {name: x.transpose(2, 3).float() for name, x in results.items()}

    def errors(self, run: Callable[[], Results]) -> dict[str, float]:
        """For each result of `run`, its largest error over the reference's largest magnitude."""
        d_out = self._problem.d_out
        whole = d_out.clone()
        if self._problem.backward:
            d_out.zero_()[:, self._rows] = whole[:, self._rows]
        try:
            results = run()
        finally:
            d_out.copy_(whole)

        errors = {}
        for name, result in results.items():
            expected = self._expected[name]
            found = result if name == "d_pair_bias" else result[:, self._rows]
            errors[name] = float((found - expected).abs().max() / expected.abs().max())
        return errors
