"""What goes wrong on the CPU, and the life of groups."""

import atexit
import os
import signal
import threading
import time
from datetime import timedelta

import meshfold
import pytest
import ranks
import torch
import torch.distributed as dist

SHORT = timedelta(seconds=1)


def disagree(asynchronous):
    tensor = torch.ones(8 + (dist.get_rank() == 2))
    with pytest.raises(meshfold.MismatchError, match=r"rank 2 called all-reduce \(sum\) of 9 f32"):
        dist.all_reduce(tensor, async_op=asynchronous).wait()


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_mismatch_raises_on_every_rank(asynchronous):
    ranks.run(3, disagree, asynchronous)


def fail_a_future():
    future = dist.all_reduce(torch.ones(1 + dist.get_rank()), async_op=True).get_future()
    with pytest.raises(RuntimeError, match="ranks disagree"):
        future.wait()


def test_a_future_carries_the_error():
    ranks.run(2, fail_a_future)


def err_on_one_rank():
    wrong = dist.get_rank() == 1
    error = meshfold.InvalidError if wrong else meshfold.MismatchError
    with pytest.raises(error, match="the output has 5 elements" if wrong else "rank 1"):
        dist.all_gather_into_tensor(torch.ones(4 + wrong), torch.ones(2))


def test_peers_hear_of_a_bad_argument():
    ranks.run(2, err_on_one_rank)


def swap_tags():
    if dist.get_rank() == 0:
        dist.send(torch.ones(2), 1, tag=1)
    else:
        with pytest.raises(meshfold.MismatchError, match=r"receives tag 2, but .* has tag 1"):
            dist.recv(torch.ones(2), 0, tag=2)


def test_a_message_with_another_tag_is_no_success():
    ranks.run(2, swap_tags)


def skip_a_call_of_a_subgroup():
    dist.barrier()
    group = dist.new_group([1, 2], timeout=3 * SHORT)
    store = dist.group.WORLD.get_group_store()
    if dist.get_rank() == 1:
        with pytest.raises(meshfold.TimedOutError, match=r"rank 2 did not .* 3 s .* by rank 1"):
            dist.all_reduce(torch.ones(1), group=group)
        store.set("timed out", "")
    store.wait(["timed out"])  # in a call, rank 2 would be reported as part of a cycle
    dist.all_reduce(tensor := torch.ones(1))
    assert tensor.item() == 3


def test_a_groups_timeout_names_the_global_rank_and_spares_other_groups():
    ranks.run(3, skip_a_call_of_a_subgroup)


def receive_in_vain():
    dist.barrier()
    group = dist.new_group(timeout=3 * SHORT)
    if dist.get_rank() == 0:
        with pytest.raises(meshfold.TimedOutError, match="at receive of 4 f32"):
            dist.recv(torch.ones(4), 1, group)
    dist.barrier()


def test_a_receive_that_times_out_is_described_as_it_was_made():
    ranks.run(2, receive_in_vain)


def miss_meetings():
    if dist.get_rank() == 0:
        with pytest.raises(meshfold.TimedOutError, match="rank 1 did not arrive within 1 s"):
            dist.new_group(timeout=SHORT)
        with pytest.raises(meshfold.TimedOutError, match=r"rank 1 .* at monitored_barrier"):
            dist.group.WORLD.monitored_barrier(SHORT)
    with pytest.raises(meshfold.AbortedError, match="gave up waiting at monitored_barrier"):
        dist.barrier()


def test_a_rank_that_does_not_come_is_named():
    ranks.run(2, miss_meetings)


def wait_briefly():
    tensor = torch.full((1,), float(dist.get_rank()))
    if dist.get_rank() == 0:
        work = dist.irecv(tensor, 1)
        with pytest.raises(meshfold.TimedOutError, match="still under way"):
            work.wait(SHORT / 10)
        assert not work.is_completed()
        dist.barrier()
        work.wait(ranks.TIMEOUT)
    else:
        dist.barrier()
        dist.send(tensor, 0)
    dist.group.WORLD.monitored_barrier(ranks.TIMEOUT)
    return tensor.item()


