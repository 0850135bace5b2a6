"""The culprit is late, stopped or dead."""

import contextlib
import os
import signal
import threading
import time
from pathlib import Path

import fault_cells as cells
import meshfold
import pytest
import ranks
import torch
import torch.distributed as dist
from fault_cells import CULPRIT, OTHERS, SHORT, Cell, carry_on_without, is_culprit, kinds, together

LATE = "rank 1 did not arrive"


def announce(folder, event):
    """Ranks meet through files here. In a call, one would be reported as waiting."""
    (folder / f"{event} {dist.get_rank()}").touch()


def hear(folder, event, speakers):
    ranks.eventually(lambda: all((folder / f"{event} {rank}").exists() for rank in speakers))


def process_of(rank):
    dist.broadcast(process := torch.tensor(os.getpid()), rank)
    return process.item()


def state_of(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "X"


def signal_soon(number):
    """By then this rank is usually in its calls. The outcome is the same if it is not."""
    threading.Timer(0.2, os.kill, (os.getpid(), number)).start()


def skip(device, folder):
    """The culprit comes once both others have given up, and fails too."""
    matrix = [Cell(device, *kind, SHORT) for kind in kinds(device)]
    if is_culprit():
        hear(folder, "gave up", OTHERS)
    together(matrix, lambda cell: cell.expect(meshfold.TimedOutError, LATE))
    announce(folder, "gave up")
    carry_on_without(matrix)


def stop(device, folder):
    """The culprit is stopped in its calls, so those may still succeed, and the next ones cannot."""
    chosen = kinds(device) if device == "cpu" else kinds(device)[1::7][: cells.AT_ONCE_ON_A_GPU]
    matrix, culprit = [Cell(device, *kind, SHORT) for kind in chosen], process_of(CULPRIT)
    dist.barrier()
    if is_culprit():
        signal_soon(signal.SIGSTOP)
    else:
        ranks.eventually(lambda: state_of(culprit) == "T")
    together(matrix, lambda cell: cell.expect(meshfold.TimedOutError, LATE, repeat=True))
    announce(folder, "gave up")
    if dist.get_rank() == 0:
        hear(folder, "gave up", OTHERS)
        os.kill(culprit, signal.SIGCONT)
    carry_on_without(matrix)


def pair_up(device, members, timeout):
    dist.barrier()
    group = dist.new_group(members, timeout)
    if dist.get_rank() in members:
        reduce_in(group, device)
    return group


def reduce_in(group, device):
    dist.all_reduce(torch.ones(1, device=device), group=group)
    dist.barrier(group)


def wait_in_a_chain(device, folder, nodes):
    """Rank 0 waits for rank 2, which waits for the culprit in a group with a later deadline."""
    near, far = pair_up(device, [0, 2], SHORT), pair_up(device, [1, 2], ranks.TIMEOUT)
    culprit = process_of(CULPRIT)
    if dist.get_rank() == 0:
        where = ", on another node" if nodes and nodes[CULPRIT] != nodes[0] else ""
        opening = rf"^process {culprit} \(number 1 of 3{where}\)"
        with pytest.raises(meshfold.TimedOutError, match=opening):
            reduce_in(near, device)
        announce(folder, "gave up")
    else:
        if is_culprit():
            hear(folder, "gave up", [0])
        reduce_in(far, device)
    dist.barrier()
    dist.destroy_process_group(near)
    dist.destroy_process_group(far)


def leave_a_chain(device, folder):
    """The same with the deadlines swapped: rank 2 gives up first, and leaves."""
    near, far = pair_up(device, [0, 2], ranks.TIMEOUT), pair_up(device, [1, 2], SHORT)
    dist.barrier()
    if dist.get_rank() == 0:
        with pytest.raises(meshfold.AbortedError, match=f"rank 2 aborted .*{LATE}"):
            reduce_in(near, device)
        announce(folder, "gave up")
    elif dist.get_rank() == 2:
        with pytest.raises(meshfold.TimedOutError, match=LATE):
            try:
                reduce_in(far, device)
            finally:
                dist.destroy_process_group(near)
    hear(folder, "gave up", [0])
    dist.destroy_process_group(near if dist.get_rank() == 0 else far)


def wait_in_a_cycle(device, folder):
    first, second = (Cell(device, cells.all_reduce, 1, SHORT) for _ in range(2))
    dist.barrier()
    with pytest.raises(meshfold.TimedOutError) as caught:
        (second if is_culprit() else first).make()
    announce(folder, "gave up")
    hear(folder, "gave up", range(cells.SIZE))
    carry_on_without([first, second])
    return str(caught.value)


# ---- Deaths ----


def start_again(device):
    dist.destroy_process_group()
    meeting = {"init_method": os.environ["STORE"] + "-survivors", "world_size": 2}
    dist.init_process_group("meshfold", rank=int(os.environ["RANK"]) // 2, **meeting)
    dist.all_reduce(total := torch.ones(1, device=device))
    assert total.item() == 2
    dist.destroy_process_group()


def die_in_turn(folder):
    """Once the others have left their calls."""
    announce(folder, "ready")
    if is_culprit():
        hear(folder, "ready", OTHERS)
        os.kill(os.getpid(), signal.SIGKILL)


def die_between_calls(device, folder):
    matrix = [Cell(device, *kind) for kind in kinds(device)]
    unused = dist.new_group()
    die_in_turn(folder)
    for cell in matrix:
        cell.expect(meshfold.PeerLostError, "rank 1")

    ones = torch.ones(1, device=device)
    for first_contact in (
        lambda: dist.recv(ones, CULPRIT, unused),
        lambda: dist.all_reduce(ones, group=unused),
        lambda: unused.monitored_barrier(ranks.TIMEOUT),
        dist.new_group,
    ):
        with pytest.raises(meshfold.PeerLostError, match="rank 1"):
            first_contact()
    start_again(device)


def die_in_calls(device, _folder):
    """All ranks repeat large calls, so the culprit dies in the middle of their transfers."""
    chosen = [kind for kind in kinds(device) if kind[1] == cells.COUNTS["large"]]
    matrix = [Cell(device, *kind) for kind in (chosen if device == "cpu" else chosen[:1])]
    dist.barrier()
    if is_culprit():
        signal_soon(signal.SIGKILL)
    together(matrix, lambda cell: cell.expect(meshfold.PeerLostError, "rank 1", repeat=True))
    start_again(device)


def die_while_joining(device, _folder):
    """The culprit dies waiting for the others, who come later."""
    culprit = process_of(CULPRIT)
    dist.barrier()
    if is_culprit():
        signal_soon(signal.SIGKILL)
    else:
        ranks.eventually(lambda: state_of(culprit) in "ZX")
    with pytest.raises(meshfold.PeerLostError, match=r"rank 1 .* the making of group"):
        dist.new_group()
    start_again(device)


def die_with_loader_workers(device, folder):
    """Forked workers neither harm the group, nor stand in for their parent."""
    cell = Cell(device, cells.all_reduce, cells.COUNTS["large"])

    def use_the_parents_group(_worker):
        with pytest.raises(meshfold.InvalidError, match="forked"):
            dist.all_reduce(torch.ones(1), group=cell.group)
        with pytest.raises(TypeError):
            dist.barrier(cell.group, "later")

    options = {"multiprocessing_context": "fork", "worker_init_fn": use_the_parents_group}
    loader = torch.utils.data.DataLoader(range(3), num_workers=1, **options)
    for _ in loader:
        cell.make()
    cell.make()

    batches = iter(loader)
    next(batches)
    dist.broadcast(worker := torch.tensor(batches._workers[0].pid), CULPRIT)
    if is_culprit():
        os.kill(worker.item(), signal.SIGSTOP)  # or it would soon follow its parent
    try:
        die_in_turn(folder)
        cell.expect(meshfold.PeerLostError, "rank 1")
        announce(folder, "heard")
        hear(folder, "heard", OTHERS)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker.item(), signal.SIGKILL)
    del batches
    start_again(device)


def lose_rank_0(device, folder):
    cell = Cell(device, cells.all_reduce, 1)
    announce(folder, "ready")
    if dist.get_rank() == 0:
        hear(folder, "ready", [1, 2])
        os.kill(os.getpid(), signal.SIGKILL)
    start = time.monotonic()
    cell.expect(meshfold.PeerLostError, "rank 0")
    dist.destroy_process_group()
    assert time.monotonic() - start < 0.8 * ranks.TIMEOUT.total_seconds()
