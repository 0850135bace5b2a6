"""Every collective of torch.distributed. Each check runs on all ranks, and takes a device."""

import functools

import meshfold.torch
import pytest
import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
from torch.distributed import ReduceOp

CHECKS = []


def check(function):
    CHECKS.append(function)
    return function


def sample(rank, shape, device, dtype=torch.float32):
    """Small integers, so that results are exact in every type."""
    generator = torch.Generator().manual_seed(rank)
    parts = [torch.randint(0, 4, shape, generator=generator).float() for _ in range(2)]
    return (torch.complex(*parts) if dtype.is_complex else parts[0]).to(dtype).to(device)


def everyones(shape, device, dtype=torch.float32):
    return [sample(rank, shape, device, dtype) for rank in range(dist.get_world_size())]


def same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def strided(tensor):
    """The same values, with gaps between them."""
    wide = tensor.new_zeros((*tensor.shape, 2))
    wide[..., 0] = tensor
    return wide[..., 0]


def in_every_form(body):
    """A check of body(call, lay, rows, device): blocking or not, dense or strided, empty or not."""

    @functools.wraps(body)
    def run(device):
        def start_and_wait(function, *arguments, **keywords):
            work = function(*arguments, **keywords, async_op=True)
            work.wait()

        def block(function, *arguments, **keywords):
            function(*arguments, **keywords)

        for call in (block, start_and_wait):
            for lay, rows in ((torch.clone, 5), (strided, 5), (torch.clone, 0), (strided, 40_000)):
                body(call, lay, rows, device)

    return check(run)


@in_every_form
def all_reduce_and_reduce(call, lay, rows, device):
    rank, inputs = dist.get_rank(), everyones((rows, 3), device)
    call(dist.all_reduce, tensor := lay(inputs[rank]))
    same(tensor, sum(inputs))
    call(dist.reduce, tensor := lay(inputs[rank]), 1)
    same(tensor, sum(inputs) if rank == 1 else inputs[rank])


@in_every_form
def broadcast(call, lay, rows, device):
    inputs = everyones((rows, 3), device)
    call(dist.broadcast, tensor := lay(inputs[dist.get_rank()]), 1)
    same(tensor, inputs[1])