def test_a_wait_that_runs_out_of_time_harms_nothing():
    assert ranks.run(2, wait_briefly) == [1, 1]


def die():
    dist.barrier()
    if dist.get_rank() == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    with pytest.raises(meshfold.PeerLostError, match="rank 1"):
        dist.all_reduce(torch.ones(1))
    dist.destroy_process_group()


def test_a_dead_rank_is_named():
    ranks.run(3, die, may_die=[1])


def abort_and_start_again(store_path):
    store = dist.FileStore(store_path, 2)
    rank = int(os.environ["RANK"])
    for ending in ("abort", "destroy", "receive", "destroy"):
        dist.init_process_group("meshfold", store=store, rank=rank, world_size=2)
        dist.all_reduce(tensor := torch.ones(1))
        assert tensor.item() == 2
        store.set(f"{ending}{rank}", "")
        store.wait([f"{ending}{1 - rank}"])
        if ending == "abort" and rank == 0:
            dist.distributed_c10d._abort_process_group()
            continue
        if ending == "abort":
            with pytest.raises(meshfold.AbortedError, match="rank 0 aborted"):
                dist.all_reduce(tensor)
        if ending == "receive":
            dist.irecv(tensor, 1 - rank)
        dist.destroy_process_group()


def test_groups_can_be_made_again_on_one_store(tmp_path):
    ranks.run(2, abort_and_start_again, str(tmp_path / "store"), backend=None)


def count_resources():
    def use_a_group():
        group = dist.new_group()
        dist.all_reduce(torch.ones(1), group=group, async_op=True).get_future().wait()
        dist.destroy_process_group(group)
        time.sleep(0.05)  # a thread that has been joined is listed for a moment longer
        return len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task"))

    first, *_, last = (use_a_group() for _ in range(12))
    assert all(after - before < 5 for before, after in zip(first, last, strict=True))


def test_a_destroyed_group_leaves_no_descriptors_or_threads():
    ranks.run(2, count_resources)


def share_a_group(backend):
    dist.init_process_group(backend, **ranks.meeting())
    work = dist.all_reduce(tensor := torch.ones(1), async_op=True)
    work.wait()
    dist.all_reduce(tensor)
    assert tensor.item() == 4
    dist.destroy_process_group()
    return not type(work).__module__.startswith("meshfold")


@pytest.mark.parametrize(
    ("backend", "passed_on"), [("cpu:meshfold,cuda:gloo", False), ("cpu:gloo,cuda:meshfold", True)]
)
def test_a_device_can_have_another_backend(backend, passed_on):
    assert ranks.run(2, share_a_group, backend, backend=None) == [passed_on] * 2


def fork_during_a_receive():
    tensor = torch.full((1,), float(dist.get_rank()))
    if dist.get_rank() == 0:
        work = dist.irecv(tensor, 1)
        if not (child := os.fork()):
            atexit._run_exitfuncs()  # as sys.exit does
            os._exit(0)
        os.waitpid(child, 0)
    dist.barrier()
    work.wait() if dist.get_rank() == 0 else dist.send(tensor, 0)
    return tensor.item()


@pytest.mark.parametrize("nodes", [None, "01"])
def test_a_forked_child_exits_without_harm_to_its_parents_groups(nodes):
    assert ranks.run(2, fork_during_a_receive, nodes=nodes) == [1, 1]


def ask_for_a_future_late():
    dist.all_reduce(torch.ones(1), async_op=True).get_future().wait()
    work = dist.all_reduce(torch.ones(1), async_op=True)
    dist.destroy_process_group()
    ended = threading.Event()
    work.get_future().then(lambda _: ended.set())
    assert ended.wait(10)
    return work.get_future().value()[0].item()


def test_a_future_outlives_its_group():
    assert ranks.run(2, ask_for_a_future_late) == [2, 2]
