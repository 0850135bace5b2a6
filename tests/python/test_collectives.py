import array
import gc
import weakref

import meshfold
import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threads import on_ranks

TYPES = [
    *[
        "bool",
        "int8",
        "uint8",
        "int16",
        "uint16",
        "int32",
        "uint32",
        "int64",
        "uint64",
        "float16",
        "float32",
        "float64",
    ],
    ml_dtypes.bfloat16,
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e5m2,
]


def rows_of(rank):
    return np.arange(12, dtype=np.float32).reshape(6, 2) + 100 * rank


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnlyOldDLPack:
    def __init__(self, array):
        self.__dlpack__ = lambda stream=None: array.__dlpack__()
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.mark.parametrize("dtype", TYPES, ids=lambda dtype: np.dtype(dtype).name)
def test_each_type_is_reduced_as_itself(dtype):
    values = np.array([[1, 0, 3, -1], [2, 0, 1, 1]]).astype(dtype)
    for op, expected in (("sum", values[0] + values[1]), ("min", np.minimum(*values))):
        for result in on_ranks(2, lambda mesh, op=op: mesh.all_reduce(values[mesh.rank], op)):
            assert result.dtype == dtype
            assert result.tobytes() == expected.tobytes()


def test_every_collective():
    everyone = [rows_of(rank) for rank in range(3)]

    def body(mesh):
        own, block = everyone[mesh.rank], slice(2 * mesh.rank, 2 * mesh.rank + 2)
        mesh.barrier()
        assert_array_equal(mesh.all_reduce(own, "mean"), everyone[1])
        assert_array_equal(mesh.reduce(own, "max", root=1), everyone[2] if mesh.rank == 1 else None)
        assert_array_equal(mesh.reduce_scatter(own), sum(everyone)[block])
        assert_array_equal(mesh.all_gather(own), np.concatenate(everyone))
        assert_array_equal(mesh.all_gather(np.int64(mesh.rank)), [0, 1, 2])
        assert_array_equal(mesh.broadcast(own, root=2), everyone[2])
        assert_array_equal(mesh.all_to_all(own), np.concatenate([x[block] for x in everyone]))
        assert mesh.all_reduce(np.empty((0, 4))).shape == (0, 4)
        total, count = mesh.all_reduce_many([own, np.ones(3, np.int8)])
        assert_array_equal(total, sum(everyone))
        assert_array_equal(count, np.full(3, 3, np.int8), strict=True)

    on_ranks(3, body)


def test_uneven_blocks_of_rows():
    counts = np.array([[1, 0, 5], [2, 2, 2], [0, 3, 1]])  # by sender and receiver

    def body(mesh):
        starts = np.cumsum(counts, 1) - counts
        spans = zip(starts[:, mesh.rank], counts[:, mesh.rank], strict=True)
        expected = np.concatenate([rows_of(r)[at : at + n] for r, (at, n) in enumerate(spans)])
        own, sent = rows_of(mesh.rank), counts[mesh.rank]
        assert_array_equal(mesh.all_to_all_v(own, sent, mesh.all_to_all(sent)), expected)

        room, arrived = np.full((9, 2), -1, np.float32), np.zeros(3, np.int64)
        mesh.all_to_all_packed(own, sent.tolist(), out=room, recv_counts=arrived)
        assert_array_equal(arrived, counts[:, mesh.rank])
        assert_array_equal(room[: len(expected)], expected)
        assert_array_equal(room[len(expected) :], -1)

    on_ranks(3, body)


def test_permute_moves_a_list_and_zeroes_a_rank_that_is_no_target():
    def body(mesh):
        return mesh.permute([rows_of(mesh.rank), np.full(3, mesh.rank + 1)], [(0, 1), (1, 2)])

    first, second, third = on_ranks(3, body)
    assert not first[0].any() and not first[1].any()
    assert_array_equal(second[0], rows_of(0))
    assert_array_equal(third[1], [2, 2, 2])


def test_groups_by_axes_and_by_list():
    def body(mesh):
        own = np.array([mesh.rank])
        found = [mesh.group(axes).all_gather(own).tolist() for axes in ("x", "y", "y,x")]
        return found, mesh.group([3, 0]).all_gather(own).tolist() if mesh.rank in (0, 3) else None

    assert on_ranks("x=2,y=2", body)[3] == ([[1, 3], [2, 3], [0, 2, 1, 3]], [3, 0])


def test_sends_and_a_ring_too_large_for_any_buffer():
    def body(mesh):
        other = 1 - mesh.rank
        arrived = np.empty(1 << 21)
        mesh.send_recv([(np.full(1 << 21, float(mesh.rank)), other)], [(arrived, other)])
        assert (arrived == other).all()
        return mesh.recv(bytearray(2), 0) if mesh.rank else mesh.send(b"hi", 1)

    assert on_ranks(2, body) == [None, b"hi"]


@pytest.mark.parametrize("wrap", [np.asarray, memoryview, OnlyDLPack, OnlyOldDLPack])
def test_arrays_are_written_where_they_lie(wrap):
    def body(mesh):
        own = rows_of(mesh.rank)
        wrapped = wrap(own[1:])
        assert mesh.all_reduce(wrapped, out=wrapped) is wrapped
        assert_array_equal(own[0], rows_of(mesh.rank)[0])
        assert_array_equal(own[1:], (rows_of(0) + rows_of(1))[1:])

    on_ranks(2, body)


def test_a_buffer_keeps_its_element_type():
    results = on_ranks(2, lambda mesh: mesh.all_reduce(array.array("h", [200, -3])))
    assert_array_equal(results[0], np.array([400, -6], np.int16), strict=True)


def test_mesh_arrays_outlive_their_mesh():
    def body(mesh):
        shared = mesh.zeros((512, 1024), "bfloat16")
        assert not shared.any()
        shared += mesh.rank + 1
        mesh.all_reduce(shared, out=shared)
        mesh.close()
        return shared[100:]

    views = on_ranks(2, body)
    gc.collect()
    assert all(view.dtype == ml_dtypes.bfloat16 and (view == 3).all() for view in views)


def test_a_started_call_returns_before_its_peer_comes_and_keeps_its_arrays():
    first, second = meshfold.Mesh.create_all(2, timeout=60)
    request, source = first.request(), rows_of(0)
    alive = weakref.ref(source)
    total = first.all_reduce(source, stream=request)
    del source
    assert not request.wait_for(0.01) and not request.is_done() and alive() is not None

    with pytest.raises(meshfold.InvalidError, match="still running"):
        first.send(total, 1, stream=request)
    with pytest.raises(meshfold.InvalidError, match="another mesh"):
        second.send(total, 0, stream=request)

    expected = second.all_reduce(rows_of(1))
    request.finish()
    assert_array_equal(total, expected)
    assert alive() is None
