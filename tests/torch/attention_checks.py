"""What the tests of attention share: inputs, the unfused reference, and a record of the C calls."""

import contextlib
import math
from collections import namedtuple
from unittest import mock

import pytest
import torch
from meshfold import _core
from ranks import DEVICES

on_each_device = pytest.mark.parametrize("device", DEVICES)

# Of a tensor's greatest magnitude.
TOLERANCES = {torch.float32: 2e-5, torch.bfloat16: 3e-2, torch.float16: 4e-3}

Inputs = namedtuple("Inputs", "q k v mask pair_bias")
Call = namedtuple(
    "Call",
    "backward on_gpu batch rows queries heads size keys scale deterministic threads "
    "statistics views",
)


def make_inputs(device, dtype=torch.float32, batch=(2,), rows=3, queries=19, keys=27, size=16):
    """With two heads. A fifth of the keys are masked, though never the first."""
    generator = torch.Generator().manual_seed(0)

    def normal(*shape):
        return torch.randn(*batch, *shape, generator=generator).to(device, dtype).requires_grad_()

    mask = torch.rand(*batch, rows, keys, generator=generator) > 0.2
    mask[..., :1] = True
    q, k, v = (normal(rows, length, 2, size) for length in (queries, keys, keys))
    return Inputs(q, k, v, mask.to(device), normal(2, queries, keys))


def additive(mask, dtype=torch.float32):
    return torch.where(mask, 0.0, -1e9).to(dtype)


def reference_scores(q, k, mask, pair_bias, scale=None):
    """[*, rows, heads, queries, keys] in float64. The pair bias broadcasts to that."""
    scale = 1 / math.sqrt(q.shape[-1]) if scale is None else scale
    scores = scale * torch.einsum("...qhc,...khc->...hqk", q.double(), k.double())
    if pair_bias is not None:
        scores = scores + pair_bias
    if mask is None:
        return scores
    mask = mask[..., None, None, :]
    if mask.dtype == torch.bool:
        return torch.where(mask, scores, -1e9)
    return torch.where(mask > -1e8, scores + mask, -1e9)


def reference_by_row(q, k, v, mask, pair_bias, scale=None):
    weights = reference_scores(q, k, mask, pair_bias, scale).softmax(-1)
    return torch.einsum("...hqk,...khc->...qhc", weights, v.double())


def reference(q, k, v, mask=None, pair_bias=None, scale=None):
    by_row = None if pair_bias is None else pair_bias.unsqueeze(-4)
    return reference_by_row(q, k, v, mask, by_row, scale)


def assert_near(found, expected, dtype=None):
    greatest = float(expected.detach().abs().max()) if expected.numel() else 0
    tolerance = TOLERANCES[dtype or found.dtype] * greatest
    torch.testing.assert_close(found.double(), expected.double(), rtol=0, atol=tolerance)


def weights_for(out):
    return torch.randn(out.shape, generator=torch.Generator().manual_seed(1)).to(out.device)


def gradients(out, leaves):
    """Of a fixed weighted sum of `out`."""
    leaves = [x for x in leaves if x is not None and x.requires_grad]
    return torch.autograd.grad((out * weights_for(out)).sum(), leaves)


def assert_agree(found, expected, leaves, dtype=None):
    """In value and in gradients."""
    dtype = dtype or found.dtype
    assert_near(found, expected, dtype)
    for ours, theirs in zip(gradients(found, leaves), gradients(expected, leaves), strict=True):
        assert_near(ours, theirs, dtype)


@contextlib.contextmanager
def recorded_calls():
    calls, attend = [], _core.attend

    def record(description, *rest):
        calls.append(Call(*description))
        attend(description, *rest)

    with mock.patch.object(_core, "attend", record):
        yield calls
