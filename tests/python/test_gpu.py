"""CUDA meshes, on PyTorch's tensors seen only through DLPack. One thread drives all ranks."""

import gc
import os

import meshfold
import numpy as np
import pytest
from numpy.testing import assert_allclose
from test_programs import EXPECTED, INPUTS, MLP, averaging

os.environ["CUDA_DEVICE_MAX_CONNECTIONS"] = "32"
try:
    meshfold.Mesh(device="cuda", rank=0, size=1).close()
except meshfold.UnsupportedError as error:
    pytestmark = pytest.mark.skip(reason=str(error))


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


def test_one_process_runs_a_program():
    program = meshfold.Program.load(MLP / "program.mlir")
    other = [-INPUTS[0], *INPUTS[1:]]
    assert_allclose(program(*INPUTS, device="cuda"), EXPECTED, atol=1e-4)
    assert_allclose(program(*other, device="cuda"), program(*other), atol=1e-4)


class Ranks:
    def __init__(self, torch):
        self.torch = torch
        self.meshes = meshfold.Mesh.create_all(2, device="cuda", timeout=20)
        self.streams = [torch.cuda.Stream(mesh.gpu) for mesh in self.meshes]

    def put(self, values, dtype):
        """A tensor for each rank."""
        own = zip(values, self.meshes, strict=True)
        tensors = [self.torch.tensor(x, dtype=dtype).to(f"cuda:{mesh.gpu}") for x, mesh in own]
        for mesh in self.meshes:
            self.torch.cuda.synchronize(mesh.gpu)
        return tensors

    def run(self, call):
        for mesh, stream in zip(self.meshes, self.streams, strict=True):
            with self.torch.cuda.stream(stream):
                call(mesh, mesh.rank, stream)
        for mesh, stream in zip(self.meshes, self.streams, strict=True):
            mesh.synchronize(stream.cuda_stream)


def test_collectives(torch):
    ranks = Ranks(torch)
    x = ranks.put([[1, 2, 3], [10, 20, 30]], torch.bfloat16)
    y = ranks.put([[0] * 4] * 2, torch.bfloat16)
    counts, arrived = ranks.put([[1, 2], [3, 0]], torch.int64), ranks.put([[0, 0]] * 2, torch.int64)

    ranks.run(
        lambda mesh, r, stream: mesh.all_to_all_packed(
            x[r], counts[r], out=y[r], recv_counts=arrived[r], stream=stream
        )
    )
    assert [t.tolist() for t in y + arrived] == [[1, 10, 20, 30], [2, 3, 0, 0], [1, 3], [2, 0]]
    ranks.run(lambda mesh, r, stream: mesh.all_reduce(x[r], out=x[r], stream=stream))
    assert [t.tolist() for t in x] == [[11, 22, 33]] * 2
    ranks.run(
        lambda mesh, r, stream: mesh.all_to_all_v(
            y[r], arrived[r], counts[r], out=x[r], stream=stream
        )
    )
    assert [t.tolist() for t in x] == [[1, 2, 3], [10, 20, 30]]


def test_each_rank_runs_a_program_in_place(torch):
    ranks, program = Ranks(torch), averaging()
    steps = [program.compile(mesh, stream=ranks.streams[mesh.rank]) for mesh in ranks.meshes]
    weights = ranks.put([[1, 2, 3]] * 2, torch.float32)
    gradients = ranks.put([[[0, 0, 2]], [[2, 4, 6]]], torch.float32)
    ranks.run(
        lambda _, r, stream: steps[r](weights[r], gradients[r], out=weights[r], stream=stream)
    )
    assert [w.tolist() for w in weights] == [[2, 4, 7]] * 2


def test_mesh_arrays_are_shared_and_outlive_their_mesh(torch):
    ranks = Ranks(torch)
    arrays = [mesh.zeros((256, 1024), "bfloat16") for mesh in ranks.meshes]
    tensors = [torch.from_dlpack(array).add_(1) for array in arrays]
    for tensor in tensors:
        torch.cuda.synchronize(tensor.device)
    ranks.run(lambda mesh, r, stream: mesh.all_reduce(arrays[r], out=arrays[r], stream=stream))
    arrays.clear()
    for mesh in ranks.meshes:
        mesh.close()
    gc.collect()
    assert all(t.shape == (256, 1024) and (t == 2).all() for t in tensors)


def test_mistakes(torch):
    with meshfold.Mesh(device="cuda", rank=0, size=1, gpu=0) as mesh:
        x = torch.ones(2, 3, device="cuda:0")
        with pytest.raises(meshfold.InvalidError, match="on the CPU, but the mesh is on GPU 0"):
            mesh.all_reduce(np.ones(3), out=x)
        with pytest.raises(meshfold.InvalidError, match="pass out"):
            mesh.all_reduce(x)
        with pytest.raises(meshfold.InvalidError, match="not contiguous"):
            mesh.all_reduce(x.T, out=x)
        mesh.synchronize()
