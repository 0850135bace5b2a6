import collections
import dataclasses
import pickle
import subprocess
import sys

import meshfold
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

jax = pytest.importorskip("jax", reason="JAX is not installed")
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 2)

from meshfold.jax import export  # noqa: E402 - it needs JAX

P = jax.sharding.PartitionSpec
MESH = jax.sharding.Mesh(jax.devices(), ["x"])
Layer = collections.namedtuple("Layer", "weights bias")
Totals = collections.namedtuple("Totals", "count sum")

RANDOM = np.random.default_rng(0)
ARGUMENTS = (
    {"layer": Layer(RANDOM.random((4, 3), np.float32), None), "unused": [np.arange(5)], "b": ()},
    RANDOM.random((6, 4)),
    2.5,
)


def step(state, x, rate):
    product = jax.shard_map(
        lambda x, w: jax.lax.psum(x @ w, "x"),
        mesh=MESH,
        in_specs=(P(None, "x"), P("x")),
        out_specs=P(),
    )
    y = product(x, state["layer"].weights) * rate
    ordered = collections.OrderedDict(z=y[0], a=None)
    return {
        "y": [y, (y.astype("bfloat16"),)],
        "new": Layer(x, {2: rate, 1: 7}),
        "order": ordered,
        "totals": Totals(y.size, y.sum()),
    }


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "step.mlir"
    export(step, *ARGUMENTS).save(path)
    return path


def test_a_loaded_program_takes_and_returns_the_same_pytrees(saved):
    program = meshfold.Program.load(saved)
    assert program.ranks == 2
    result, expected = program(*ARGUMENTS), jax.jit(step)(*ARGUMENTS)
    assert jax.tree.structure(result) == jax.tree.structure(expected)
    for ours, theirs in zip(jax.tree.leaves(result), jax.tree.leaves(expected), strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert_allclose(
            ours.astype(float), np.asarray(theirs, float), rtol=1e-2 if ours.itemsize == 2 else 1e-5
        )


def test_loading_needs_neither_jax_nor_the_classes(saved):
    script = """if True:
        import pickle, sys, meshfold
        state, x = pickle.load(sys.stdin.buffer)
        totals = meshfold.Program.load(sys.argv[1])(state, x, 2.5)["totals"]
        assert "jax" not in sys.modules
        print(type(totals).__name__, totals.count)
    """
    state = ARGUMENTS[0] | {"layer": tuple(ARGUMENTS[0]["layer"])}
    given = pickle.dumps((state, ARGUMENTS[1]))
    assert (
        subprocess.check_output([sys.executable, "-c", script, saved], input=given)
        == b"Totals 18\n"
    )


def test_the_command_runs_it_on_the_leaves(saved, tmp_path):
    files = [tmp_path / f"in{i}.npy" for i in range(4)]
    for file, leaf in zip(files, jax.tree.leaves(ARGUMENTS), strict=True):
        np.save(file, jax.numpy.asarray(leaf))
    subprocess.run(
        [sys.executable, "-m", "meshfold", "run", saved, *files, "-o", tmp_path], check=True
    )
    expected = jax.tree.leaves(meshfold.Program.load(saved)(*ARGUMENTS))
    assert_array_equal(np.load(tmp_path / "out6.npy"), expected[6], strict=True)


def test_a_jitted_function_keeps_its_donations_and_unused_arguments():
    jitted = jax.jit(lambda unused, state: {"w": state["w"] + 1}, donate_argnums=1)
    program = export(jitted, jax.ShapeDtypeStruct((2,), "int32"), {"w": jax.numpy.ones(3)})
    assert program.donations == {1: 0}
    assert program(np.zeros(2, np.int32), {"w": jax.numpy.ones(3)})["w"].tolist() == [2, 2, 2]


def test_a_wrong_tree_is_named_by_its_path(saved):
    program = meshfold.Program.load(saved)
    state, *rest = ARGUMENTS
    for change, message in [
        ({"extra": 1}, r"arguments\[0\] is a dict with the keys .*'extra'"),
        ({"layer": Totals(1, None)}, r"arguments\[0\]\['layer'\] has the fields"),
        ({"layer": Layer(None, None)}, r"\['layer'\]\[0\] is None; need an array"),
        ({"unused": [np.arange(4)]}, r"\['unused'\]\[0\] is int32\[4\]; need int32\[5\]"),
        ({"unused": [np.arange(5) << 40]}, "do not fit int32"),
    ]:
        with pytest.raises(meshfold.InvalidError, match=message):
            program(state | change, *rest)


def test_stored_trees_are_checked(saved):
    text = saved.read_text()
    with pytest.raises(meshfold.UnsupportedError, match="version 2"):
        meshfold.Program(text.replace("pytrees 1", "pytrees 2"))
    with pytest.raises(meshfold.InvalidError, match="malformed"):
        meshfold.Program(text.replace('"list"', '"set"'))
    with pytest.raises(meshfold.InvalidError, match="its pytrees have 3"):
        meshfold.Program(text.replace('"array"', "null", 1))


def test_what_cannot_be_stored_is_named():
    @jax.tree_util.register_dataclass
    @dataclasses.dataclass
    class Box:
        x: float

    with pytest.raises(meshfold.UnsupportedError, match="a Box cannot be stored"):
        export(Box, 1.0)


def test_jax_arrays_are_read_but_never_written():
    with meshfold.Mesh(rank=0, size=1) as mesh:
        array = jax.numpy.arange(3, dtype="bfloat16")
        assert_array_equal(mesh.all_reduce(array), array, strict=True)
        with pytest.raises(meshfold.InvalidError, match="read-only"):
            mesh.all_reduce(array, out=array)
