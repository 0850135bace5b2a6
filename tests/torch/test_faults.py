"""The fault matrix of tests/faults, through torch.distributed.

Each cell has a group of its own, so unless a rank is killed they share their processes. For that,
failed kernels return here; test_cuda.py has those that trap.
"""

import gc
import os
from pathlib import Path

import fault_absences as absences
import fault_differences as differences
import pytest
import ranks
import torch
import torch.distributed as dist
from fault_cells import CULPRIT, SIZE

WITHOUT_TRAPS = {"MESHFOLD_TORCH_TRAP": "0"}

on_each_device = pytest.mark.parametrize("device", ranks.DEVICES)
on_each_layout = pytest.mark.parametrize("nodes", [None, "011"], ids=["one_node", "two_nodes"])


def holdings(device):
    gc.collect()
    held = {
        "descriptors": len(os.listdir("/proc/self/fd")),
        "threads": len(os.listdir("/proc/self/task")),
        "mappings": Path("/proc/self/maps").read_text().count("memfd:meshfold"),
        "files": sum("meshfold" in name for name in os.listdir("/dev/shm")),
    }
    return held | ({"tensors": torch.cuda.memory_allocated()} if device == "cuda" else {})


def leave_nothing(device, scenario, *arguments):
    """A team's first scenario follows another, after which libraries have all that they keep."""
    if not leave_nothing.is_warm:
        differences.differ(device, "pairs")
        leave_nothing.is_warm = True
    before = holdings(device)
    result = scenario(device, *arguments)
    dist.barrier()
    ranks.eventually(
        lambda: holdings(device),
        lambda after: all(after[name] <= before[name] for name in before),
        f"before: {before}",
    )
    return result


leave_nothing.is_warm = False


@pytest.fixture
def run(on_ranks, device, nodes):
    def run(scenario, *arguments):
        options = {"nodes": nodes, "settings": WITHOUT_TRAPS}
        return on_ranks(SIZE, leave_nothing, device, scenario, *arguments, **options)

    return run


@on_each_device
@on_each_layout
@pytest.mark.parametrize("difference", differences.DIFFERENCES)
def test_a_difference(run, difference):
    run(differences.differ, difference)


@on_each_device
@on_each_layout
@pytest.mark.parametrize("rejecter", differences.MISTAKES)
def test_a_bad_argument(run, rejecter):
    run(differences.err, rejecter)


@on_each_device
@on_each_layout
def test_a_mistake_of_all_ranks_harms_nothing(run):
    run(differences.err_alike)


@on_each_device
@on_each_layout
def test_a_bad_message(run):
    run(differences.err_in_messages)


@on_each_device
@pytest.mark.parametrize("nodes", [None])
def test_a_bad_message_can_be_put_right(run):
    run(differences.put_messages_right)


@pytest.mark.parametrize("device", ["cpu"])
@on_each_layout
def test_a_bad_argument_for_a_group(run):
    run(differences.err_in_making_a_group)


@pytest.mark.parametrize(("device", "nodes"), [("cpu", None)])
def test_too_few_descriptors(run):
    run(differences.run_out_of_descriptors)


@on_each_device
@on_each_layout
@pytest.mark.parametrize("absence", [absences.skip, absences.stop, absences.leave_a_chain])
def test_an_absence(run, absence, tmp_path):
    run(absence, tmp_path)


@on_each_device
@pytest.mark.parametrize("nodes", [None, "011", "010", "001"])
def test_a_chain_names_its_first_cause(run, tmp_path, nodes):
    run(absences.wait_in_a_chain, tmp_path, nodes)


@on_each_device
@on_each_layout
def test_a_cycle_is_shown(run, tmp_path):
    """To the group that gives up first, which ends the cycle."""
    messages = run(absences.wait_in_a_cycle, tmp_path)
    assert any("wait for each other in a cycle" in message for message in messages), messages


@on_each_device
@on_each_layout
@pytest.mark.parametrize(
    ("death", "victim"),
    [
        (absences.die_while_joining, CULPRIT),
        (absences.die_between_calls, CULPRIT),
        (absences.die_in_calls, CULPRIT),
        (absences.die_with_loader_workers, CULPRIT),
        (absences.lose_rank_0, 0),
    ],
)
def test_a_death(device, nodes, death, victim, tmp_path):
    options = {"device": device, "nodes": nodes, "settings": WITHOUT_TRAPS}
    ranks.run(SIZE, death, device, tmp_path, may_die=[victim], **options)
