"""The culprit makes another call than its peers, or a bad one."""

import contextlib
import os
import resource
import time
from functools import partial

import fault_cells as cells
import meshfold.torch
import pytest
import ranks
import torch
import torch.distributed as dist
from fault_cells import SIZE, Cell, carry_on_without, is_culprit, kinds

WITH_DATA = cells.COLLECTIVES + cells.MESSAGES

# The calls that can differ so, and what the culprit does in place of `call`.
DIFFERENCES = {
    "operation": (
        cells.COLLECTIVES,
        lambda call, *usual: (cells.all_gather if call in cells.ROOTED else cells.reduce)(*usual),
    ),
    "type": (WITH_DATA, lambda call, ones, group: call(ones.int(), group)),
    "count": (WITH_DATA, lambda call, ones, group: call(ones[1:], group)),
    "zero-count": (WITH_DATA, lambda call, ones, group: call(ones[:0], group)),
    "reduction": (cells.REDUCTIONS, lambda call, *usual: call(*usual, op=dist.ReduceOp.MAX)),
    "root": (cells.ROOTED, lambda call, *usual: call(*usual, root=cells.CULPRIT)),
    "pairs": ([cells.permute], lambda call, *usual: call(*usual, step=2)),
}


def differ(device, difference):
    calls, odd_call = DIFFERENCES[difference]
    for call, count in kinds(device, calls):
        cell = Cell(device, call, count)
        cell.expect(meshfold.MismatchError, "rank 1", is_culprit() and partial(odd_call, call))
        carry_on_without([cell])


# ---- Bad arguments: the peers' call, the culprit's with x for ones, and its error ----

REJECTED_BY_PYTORCH = [
    (cells.all_reduce, lambda x, g: dist.all_reduce(None, group=g), "torch.Tensor"),
    (cells.all_reduce, lambda x, g: dist.all_reduce(x, "sum", g), "incompatible"),
    (cells.all_reduce, lambda x, g: dist.all_reduce(x, group=g, ops=0), "unexpected keyword"),
    (cells.all_reduce, lambda x, g: g.allreduce([x], "sum"), "incompatible"),
    (cells.reduce, lambda x, g: dist.reduce(x, SIZE, group=g), "not part of group"),
    (cells.reduce_scatter, lambda x, g: dist.reduce_scatter(x, [x.int()], group=g), "dtypes"),
    (cells.broadcast, lambda x, g: dist.broadcast(x, group=g), "Must specify"),
    (cells.all_gather, lambda x, g: dist.all_gather_into_tensor([x], x, g), "torch.Tensor"),
    (cells.gather, lambda x, g: dist.gather(x, [x] * SIZE, 0, g), "must NOT be specified"),
    (cells.scatter, lambda x, g: dist.scatter(x, [x] * SIZE, 0, g), "must NOT be specified"),
    (cells.all_to_all, lambda x, g: dist.all_to_all_single(x, x.int(), group=g), "dtypes"),
    (cells.barrier, lambda x, g: dist.barrier(g, "later"), "incompatible"),
    (cells.barrier, lambda x, g: dist.all_gather_object([0] * SIZE, lambda: 0, g), "lambda"),
]

REJECTED_BY_MESHFOLD = [
    (cells.all_reduce, partial(cells.all_reduce, op=dist.ReduceOp.BAND), "not defined for"),
    (cells.reduce, lambda x, g: dist.reduce(x.to_sparse(), 0, group=g), "need a dense one"),
    (cells.reduce_scatter, lambda x, g: dist.reduce_scatter_tensor(x, x, group=g), "blocks"),
    (cells.broadcast, lambda x, g: dist.broadcast(x, group=g, group_src=1 << 40), "the root is"),
    (cells.all_gather, lambda x, g: dist.all_gather([x], x, g), "list has 1 tensors"),
    (cells.gather, lambda x, g: dist.gather(x, group=g, group_dst=SIZE), "the root is"),
    (cells.scatter, lambda x, g: dist.scatter(x[:1].expand(2), None, 0, g), "expanded"),
    (cells.all_to_all, lambda x, g: dist.all_to_all_single(x, x, [1], [1], g), "split_sizes"),
    (cells.all_to_all_v, lambda x, g: meshfold.torch.all_to_all_v(x, x, x, group=g), "int64"),
    (cells.permute, lambda x, g: meshfold.torch.permute([x], [(0, 1 << 40)], group=g), "a pair"),
    # A copy that no machine has the memory for.
    (cells.all_gather, lambda x, g: dist.broadcast(x[:1].expand(1 << 58), 1, g), "(?i)memory"),
]

MISTAKES = {"pytorch": REJECTED_BY_PYTORCH, "meshfold": REJECTED_BY_MESHFOLD}


def err(device, rejecter):
    """The culprit's group stays until its peers have heard."""
    mistakes = MISTAKES[rejecter]
    for call, bad_call, message in mistakes[
        :: 6 if device == "cuda" and ranks.spans_nodes() else 1
    ]:
        cell = Cell(device, call, cells.COUNTS["small"])
        if is_culprit():
            cell.expect(Exception, message, bad_call)
        else:
            cell.expect(meshfold.MismatchError, "rank 1 called .*invalid arguments")
        carry_on_without([cell])


