"""`meshfold status`, MESHFOLD_TRACE and NVTX ranges, for a program that knows of none."""

import json
import os
import subprocess
from pathlib import Path

import meshfold
import pytest
import ranks
import torch
import torch.distributed as dist

PACKAGE = Path(meshfold.__file__).parent
RECORDER = PACKAGE.parents[1] / "tests/support/libnvtx_recorder.so"
STEPS = 4


def meshes_of(processes):
    command = [PACKAGE / "bin/meshfold", "status", str(os.getppid()), "--json"]
    meshes = json.loads(subprocess.check_output(command))["meshes"]
    return [mesh for mesh in meshes if [rank["process"] for rank in mesh["ranks"]] == processes]


def is_held_up(mesh):
    """A group's mesh on the CPU also shows the waits in its mesh on the GPU, as another's."""
    places = [wait["at"] for rank in mesh["ranks"][:2] for wait in rank["waits"]]
    return sum(not place.endswith("in another mesh") for place in places) == 2


def straggle(device):
    """Rank 2 is late for the last step, and meanwhile looks at the job. Returns what it saw."""
    dist.all_gather_object(processes := [None] * 3, os.getpid())
    tensor, seen = torch.ones(1000, device=device), None
    for step in range(STEPS):
        if step == STEPS - 1 and dist.get_rank() == 2:
            seen = ranks.eventually(lambda: list(filter(is_held_up, meshes_of(processes))))
        dist.all_reduce(tensor, async_op=step == 1)
        if device == "cuda":
            torch.cuda.synchronize()
    dist.barrier()
    dist.destroy_process_group()
    return os.getpid(), seen


@pytest.fixture(scope="module", params=ranks.DEVICES)
def device(request):
    return request.param


@pytest.fixture(scope="module")
def job(device, tmp_path_factory):
    """The processes, the meshes in which two of them waited, and the folder of their records."""
    folder = tmp_path_factory.mktemp(device)
    settings = {"MESHFOLD_TRACE": str(folder / "trace.json")}
    settings |= {"NVTX_INJECTION64_PATH": str(RECORDER), "NVTX_RECORD": str(folder / "ranges")}
    results = ranks.run(3, straggle, device, device=device, settings=settings)
    return [process for process, _ in results], results[2][1], folder


def test_status_shows_who_waits_for_whom(job):
    _, (mesh,), _ = job
    assert mesh["chain"][-1] == 2
    for rank in mesh["ranks"][:2]:
        assert "all-reduce (sum) of 1000 f32" in rank["waits"][0]["at"]
        assert rank["waits"][0]["at"].endswith('of group "world"')


def look_from_the_other_node(device):
    """Rank 2 is late, and rank 0 waits for it through rank 1. Returns rank 0's view of that."""
    dist.all_gather_object(processes := [None] * 3, os.getpid())
    tensor = torch.ones(1, device=device)
    dist.all_reduce(tensor)
    seen = None
    if dist.get_rank() == 2:
        seen = ranks.eventually(
            lambda: [mesh["chain"] for mesh in meshes_of([processes[0], None, None])],
            lambda chains: any(chain[-1:] == [2] for chain in chains),
        )
    dist.all_reduce(tensor)
    assert tensor.item() == 9
    return seen


def test_status_follows_a_wait_to_another_node(device):
    chains = ranks.run(3, look_from_the_other_node, device, device=device, nodes="011")[2]
    assert [0, 2] in chains or [0, 1, 2] in chains


def test_the_trace_has_every_ranks_calls(job, device):
    processes, _, folder = job
    events = json.loads((folder / "trace.json").read_text())
    for process in processes:
        own = [event for event in events if event["pid"] == process]
        calls = [event["args"]["call"] for event in own if event["ph"] == "B"]
        assert calls.count("all-reduce (sum) of 1000 f32") == STEPS
        if device == "cpu" and process != processes[2]:
            assert max(event["dur"] for event in own if event.get("name") == "waiting") >= 10_000


def test_calls_on_a_gpu_are_nvtx_ranges(job, device):
    if device != "cuda" or not RECORDER.exists():
        pytest.skip("only a GPU's calls are ranges, and only a build with NVTX records them")
    processes, _, folder = job
    call = 'all-reduce (sum) of 1000 f32 in group "world"'
    expected = [f"{process} {step + 1} {call}" for process in processes for step in range(STEPS)]
    assert sorted((folder / "ranges").read_text().splitlines()) == sorted(expected)
