"""meshfold.torch.init()."""

import os
import re
import subprocess
import sys
from pathlib import Path

import meshfold.torch
import pytest
import ranks
import torch
import torch.distributed as dist
from meshfold.torch.startup import physical_cores, share


def start(processors):
    os.sched_setaffinity(0, processors[int(os.environ["RANK"])])
    assert meshfold.torch.init(**ranks.meeting()) is dist.group.WORLD
    assert dist.get_backend() == "meshfold"
    masks = {frozenset(os.sched_getaffinity(int(task))) for task in os.listdir("/proc/self/task")}
    (mask,) = masks
    assert torch.get_num_threads() == len(physical_cores(mask))
    return mask


def test_ranks_get_cores_of_their_own():
    allowed = os.sched_getaffinity(0)
    first, second = ranks.run(2, start, [allowed, allowed], backend=None)
    assert first | second <= allowed
    assert len(allowed) == 1 or not first & second


def test_ranks_that_are_already_apart_stay_where_they_are():
    first, *others = sorted(os.sched_getaffinity(0))
    processors = [set(others or [first]), {first}]
    assert ranks.run(2, start, processors, backend=None) == processors


def start_alone():
    del os.environ["RANK"], os.environ["WORLD_SIZE"]
    meshfold.torch.init()
    dist.all_reduce(tensor := torch.ones(1))
    return dist.get_world_size(), tensor.item()


def test_without_a_launcher_a_process_is_a_group_of_one():
    assert ranks.run(1, start_alone, backend=None) == [(1, 1)]


def test_hardware_threads_of_a_core_stay_together(tmp_path):
    for processor in range(8):
        topology = tmp_path / f"cpu{processor}" / "topology"
        topology.mkdir(parents=True)
        (topology / "physical_package_id").write_text(f"{processor % 2}\n")
        (topology / "thread_siblings_list").write_text(f"{processor % 4},{processor % 4 + 4}\n")
    cores = physical_cores(set(range(8)), tmp_path)
    assert [share(cores, rank, 2) for rank in range(2)] == [[[0, 4], [2, 6]], [[1, 5], [3, 7]]]
    assert [share(cores, rank, 3) for rank in range(3)] == [[[0, 4]], [[2, 6]], [[1, 5]]]
    assert sorted(share(cores, rank, 8)[0][0] for rank in range(8)) == list(range(8))


def test_pytorch_finds_the_backend_without_an_import(tmp_path):
    if not hasattr(dist.Backend, "_ensure_backend_registered"):
        pytest.skip("this PyTorch reads no entry points")
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    group, entry = re.search(r'entry-points\."(.*)"\]\n(.*)', project).groups()
    (metadata := tmp_path / "declared-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: declared\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))
    script = """if True:
        import torch.distributed as dist
        dist.init_process_group("meshfold", store=dist.HashStore(), rank=0, world_size=1)
        assert type(dist.group.WORLD).__name__ == "ProcessGroupMeshfold"
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)
