"""The fault matrix of tests/faults in brief, through torch.distributed on the CPU.

Rank 1 of three is at fault. Each cell makes a group of its own, so unless a rank is killed they
share their processes.
"""

import os
import signal
import time
from datetime import timedelta

import meshfold
import pytest
import ranks
import torch
import torch.distributed as dist

SIZE, CULPRIT = 3, 1
SHORT = timedelta(seconds=2)

# ---- The calls. Each checks its result, if it gets one. Every rank passes ones. ----


def all_reduce(ones, group):
    dist.all_reduce(ones, group=group)
    assert ones.eq(SIZE).all()


def reduce(ones, group):
    dist.reduce(ones, 0, group=group)
    assert dist.get_rank() != 0 or ones.eq(SIZE).all()


def broadcast(ones, group):
    dist.broadcast(ones.mul_(1 + dist.get_rank()), 0, group=group)
    assert ones.eq(1).all()


def all_gather(ones, group):
    dist.all_gather_into_tensor(result := ones.new_zeros(SIZE * len(ones)), ones, group=group)
    assert result.eq(1).all()


def reduce_scatter(ones, group):
    dist.reduce_scatter_tensor(result := torch.zeros_like(ones), ones.repeat(SIZE), group=group)
    assert result.eq(SIZE).all()


def all_to_all(ones, group):
    result = ones.new_zeros(SIZE * len(ones))
    dist.all_to_all_single(result, ones.repeat(SIZE), group=group, async_op=True).wait()
    assert result.eq(1).all()


def ring(ones, group):
    """A rank that does not need the culprit learns of the fault in the barrier."""
    rank, result = dist.get_rank(), torch.zeros_like(ones)
    sending = dist.isend(ones, (rank + 1) % SIZE, group=group)
    dist.recv(result, (rank - 1) % SIZE, group=group)
    sending.wait()
    assert result.eq(1).all()
    dist.barrier(group)


CALLS = [all_reduce, reduce, broadcast, all_gather, reduce_scatter, all_to_all, ring]
COUNTS = {"small": 6, "large": 300_000}

# ---- The faults ----


def rehearsed_group(call, count, timeout=ranks.TIMEOUT):
    dist.barrier()
    group = dist.new_group(timeout=timeout)
    call(torch.ones(count), group)
    dist.barrier()
    return group


def expect(error, message, call, ones, group):
    start = time.monotonic()
    with pytest.raises(error, match=message):
        call(ones, group)
    assert time.monotonic() - start < 0.8 * ranks.TIMEOUT.total_seconds()


def carry_on_without(group):
    dist.barrier()
    dist.destroy_process_group(group)
    all_reduce(torch.ones(1), None)


def differ(_device, call, count):
    for odd_ones in (torch.ones(count, dtype=torch.int32), torch.ones(count - 1), torch.ones(0)):
        group = rehearsed_group(call, count)
        ones = odd_ones if dist.get_rank() == CULPRIT else torch.ones(count)
        expect(meshfold.MismatchError, "rank 1", call, ones, group)
        carry_on_without(group)


def skip(_device, call, count, folder):
    """The culprit is held up outside the library, until both others have given up."""
    group = rehearsed_group(call, count, SHORT)
    while dist.get_rank() == CULPRIT and len(os.listdir(folder)) < SIZE - 1:
        time.sleep(0.01)
    expect(meshfold.TimedOutError, "rank 1 did not arrive", call, torch.ones(count), group)
    (folder / str(dist.get_rank())).touch()
    carry_on_without(group)


def die(call, count):
    group = rehearsed_group(call, count)
    if dist.get_rank() == CULPRIT:
        for peer in (0, 2):  # which have then left the barrier
            dist.recv(torch.ones(1), peer)
        os.kill(os.getpid(), signal.SIGKILL)
    dist.send(torch.ones(1), CULPRIT)
    expect(meshfold.PeerLostError, "rank 1", call, torch.ones(count), group)
    dist.destroy_process_group()

    meeting = {"init_method": os.environ["STORE"] + "-survivors", "world_size": 2}
    dist.init_process_group("meshfold", rank=int(os.environ["RANK"]) // 2, **meeting)
    dist.all_reduce(total := torch.ones(1))
    assert total.item() == 2


on_each_layout = pytest.mark.parametrize("nodes", [None, "011"], ids=["one_node", "two_nodes"])


@on_each_layout
@pytest.mark.parametrize("size", COUNTS)
@pytest.mark.parametrize("call", CALLS)
def test_another_type_or_count(on_ranks, call, size, nodes):
    on_ranks(SIZE, differ, "cpu", call, COUNTS[size], nodes=nodes)


@on_each_layout
@pytest.mark.parametrize(("call", "size"), [(all_to_all, "large"), (ring, "small")])
def test_a_skipped_call(on_ranks, call, size, nodes, tmp_path):
    on_ranks(SIZE, skip, "cpu", call, COUNTS[size], tmp_path, nodes=nodes)


@pytest.mark.parametrize("size", COUNTS)
@pytest.mark.parametrize("call", CALLS)
def test_a_death_and_a_new_start(call, size):
    ranks.run(SIZE, die, call, COUNTS[size], may_die=[CULPRIT])
