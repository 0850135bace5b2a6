"""The functions with DeepSpeed's and cuEquivariance's signatures."""

import meshfold
import pytest
import torch
from attention_checks import (
    additive,
    assert_agree,
    assert_near,
    make_inputs,
    on_each_device,
    recorded_calls,
    reference,
    reference_by_row,
    reference_scores,
)
from meshfold.torch import DS4Sci_EvoformerAttention, triangle_attention


def as_deepspeed(q, k, v, kept, by_row):
    return DS4Sci_EvoformerAttention(q, k, v, [additive(kept)[..., None, None, :], by_row])


def as_cuequivariance(q, k, v, kept, by_row):
    q, k, v = (x.transpose(-2, -3) for x in (q, k, v))
    return triangle_attention(q, k, v, by_row, kept[..., None, None, :]).transpose(-2, -3)


in_each_form = pytest.mark.parametrize("attention", [as_deepspeed, as_cuequivariance])


@on_each_device
@in_each_form
@pytest.mark.parametrize("batch", [(), (2,), (2, 3)], ids=str)
def test_leading_axes(device, attention, batch):
    inputs = make_inputs(device, torch.bfloat16, batch)
    inputs.mask[..., 1, :] = False
    found, expected = attention(*inputs[:4], inputs.pair_bias.unsqueeze(-4)), reference(*inputs)
    if attention is as_cuequivariance and not batch:
        expected = expected[None]
    assert_agree(found, expected, inputs)


@on_each_device
@in_each_form
def test_an_expanded_pair_bias(device, attention):
    inputs = make_inputs(device)
    by_row = inputs.pair_bias[:, None].expand(-1, 3, -1, -1, -1)
    expected = reference_by_row(*inputs[:4], by_row)
    assert_agree(attention(*inputs[:4], by_row), expected, (*inputs, by_row))
    with torch.no_grad(), recorded_calls() as calls:
        assert_near(attention(*inputs[:4], by_row), expected)
    assert [(call.batch, call.rows) for call in calls] == [(2, 3)]


@on_each_device
@in_each_form
def test_a_pair_bias_that_differs_by_row(device, attention):
    inputs = (*make_inputs(device)[:4], torch.randn(2, 3, 2, 19, 27, device=device))
    assert_near(attention(*inputs), reference_by_row(*inputs))
    inputs[4].requires_grad_()
    assert_agree(attention(*inputs), reference_by_row(*inputs), inputs)


@in_each_form
def test_a_pair_bias_with_the_wrong_rows_is_refused(attention):
    inputs = make_inputs("cpu")
    by_row = inputs.pair_bias.detach()[:, None].expand(-1, 4, -1, -1, -1)
    with pytest.raises(meshfold.InvalidError, match=r"pair_bias is \[2, 4, 2, 19, 27\]"):
        attention(*inputs[:4], by_row)


@in_each_form
def test_compiles(attention):
    inputs = make_inputs("cpu")
    compiled = torch.compile(attention, fullgraph=True, dynamic=True, backend="aot_eager")
    assert_agree(compiled(*inputs[:4], inputs.pair_bias[:, None]), reference(*inputs), inputs)


@on_each_device
@pytest.mark.parametrize("given", [(), ("mask",), (None, "pair_bias"), ("mask", None)], ids=str)
def test_deepspeeds_biases_are_optional(device, given):
    q, k, v, kept, pair_bias = make_inputs(device)
    mask = (additive(kept) / 1e9).requires_grad_() if "mask" in given else None
    pair_bias = pair_bias if "pair_bias" in given else None
    biases = [
        name and (mask[:, :, None, None] if name == "mask" else pair_bias[:, None])
        for name in given
    ]
    found = DS4Sci_EvoformerAttention(Q=q.mT.contiguous().mT, K=k, V=v, biases=biases)
    assert found.is_contiguous()
    assert_agree(found, reference(q, k, v, mask, pair_bias), (q, k, v, mask, pair_bias))


def test_deepspeeds_biases_have_their_places():
    q, k, v, _, pair_bias = make_inputs("cpu")
    with pytest.raises(meshfold.InvalidError, match=r"the mask is \[2, 1, 2, 19, 27\]"):
        DS4Sci_EvoformerAttention(q, k, v, [pair_bias[:, None]])
    with pytest.raises(meshfold.InvalidError, match="there are 3 biases"):
        DS4Sci_EvoformerAttention(q, k, v, [None] * 3)


@on_each_device
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_triangle_attentions_auxiliary_results(device, dtype):
    inputs = q, k, v, kept, pair_bias = make_inputs(device, dtype, batch=())
    kept[1] = False
    vectors = [x.transpose(-2, -3).contiguous() for x in (q, k, v)]
    mask = kept[:, None, None].float()
    out, *found = triangle_attention(*vectors, pair_bias[None].float(), mask, 0.4, True)
    assert out.is_contiguous()
    assert_agree(out.transpose(-2, -3), reference(*inputs, scale=0.4)[None], inputs)
    scores = reference_scores(q, k, kept, pair_bias, 0.4).detach()[None]
    for ours, expected in zip(found, (scores.logsumexp(-1), scores.amax(-1)), strict=True):
        tolerance = 1e-5 if dtype == torch.float32 else 1e-2
        torch.testing.assert_close(ours, expected.float(), rtol=1e-6, atol=tolerance)


@on_each_device
def test_triangle_attention_takes_lengths(device):
    inputs = q, k, v, _, pair_bias = make_inputs(device)
    lengths = torch.tensor([[0, 5, 27], [1, 40, 13]], dtype=torch.int32, device=device)[..., None]
    kept = torch.arange(27, device=device) < lengths
    lengths = lengths[..., None, None]
    vectors = [x.transpose(-2, -3) for x in (q, k, v)]
    out, *aux = triangle_attention(
        *vectors, pair_bias[:, None], return_aux=True, kv_lengths=lengths
    )
    assert_agree(out.transpose(-2, -3), reference(q, k, v, kept, pair_bias) * (lengths > 0), inputs)
    assert not any(x[0, 0].any() for x in aux)