@in_every_form
def all_gather(call, lay, rows, device):
    rank, inputs = dist.get_rank(), everyones((rows, 3), device)
    call(dist.all_gather_into_tensor, output := lay(-torch.cat(inputs)), lay(inputs[rank]))
    same(output, torch.cat(inputs))
    for blocks in (inputs, [block[: rows * index // 2] for index, block in enumerate(inputs)]):
        call(dist.all_gather, outputs := [lay(-block) for block in blocks], lay(blocks[rank]))
        same(outputs, blocks)
        outputs = [lay(block if peer == rank else -block) for peer, block in enumerate(blocks)]
        call(dist.all_gather, outputs, outputs[rank])
        same(outputs, blocks)


@in_every_form
def reduce_scatter(call, lay, rows, device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs = everyones((size, rows, 3), device)
    total = sum(inputs)
    call(dist.reduce_scatter_tensor, output := lay(-total[rank]), lay(inputs[rank].flatten(0, 1)))
    same(output, total[rank])
    for lengths in ([rows] * size, [rows * peer // size for peer in range(size)]):
        blocks = [lay(block[:length]) for block, length in zip(inputs[rank], lengths, strict=True)]
        call(dist.reduce_scatter, output := lay(-blocks[rank]), blocks)
        same(output, total[rank, : lengths[rank]])


@in_every_form
def gather_and_scatter(call, lay, rows, device):
    rank, inputs = dist.get_rank(), everyones((rows, 3), device)
    outputs = [lay(-block) for block in inputs] if rank == 1 else None
    call(dist.gather, lay(inputs[rank]), outputs, 1)
    if rank == 1:
        same(outputs, inputs)
    call(dist.scatter, output := lay(-inputs[rank]), outputs, 1)
    same(output, inputs[rank])
    if hasattr(dist, "gather_single"):
        output = lay(-torch.cat(inputs)) if rank == 1 else None
        call(dist.gather_single, lay(inputs[rank]), output, 1)
        if rank == 1:
            same(output, torch.cat(inputs))


@in_every_form
def all_to_all(call, lay, rows, device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs = everyones((size, rows, 3), device)
    expected = torch.cat([blocks[rank] for blocks in inputs])
    call(dist.all_to_all_single, output := lay(-expected), lay(inputs[rank].flatten(0, 1)))
    same(output, expected)

    def block(sender, receiver):
        return inputs[sender][receiver][: rows * ((sender + 2 * receiver) % 3) // 2]

    sent = [block(rank, peer) for peer in range(size)]
    received = [block(peer, rank) for peer in range(size)]
    splits = [list(map(len, blocks)) for blocks in (received, sent)]
    call(dist.all_to_all_single, output := lay(-torch.cat(received)), lay(torch.cat(sent)), *splits)
    same(output, torch.cat(received))
    call(dist.all_to_all, outputs := [lay(-each) for each in received], list(map(lay, sent)))
    same(outputs, received)


@in_every_form
def coalesced(call, lay, rows, device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs = [everyones((size * rows, 3), device), everyones((size,), device)]
    call(dist.all_reduce_coalesced, tensors := [lay(each[rank]) for each in inputs])
    same(tensors, [sum(each) for each in inputs])
    outputs = [[lay(-each[peer]) for each in inputs] for peer in range(size)]
    call(dist.all_gather_coalesced, outputs, [lay(each[rank]) for each in inputs])
    same(outputs, [[each[peer] for each in inputs] for peer in range(size)])

    for function, expected in (
        (dist.all_gather_into_tensor, [torch.cat(each) for each in inputs]),
        (dist.reduce_scatter_tensor, [sum(each).tensor_split(size)[rank] for each in inputs]),
    ):
        outputs = [lay(-each) for each in expected]
        with dist._coalescing_manager(device=torch.device(device), async_ops=True) as manager:
            for output, each in zip(outputs, inputs, strict=True):
                function(output, lay(each[rank]))
        manager.wait()
        same(outputs, expected)


@check
def reductions(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    folds = {
        ReduceOp.SUM: torch.add,
        ReduceOp.PRODUCT: torch.mul,
        ReduceOp.MIN: torch.minimum,
        ReduceOp.MAX: torch.maximum,
    }
    bitwise = {
        ReduceOp.BAND: torch.bitwise_and,
        ReduceOp.BOR: torch.bitwise_or,
        ReduceOp.BXOR: torch.bitwise_xor,
    }
    floats = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
    for dtype in (*floats, torch.bool, torch.int8, torch.uint8, torch.int32, torch.int64):
        inputs = everyones((64,), device, dtype)
        for op, fold in (folds if dtype in floats else folds | bitwise).items():
            dist.all_reduce(tensor := inputs[rank].clone(), op)
            same(tensor, functools.reduce(fold, inputs))

    inputs = everyones((64,), device)
    dist.all_reduce(tensor := inputs[rank] * size, ReduceOp.AVG)
    same(tensor, sum(inputs))
    for factor in (rank + 0.5, torch.tensor([rank + 0.5], device=device)):
        dist.all_reduce(tensor := inputs[rank].clone(), dist._make_nccl_premul_sum(factor))
        same(tensor, sum(each * (peer + 0.5) for peer, each in enumerate(inputs)))


@check
def unusual_elements(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs = everyones((8,), device, torch.complex64)
    dist.all_reduce(tensor := inputs[rank].clone())
    same(tensor, sum(inputs))
    dist.reduce_scatter_tensor(tensor, inputs[rank].repeat(size).conj())
    same(tensor, sum(inputs).conj())

    # Rounding at each step would lose every one of the ones.
    dist.all_reduce(tensor := torch.tensor([1.0 if rank else 256.0], device=device).bfloat16())
    same(tensor, torch.tensor([255.0 + size], device=device).bfloat16())
    dist.all_reduce(tensor := torch.ones(4, device=device).to(torch.float8_e4m3fn))
    same(tensor.float(), torch.full((4,), float(size), device=device))

    for dtype in (torch.float8_e5m2, torch.float8_e4m3fnuz, torch.complex128, torch.bool):
        inputs = everyones((8,), device, dtype)
        outputs = [torch.empty_like(each) for each in inputs]
        dist.all_to_all(outputs, [inputs[rank]] * size)
        same(*([each.view(torch.uint8) for each in side] for side in (outputs, inputs)))


@check
def unusual_tensors(device):
    size = dist.get_world_size()
    dist.all_reduce(scalar := torch.tensor(2.0, device=device))
    assert scalar.item() == 2 * size
    dist.all_reduce(parameter := torch.nn.Parameter(torch.ones(3, 2, device=device).T))
    same(parameter.detach(), torch.full((2, 3), float(size), device=device))
    with torch.inference_mode():
        inferred = torch.ones(3, 2, device=device).T
    dist.all_reduce(inferred)
    same(inferred, parameter.detach())
    dist.all_reduce(on_host := torch.ones(2))
    assert on_host.tolist() == [size, size]


@check
def objects(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    things = [{"rank": peer, "text": "x" * 100 * peer} for peer in range(size)]
    dist.all_gather_object(gathered := [None] * size, things[rank])
    assert gathered == things
    dist.gather_object(things[rank], gathered := [None] * size if rank == 1 else None, 1)
    assert gathered == (things if rank == 1 else None)
    dist.scatter_object_list(scattered := [None], gathered, 1)
    assert scattered == [things[rank]]
    dist.broadcast_object_list(shared := [things[rank], rank], 1, device=torch.device(device))
    assert shared == [things[1], 1]
    if rank == 0:
        dist.send_object_list(things, 1)
    elif rank == 1:
        dist.recv_object_list(received := [None] * size, 0)
        assert received == things


@check
def works(device):
    rank, inputs = dist.get_rank(), everyones((1000,), device)
    tensors = [strided(inputs[rank] + index) for index in range(8)]
    started = [dist.all_reduce(tensor, async_op=True) for tensor in tensors]
    dist.all_reduce(inputs[rank].clone(), async_op=True)  # nobody keeps this tensor or work
    expected = [sum(each + index for each in inputs) for index in range(8)]

    same(started[7].get_future().then(lambda done: done.value()[0] * 2).wait(), 2 * expected[7])
    while not started[6].is_completed():
        pass
    same(tensors[6], expected[6])
    for work in reversed(started):
        assert work.wait()
    same(tensors, expected)
    same(started[0].result(), expected[:1])

    def reduce_again(done):
        return dist.all_reduce(done.value()[0], async_op=True).get_future().wait()[0]

    chained = dist.all_reduce(inputs[rank].clone(), async_op=True).get_future().then(reduce_again)
    same(chained.wait(), sum(inputs) * len(inputs))
    dist.barrier(async_op=True).wait()
    dist.barrier()


@check
def the_groups_own_methods(device):
    rank, inputs, group = dist.get_rank(), everyones((4,), device), dist.group.WORLD
    group.allreduce(tensor := inputs[rank].clone()).wait()
    same(tensor, sum(inputs))
    group.allreduce([tensor := inputs[rank].clone()], ReduceOp.MAX).wait()
    same(tensor, torch.stack(inputs).amax(0))
    group.broadcast(tensor := inputs[rank].clone(), root=1).wait()
    same(tensor, inputs[1])
    group.allgather(outputs := [-each for each in inputs], inputs[rank]).wait()
    same(outputs, inputs)
    group._allgather_base(output := -torch.cat(inputs), inputs[rank]).wait()
    same(output, torch.cat(inputs))
    group.barrier().wait()
    assert (group.name(), dist.get_backend()) == ("meshfold", "meshfold")


@check
def functional_collectives(device):
    rank, size, group = dist.get_rank(), dist.get_world_size(), dist.group.WORLD
    inputs = everyones((size, 4), device)
    own, total = inputs[rank], sum(inputs)
    column = torch.cat([each[rank : rank + 1] for each in inputs])
    same(functional.all_reduce(own, "sum", group) + 0, total)
    same(functional.all_reduce_coalesced([own, -own], "sum", group)[1] + 0, -total)
    same(functional.broadcast(own, 1, group) + 0, inputs[1])
    same(functional.all_gather_tensor(own, 0, group) + 0, torch.cat(inputs))
    same(functional.reduce_scatter_tensor(own, "sum", 0, group) + 0, total[rank : rank + 1])
    same(functional.all_to_all_single(own, None, None, group) + 0, column)
    resharded = torch.ops._dtensor.shard_dim_alltoall(own, 1, 0, group.group_name)
    same(resharded + 0, column.view(1, -1))

    dist.all_reduce(pending := functional.all_reduce(own, "sum", group))
    same(pending + 0, total * size)


@check
def subgroups(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs, members = everyones((4,), device), [0, size - 1]
    others = list(range(1, size - 1))
    for local in (False, True):
        own = others if local and rank in others else members
        group = dist.new_group(own, use_local_synchronization=local)
        if rank in members:
            dist.all_reduce(tensor := inputs[rank].clone(), group=group)
            same(tensor, inputs[0] + inputs[-1])
            dist.broadcast(tensor := inputs[rank].clone(), size - 1, group=group)
            same(tensor, inputs[-1])
        dist.destroy_process_group(group)
    alone, _ = dist.new_subgroups(1)
    dist.all_reduce(tensor := inputs[rank].clone(), group=alone)
    same(tensor, inputs[rank])
    dist.destroy_process_group(alone)


@check
def permute(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    inputs = [everyones((5, 3), device), everyones((70_000,), device, torch.int8)]
    own = [strided(each[rank]) for each in inputs]
    shifted = meshfold.torch.permute(own, [(peer, peer + 1) for peer in range(size - 1)])
    same(shifted, [each[rank - 1] * (rank > 0) for each in inputs])
    meshfold.torch.permute(own, [(peer, (peer + 1) % size) for peer in range(size)], out=own)
    same(own, [each[rank - 1] for each in inputs])


@check
def all_to_all_with_tensor_counts(device):
    rank, size = dist.get_rank(), dist.get_world_size()
    counts = torch.arange(size * size).view(size, size) % 4
    rows = [sample(peer, (int(counts[peer].sum()), 6), device) for peer in range(size)]
    expected = torch.cat([rows[peer].split(counts[peer].tolist())[rank] for peer in range(size)])
    sending = counts[rank].to(device)

    output = torch.full((4 * size, 6), -1.0, device=device)
    arrived = meshfold.torch.all_to_all_v(output, rows[rank], sending.int())
    same(arrived.cpu(), counts[:, rank])
    same(output[: len(expected)], expected)
    assert (output[len(expected) :] == -1).all()
    meshfold.torch.all_to_all_v(back := -rows[rank], output, arrived, sending)
    same(back, rows[rank])


@check
def mistakes_that_all_ranks_make(device):
    size, ones = dist.get_world_size(), functools.partial(torch.ones, device=device)
    for message, function, *arguments in (
        ("the output has 5 elements", dist.all_gather_into_tensor, ones(5), ones(2)),
        ("the input is torch.int32", dist.reduce_scatter_tensor, ones(1), ones(size).int()),
        ("output list has 1 tensors", dist.all_gather, [ones(2)], ones(2)),
        ("rows do not divide", dist.all_to_all_single, ones(size + 1), ones(size + 1)),
        ("add up to its 9 rows", dist.all_to_all_single, ones(9), ones(9), [1] * size, [1] * size),
        ("not defined for dtype f32", dist.all_reduce, ones(2), ReduceOp.BAND),
        ("expanded tensor", dist.all_reduce, ones(1).expand(4)),
        ("need a dense one", dist.all_reduce, ones(2).to_sparse()),
        ("a tensor is on meta", dist.all_gather_into_tensor, ones(size), ones(1).to("meta")),
        ("a list of tensors", meshfold.torch.permute, ones(2), []),
        ("need an int64 or int32", meshfold.torch.all_to_all_v, ones(2), ones(2), ones(size)),
    ):
        with pytest.raises(meshfold.InvalidError, match=message):
            function(*arguments)
    dist.all_reduce(tensor := ones(1))
    assert tensor.item() == size