def in_a_batch(operation):
    def call(x, peer, group):
        for work in dist.batch_isend_irecv([dist.P2POp(operation, x, peer, group)]):
            work.wait()

    return call


def err_in_messages(device):
    """A message takes no turn, so its peer first allows the culprit time to put it right.

    The cell's ring has gone from rank 0 to rank 1, so on GPUs a single send back is a pair's first.
    """
    batched_send, batched_recv = in_a_batch(dist.isend), in_a_batch(dist.irecv)
    mistakes = [
        (lambda x, g: dist.send(x[:1].to_sparse(), 0, g), dist.recv, "need a dense one"),
        (lambda x, g: dist.irecv(x[:1].expand(2), 0, g), dist.send, "expanded"),
        (lambda x, g: batched_send(x[:1].to_sparse(), 0, g), batched_recv, "need a dense one"),
    ]
    if device == "cpu":  # these do not say which pair's mesh to tell
        mistakes += [
            (lambda x, g: dist.send(x, group=g, group_dst=SIZE), dist.recv, "the peer is"),
            (lambda x, g: dist.recv([x], 0, g), dist.send, "torch.Tensor"),
        ]
    rings = [cells.batched_ring if good is batched_recv else cells.ring for _, good, _ in mistakes]
    matrix = [Cell(device, ring, 16 * cells.COUNTS["large"]) for ring in rings]

    def meet(cell):
        bad_call, good_call, message = mistakes[matrix.index(cell)]
        if is_culprit():
            cell.expect(Exception, message, bad_call)
        elif dist.get_rank() == 0:
            refused = "rank 1 made a call that was refused[^:]*$"
            cell.expect(meshfold.MismatchError, refused, lambda x, g: good_call(x, 1, g))

    cells.together(matrix, meet)
    carry_on_without(matrix)


def put_messages_right(device):
    """A refusal is forgotten once a good message has followed it, also before a pair's first."""
    cell = Cell(device, cells.batched_ring, 1, timeout=4 * cells.SHORT)
    if is_culprit():
        for send in (dist.isend, in_a_batch(dist.isend)):
            with pytest.raises(meshfold.InvalidError, match="need a dense one"):
                send(cell.ones().to_sparse(), cells.neighbours()[1], cell.group)
    for is_late in (False, True):
        for ring in cells.MESSAGES:
            if is_late and is_culprit():
                time.sleep(1.2 * cells.SHORT.total_seconds())  # beyond the grace
            cell.make(ring)
    carry_on_without([cell])


def err_in_making_a_group(_device):
    error = meshfold.InvalidError if is_culprit() else meshfold.MismatchError
    with pytest.raises(error, match=("" if is_culprit() else "rank 1 .*") + "the timeout is -2 s"):
        dist.new_group(timeout=-cells.SHORT if is_culprit() else ranks.TIMEOUT)


def err_alike(device):
    """Each rejection takes one turn, or none if it comes after the call's exchanges."""
    cell = Cell(device, cells.all_reduce, 1)
    cell.expect(TypeError, "torch.Tensor", lambda x, g: dist.all_gather_into_tensor([x], x, g))
    cell.expect(TypeError, "incompatible", lambda x, g: g.allreduce([x], "sum"))
    with pytest.raises(IndexError) if is_culprit() else contextlib.nullcontext():
        dist.all_gather_object([0] * (SIZE - is_culprit()), 0, cell.group)
    if is_culprit():
        with pytest.raises(TypeError):
            dist.all_reduce(None, dist.ReduceOp.SUM, dist.GroupMember.NON_GROUP_MEMBER)
    cell.make()
    carry_on_without([cell])


def run_out_of_descriptors(device):
    """The culprit has a few more for each new group, until that can be made."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    outcomes = []
    while "made" not in outcomes:
        dist.barrier()
        if is_culprit():
            highest = max(map(int, os.listdir("/proc/self/fd")))
            resource.setrlimit(resource.RLIMIT_NOFILE, (highest + 64, limits[1]))
            hoard = []
            with contextlib.suppress(OSError):
                while True:
                    hoard.append(os.dup(2))
            for _ in range(len(outcomes) + 2):
                os.close(hoard.pop())
        group, start = None, time.monotonic()
        try:
            group = dist.new_group()
            assert cells.all_reduce(torch.ones(1, device=device), group)[0].item() == 1
            outcomes.append("made")
        except (meshfold.Error, OSError) as error:
            assert "Too many open files" in str(error) and (is_culprit() or "rank 1" in str(error))
            outcomes.append("refused")
        assert time.monotonic() - start < 0.8 * ranks.TIMEOUT.total_seconds()
        if is_culprit():
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
            for descriptor in hoard:
                os.close(descriptor)
        dist.barrier()
        if group:
            dist.destroy_process_group(group)
    assert outcomes[0] == "refused"
