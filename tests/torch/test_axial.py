"""Sharded attention and the row-column switch, against the same work on one rank."""

import meshfold
import pytest
import ranks
import torch
import torch.distributed as dist
from attention_checks import (
    assert_near,
    gradients,
    make_inputs,
    on_each_device,
    reference,
    weights_for,
)
from meshfold.torch import axial_attention, axial_share, columns_to_rows, rows_to_columns
from torch.utils.checkpoint import checkpoint


def sharded_block(q, k, v, mask, pair_bias, group=None):
    """Row attention, then column attention on its result."""
    length = q.shape[2]
    by_rows = axial_attention(q, k, v, mask, pair_bias, group=group)
    x = rows_to_columns(by_rows.flatten(3), length, group).unflatten(3, q.shape[3:]).transpose(1, 2)
    by_columns = axial_attention(x, x, x, None, pair_bias, group=group).transpose(1, 2)
    return columns_to_rows(by_columns.flatten(3), length, group).view(q.shape)


def whole_block(q, k, v, mask, pair_bias):
    x = reference(q, k, v, mask, pair_bias).transpose(1, 2)
    return reference(x, x, x, None, pair_bias).transpose(1, 2)


def compare_blocks(device, length, dtype, form, group=None):
    whole = make_inputs(device, dtype, rows=length, queries=length, keys=length)
    expected = whole_block(*whole)
    own = axial_share(length, group)
    shares = [*(x[:, own] for x in whole[:4]), whole.pair_bias[:, :, own]]
    shares = [x.detach().requires_grad_(x.requires_grad) for x in shares]
    if form == "checkpointed":
        found = checkpoint(sharded_block, *shares, group, use_reentrant=False)
    elif form == "compiled":
        block = torch.compile(sharded_block, fullgraph=True, backend="aot_eager")
        found = block(*shares, group)
    else:
        found = sharded_block(*shares, group)
    found.backward(weights_for(expected)[:, own].to(dtype))

    assert_near(found, expected[:, own])
    *d_vectors, d_pair_bias = gradients(expected, whole)
    for share, gradient in zip(shares, d_vectors, strict=False):
        assert_near(share.grad, gradient[:, own])
    assert_near(shares[4].grad, d_pair_bias[:, :, own])


@on_each_device
@pytest.mark.parametrize(
    ("length", "dtype", "form"),
    [
        (12, torch.bfloat16, "plain"),
        (11, torch.float32, "plain"),
        (4, torch.float32, "plain"),  # the last rank has nothing
        (11, torch.float32, "checkpointed"),
        (11, torch.float32, "compiled"),
    ],
    ids=str,
)
def test_a_block(on_ranks, device, length, dtype, form):
    on_ranks(3, compare_blocks, device, length, dtype, form)


def replay_a_block(device):
    whole, own = make_inputs(device, torch.bfloat16, rows=11, queries=11, keys=11), axial_share(11)
    shares = [x.detach() for x in (*(x[:, own] for x in whole[:4]), whole.pair_bias[:, :, own])]
    sharded_block(*shares)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = sharded_block(*shares)
    whole.v.detach().neg_()
    graph.replay()
    assert_near(found, whole_block(*whole)[:, own])


@ranks.needs_gpu
def test_a_block_in_a_cuda_graph(on_ranks):
    on_ranks(3, replay_a_block, "cuda")


def compare_in_a_subgroup(device):
    group = dist.new_group([0, 2])
    if dist.get_rank() == 1:
        with pytest.raises(meshfold.InvalidError, match="not a member"):
            axial_share(7, group)
    else:
        compare_blocks(device, 7, torch.float32, "plain", group)


@on_each_device
def test_a_subgroup(on_ranks, device):
    on_ranks(3, compare_in_a_subgroup, device)


def switch(device, shape, dtype):
    whole = torch.arange(torch.Size(shape).numel(), device=device).view(shape).to(dtype)
    rows, columns = shape[-3:-1]
    by_rows = whole[..., axial_share(rows), :, :]
    by_columns = rows_to_columns(by_rows.mT.contiguous().mT, rows)
    assert torch.equal(by_columns, whole[..., axial_share(columns), :])
    assert torch.equal(columns_to_rows(by_columns, columns), by_rows)


@on_each_device
@pytest.mark.parametrize(
    ("shape", "dtype"), [((7, 4, 3), torch.int64), ((2, 3, 5, 8, 1), torch.float16)], ids=str
)
def test_the_switch(on_ranks, device, shape, dtype):
    on_ranks(3, switch, device, shape, dtype)


def check_the_switch(device):
    x = torch.randn(2, 2, 9, 4, device=device, requires_grad=True)
    torch.library.opcheck(
        torch.ops.meshfold.axial_switch, (x, 6, True, dist.group.WORLD.group_name)
    )


def test_opcheck(on_ranks):
    on_ranks(3, check_the_switch, "cpu")


def give_a_wrong_share(what):
    wrong = dist.get_rank() == 1
    error, message = meshfold.MismatchError, "rank 1"
    if wrong:
        error = meshfold.InvalidError
        message = "has 3 rows, but this rank's share of 4 is 2" if what == "x" else "pair_bias is"
    inputs = make_inputs("cpu", rows=2 + wrong, queries=4)
    with pytest.raises(error, match=message):
        if what == "x":
            rows_to_columns(inputs.q.flatten(3), 4)
        else:
            axial_attention(*inputs[:4], inputs.pair_bias[:, :, : 2 + wrong])


@pytest.mark.parametrize("what", ["x", "pair_bias"])
def test_a_wrong_share_reaches_the_peers(what):
    ranks.run(2, give_a_wrong_share, what)
