"""Sends and receives. Each check runs on all ranks, and takes a device."""

import meshfold
import pytest
import torch
import torch.distributed as dist
from collective_checks import everyones, same, strided

CHECKS = []


def check(function):
    CHECKS.append(function)
    return function


def neighbours():
    rank, size = dist.get_rank(), dist.get_world_size()
    return rank, (rank - 1) % size, (rank + 1) % size


def wait_for(works):
    for work in works:
        work.wait()


@check
def two_ranks_of_a_new_group(device):
    group, rank, inputs = dist.new_group(), dist.get_rank(), everyones((5, 3), device)
    if rank == 0:
        dist.send(strided(inputs[0]), 1, group, tag=7)
        dist.send(inputs[0][:0], 1, group)
    elif rank == 1:
        tensor = strided(inputs[1])
        assert dist.recv(tensor, 0, group, tag=7) == 0
        dist.recv(tensor[:0], 0, group)
        same(tensor, inputs[0])
    dist.barrier(group)
    dist.destroy_process_group(group)


@check
def ring_of_single_messages(device):
    """Larger than any staging, and sent before any rank receives."""
    group, (rank, left, right) = dist.new_group(), neighbours()
    for lay in (torch.clone, strided):
        sent = [torch.full((3 << 20,), 10.0 * rank + index, device=device) for index in range(2)]
        received = [lay(torch.zeros_like(each)) for each in sent]
        works = [dist.isend(each, right, group) for each in sent]
        wait_for(works + [dist.irecv(each, left, group) for each in received])
        for index, each in enumerate(received):
            assert (each == 10 * left + index).all()
    dist.destroy_process_group(group)


@check
def receive_posted_before_other_calls(device):
    rank, left, right = neighbours()
    for _ in range(2):
        tensor, total = torch.zeros(4, device=device), torch.ones(1, device=device)
        sent = torch.full((4,), float(rank), device=device)
        dist.all_reduce(total)
        work = dist.irecv(tensor, left)
        dist.all_reduce(total)
        dist.send(sent, right)
        work.wait()
        assert (tensor.tolist(), total.item()) == ([left] * 4, dist.get_world_size() ** 2)


@check
def batched_ring_of_256_mib(device):
    rank, left, right = neighbours()
    sent = torch.arange(rank, rank + (64 << 20), dtype=torch.int32, device=device)
    received = torch.empty_like(sent)
    operations = [dist.P2POp(dist.isend, sent, right), dist.P2POp(dist.irecv, received, left)]
    wait_for(dist.batch_isend_irecv(operations))
    assert torch.equal(received, sent.add_(left - rank))


@check
def batch_with_every_rank(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs = everyones((size, 300_000), device)
    outputs = [strided(-each[rank]) for each in inputs]
    sends = [dist.P2POp(dist.isend, inputs[rank][peer], peer) for peer in range(size)]
    receives = [dist.P2POp(dist.irecv, outputs[peer], peer) for peer in range(size)]
    wait_for(dist.batch_isend_irecv(sends + receives))
    same(outputs, [each[rank] for each in inputs])


@check
def coalescing_manager(device):
    (rank, left, right), inputs = neighbours(), everyones((9,), device)
    with dist._coalescing_manager(device=torch.device(device), async_ops=True) as manager:
        dist.isend(inputs[rank], right)
        dist.irecv(tensor := strided(inputs[rank]), left)
    manager.wait()
    same(tensor, inputs[left])


@check
def any_source(device):
    rank, pair = dist.get_rank(), dist.new_group([1, 2])
    tensor = torch.full((2,), float(rank), device=device)
    with pytest.raises(meshfold.UnsupportedError, match="must name its source"):
        dist.recv(tensor)
    if rank == 2:
        dist.send(tensor, 1, pair)
    elif rank == 1:
        assert dist.recv(tensor, group=pair) == 2
        assert tensor.tolist() == [2, 2]
