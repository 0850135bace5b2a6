"""Groups that span nodes, which are simulated by what torchrun would tell their ranks."""

import os
import signal
import socket
import subprocess
import sys
import threading
from datetime import timedelta
from unittest import mock

import collective_checks
import meshfold
import message_checks
import pytest
import ranks
import torch
import torch.distributed as dist

CHECKS = collective_checks.CHECKS + message_checks.CHECKS


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("device", ranks.DEVICES)
def test_on_two_nodes(on_ranks, check, device):
    if (check, device) == (collective_checks.all_to_all_with_tensor_counts, "cuda"):
        check = refuse_counts_on_the_gpu
    on_ranks(3, check, device, nodes="010")


def refuse_counts_on_the_gpu(device):
    with pytest.raises(meshfold.UnsupportedError):
        collective_checks.all_to_all_with_tensor_counts(device)


def disagree():
    with pytest.raises(meshfold.MismatchError, match="ranks disagree"):
        dist.all_reduce(torch.ones(8 + (dist.get_rank() == 1)))
    dist.destroy_process_group()


def be_late():
    """Rank 2 stays out of the last barrier meanwhile, which would close a cycle."""
    dist.barrier()
    group = dist.new_group([1, 2], timeout=timedelta(seconds=3))
    store = dist.distributed_c10d._get_default_store()
    if dist.get_rank() == 1:
        with pytest.raises(meshfold.TimedOutError, match="rank 2 did not arrive"):
            dist.all_reduce(torch.ones(1), group=group)
        store.set("gave up", "")
    store.wait(["gave up"])
    dist.barrier()
    dist.destroy_process_group()


def come_after_the_others_have_given_up():
    if dist.get_rank() == 1:
        dist.barrier()
    missing = "rank 0, rank 2" if dist.get_rank() == 1 else "rank 1"
    with pytest.raises(meshfold.TimedOutError, match=f"{missing} did not arrive"):
        dist.new_group(timeout=timedelta(seconds=1))
    if dist.get_rank() != 1:
        dist.barrier()
    dist.barrier()


def die():
    dist.barrier()
    if dist.get_rank() == 1:
        dist.recv(torch.ones(1), 0)
        dist.recv(torch.ones(1), 2)
        os.kill(os.getpid(), signal.SIGKILL)
    dist.send(torch.ones(1), 1)
    with pytest.raises(meshfold.PeerLostError, match="rank 1"):
        dist.all_reduce(torch.ones(1))
    dist.destroy_process_group()


@pytest.mark.parametrize("failure", [disagree, be_late, come_after_the_others_have_given_up, die])
def test_failures_cross_nodes(failure):
    ranks.run(3, failure, nodes="010", may_die=[1] if failure is die else [])


def leave_many_groups_first():
    """Adds up the waits that are asked for, which a slow machine only shortens."""
    groups = [dist.new_group() for _ in range(4)]
    if dist.get_rank() == 0:
        waits = []

        def recorded(**span):
            waits.append(timedelta(**span))
            return waits[-1]

        with mock.patch("meshfold.torch._network.timedelta", recorded):
            for group in reversed(groups):
                dist.destroy_process_group(group)
        assert waits and sum(waits, timedelta()) < timedelta(seconds=2.5)
    dist.barrier()


def test_groups_share_their_wait_for_a_peer_that_stays():
    ranks.run(2, leave_many_groups_first, nodes="01")


def count_carriers():
    return sum(thread.name == "meshfold network" for thread in threading.enumerate())


def rest_after_a_burst():
    """At rest one thread has the receive that is always pending, and one waits for work."""
    for _ in range(2):
        dist.all_reduce(tensor := torch.ones(1 << 20))
        assert tensor.eq(2).all() and count_carriers() > 2
        ranks.eventually(count_carriers, lambda count: count == 2)


def test_spare_threads_go():
    ranks.run(2, rest_after_a_burst, nodes="01")


def test_two_torchrun_agents():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    script = os.path.join(os.path.dirname(__file__), "two_nodes.py")
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    agents = [
        subprocess.Popen([*command, f"--node-rank={node}", script], env=environment)
        for node in range(2)
    ]
    try:
        assert [agent.wait(timeout=400) for agent in agents] == [0, 0]
    finally:
        for agent in agents:
            agent.terminate()
