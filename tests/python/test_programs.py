import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import meshfold
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threads import on_ranks

EXAMPLES = Path(__file__).parents[2] / "examples"
MLP = EXAMPLES / "mlp"
INPUTS = [np.load(MLP / f"in{i}.npy") for i in range(5)]
EXPECTED = np.load(MLP / "out0.npy")


def averaging():
    """Adds the mean of the ranks' gradients to donated weights."""
    draft = meshfold.Draft("x=2")
    weights, gradients = draft.argument([3]), draft.argument([2, 3], sharding="x")
    draft.update(weights, weights + gradients[0].all_reduce("x", "mean"))
    return draft.finish()


def test_one_process_runs_all_ranks_again_and_again():
    program = meshfold.Program.load(MLP / "program.mlir")
    assert (program.ranks, program.mesh_shape) == (8, "data=2,model=4")
    assert "model" in program.explain()
    first = program(*INPUTS)
    other = program(np.asfortranarray(-INPUTS[0]), *INPUTS[1:])
    assert_allclose(first, EXPECTED, atol=1e-4)
    assert not np.allclose(other, first)
    assert_array_equal(program(*INPUTS), first)


def test_each_rank_runs_its_blocks():
    program = meshfold.Program.load(MLP / "program.mlir")
    blocks = on_ranks(8, lambda mesh: program.compile(mesh)(*program.shard(mesh.rank, *INPUTS)))
    for rank, block in enumerate(blocks):
        assert_allclose(block, EXPECTED[program.results[0].index(rank)], atol=1e-4)


def test_a_donated_argument_is_updated_in_place():
    program = averaging()
    assert program.donations == {0: 0}

    def body(mesh):
        step, weights = program.compile(mesh), np.zeros(3, np.float32)
        for _ in range(4):
            step(weights, np.full((1, 3), mesh.rank, np.float32), out=weights)
        return weights.tolist()

    assert on_ranks(2, body) == [[2, 2, 2]] * 2


def test_a_wrong_block_ends_the_peers_run():
    program = averaging()
    meshes = meshfold.Mesh.create_all(2)
    first, second = [program.compile(mesh) for mesh in meshes]
    weights, gradients = np.zeros(3, np.float32), np.zeros((2, 3), np.float32)
    message = r"arguments\[1\] is float32\[2,3\]; need this rank's block, float32\[1,3\]"
    with pytest.raises(meshfold.InvalidError, match=message):
        first(weights, gradients)
    with pytest.raises(meshfold.AbortedError, match=message):
        second(weights, gradients[:1])


def test_wrong_global_arrays_are_named():
    program, gradients = averaging(), np.ones((2, 3), np.float32)
    with pytest.raises(
        meshfold.InvalidError, match=r"arguments\[0\] is float64\[3\]; need float32"
    ):
        program(np.zeros(3), gradients)
    with pytest.raises(meshfold.InvalidError, match="need 2 items"):
        program(gradients)
    with pytest.raises(meshfold.InvalidError, match="device is 'tpu'"):
        program(gradients[0], gradients, device="tpu")
    assert program(gradients[0], gradients).tolist() == [2, 2, 2]


def test_bad_text_names_its_file_and_line(tmp_path):
    (tmp_path / "bad.mlir").write_text("\nmodule {{")
    with pytest.raises(meshfold.InvalidError, match=r"bad\.mlir: .*line 2"):
        meshfold.Program.load(tmp_path / "bad.mlir")


def test_ctrl_c_ends_a_run_and_the_next_one_works():
    draft = meshfold.Draft(2)
    step = draft.argument([])
    draft.result(draft.while_loop(lambda x: x < 3, lambda x: (x + step).rotate(), step))
    program = draft.finish()
    assert program(1.0) == 3
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        program(0.0)
    signal.signal(signal.SIGINT, inherited)
    assert program(2.0) == 4


def test_the_example_under_the_launcher():
    script = EXAMPLES / "numpy_regression.py"
    command = [sys.executable, "-m", "meshfold", "launch", "-n", "2", "--", sys.executable, script]
    done = subprocess.run(command, check=True, timeout=120, stdout=subprocess.PIPE, text=True)
    assert done.stdout.count("weights [1. 2. 3. 4.]") == 2
