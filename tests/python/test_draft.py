import meshfold
import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

X = np.random.default_rng(0).uniform(1, 2, (4, 6)).astype(np.float32)
ROWS = np.array([2, 0], np.int32)


def compute(build, *arrays, mesh=1, sharding=None):
    draft = meshfold.Draft(mesh)
    blocks = [draft.argument(array.shape, array.dtype, sharding) for array in arrays]
    draft.result(build(draft, *blocks), sharding)
    return draft.finish()(*arrays)


# Each means the same of a tensor as of a NumPy array.
AS_IN_NUMPY = [
    "(2 - x) * x / 3 + 1 / x - x % 0.5 + x**2 - 2**x",
    "abs(-x) + X[0] - (X[:, :1] - x)",
    "((x > 1.5) & ~(x >= 1.8)) | (1.1 > x) ^ (x != x) | (x == 0) | (x <= 1.2)",
    "((x * 9).astype('int32') << 2) >> 1",
    "x.astype('int64') + (2**62 + 1)",
    "x.reshape(3, -1).T",
    "x.reshape(2, 2, 6).transpose(1, 0, 2)",
    "x[1]",
    "x[-1, 2]",
    "x[..., None, 1:5:2]",
    "x[::-1, 4:0:-3]",
    "x[3:1]",
    "x @ x.T",
    "x @ x[0]",
    "x.reshape(2, 2, 6) @ X.T",
    "x.reshape(2, 2, 6) @ x.reshape(2, 6, 2)",
    "x.sum()",
    "x - x.mean(-1, keepdims=True) + x.max(0) - x.min((0, 1))",
    "x.take(ROWS, 1)",
    "x.take(2, 0)",
    "x.argsort()",
]


@pytest.mark.parametrize("expression", AS_IN_NUMPY)
def test_as_in_numpy(expression):
    result = compute(lambda _, x: eval(expression, globals(), {"x": x}), X)
    expected = eval(expression, globals(), {"x": X})
    assert result.shape == expected.shape
    if result.dtype.kind == "f":
        assert_allclose(result, expected, rtol=1e-5, atol=1e-5)
    else:
        assert_array_equal(result, expected)


def replaced(index, value):
    changed = X.copy()
    changed[index] = value
    return changed


OTHERS = {
    "functions": (lambda d, x: x.exp().log().sqrt().tanh(), np.tanh(np.sqrt(X))),
    "apply": (lambda d, x: x.apply("floor").apply("atan2", x), np.arctan2(1, X)),
    "clip": (lambda d, x: x.maximum(1.2).minimum(1.7), X.clip(1.2, 1.7)),
    "where": (lambda d, x: d.where(x > 1.5, 0, x), np.where(X > 1.5, 0, X)),
    "sources": (lambda d, x: d.arange(2) + d.constant([5, 7], "int32"), [5, 8]),
    "bitcast": (lambda d, x: x.bitcast("int32"), X.view(np.int32)),
    "broadcast_to": (lambda d, x: x[0].broadcast_to(2, 6), X[[0, 0]]),
    "concatenate": (lambda d, x: d.concatenate([x, -x], 1), np.hstack([X, -X])),
    "pad": (lambda d, x: x.pad(0, 1, 2, 7), np.pad(X, [(1, 2), (0, 0)], constant_values=7)),
    "einsum": (lambda d, x: d.einsum("ij,kj->ik", x, x), X @ X.T),
    "wide einsum": (
        lambda d, x: d.einsum("i,i->", *[x[0].astype("bfloat16")] * 2, "float32"),
        (X[0].astype(ml_dtypes.bfloat16).astype(float) ** 2).sum(),
    ),
    "dynamic_slice": (lambda d, x: x.dynamic_slice(1, 2, axis=1), X[:, 1:3]),
    "dynamic_update": (lambda d, x: x.dynamic_update(3, x[:1]), replaced(3, X[0])),
    "take_along_axis": (lambda d, x: x.take_along_axis(x.argsort(), 1), np.sort(X)),
    "put": (lambda d, x: x.put(ROWS, x[:2]), replaced(ROWS, X[:2])),
    "accumulate": (lambda d, x: x.put(ROWS, x[:2], op="sum"), replaced(ROWS, X[ROWS] + X[:2])),
    "top_k": (lambda d, x: x.top_k(2)[1], np.argsort(-X)[:, :2]),
    "scan": (lambda d, x: x.scan(), X.cumsum(1)),
    "pool": (lambda d, x: x.pool("max", (1, 2), (1, 2)), X.reshape(4, 3, 2).max(2)),
    "convolve": (
        lambda d, x: x[..., None].convolve(np.ones((2, 1, 1), np.float32))[..., 0],
        X[:, 1:] + X[:, :-1],
    ),
    "for_loop": (lambda d, x: d.for_loop(4, lambda i, y: y + i.astype("float32"), x), X + 6),
    "while_loop": (
        lambda d, x: d.while_loop(
            lambda s: s[0] < 9, lambda s: (s[0] * 2, s[1] + 1), (x[0, 0] * 0 + 1, x)
        )[1],
        X + 4,
    ),
    "cond": (lambda d, x: d.cond(x.min() > 5, lambda y: y * 2, lambda y: -y, x), -X),
    "switch": (
        lambda d, x: d.switch(d.constant(1, "int32"), [abs, lambda y: y * 3, abs], x),
        3 * X,
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_operations(name):
    build, expected = OTHERS[name]
    assert_allclose(compute(build, X), expected, rtol=1e-5)


TOP, BOTTOM = X[:2], X[2:]
ONES = np.ones(2, np.int32)
COLLECTIVES = {
    "all_reduce": (lambda d, x: x.all_reduce("x", "max"), [np.maximum(TOP, BOTTOM)] * 2),
    "reduce_scatter": (lambda d, x: x.reduce_scatter("x", axis=1), np.hsplit(TOP + BOTTOM, 2)),
    "all_gather": (lambda d, x: x.all_gather(axis=1), [np.hstack([TOP, BOTTOM])] * 2),
    "all_to_all": (lambda d, x: x.all_to_all("x", split=1, join=0), np.hsplit(X, 2)),
    "broadcast": (lambda d, x: x.broadcast("x"), [TOP, TOP]),
    "permute": (lambda d, x: x.permute("x", [(1, 0)]), [BOTTOM, 0 * TOP]),
    "rotate": (lambda d, x: x.rotate("x"), [BOTTOM, TOP]),
    "axis_index": (lambda d, x: x * d.axis_index("x").astype("float32"), [0 * TOP, BOTTOM]),
    "shard": (lambda d, x: d.constant(X).shard("x"), [TOP, BOTTOM]),
    "ragged": (
        lambda d, x: x.ragged_all_to_all("x", x * 0, d.arange(2), ONES, d.arange(2), ONES),
        [X[0::2], X[1::2]],
    ),
}


@pytest.mark.parametrize("name", COLLECTIVES)
def test_collectives(name):
    build, blocks = COLLECTIVES[name]
    assert_array_equal(compute(build, X, mesh="x=2", sharding="x"), np.concatenate(blocks))


def test_attention_and_a_gradient():
    q, k, v = np.random.default_rng(1).standard_normal((3, 1, 1, 5, 1, 8), np.float32)
    weights = np.exp(0.5 * q.squeeze() @ k.squeeze().T)
    weights /= weights.sum(1, keepdims=True)

    def build(draft, q, k, v):
        out = draft.attention(q, k, v, scale=0.5)
        _, _, d_v, d_mask, d_pair_bias = draft.attention_backward(out, q)
        assert d_mask is None and d_pair_bias is None
        return draft.concatenate([out, d_v])

    expected = [weights @ v.squeeze(), weights.T @ q.squeeze()]
    assert_allclose(compute(build, q, k, v).squeeze(), expected, atol=1e-5)


def test_mistakes_raise_where_they_are_made():
    draft, other = meshfold.Draft("x=2"), meshfold.Draft(2)
    x = draft.argument((4, 6), sharding="x")
    assert (x.shape, x.dtype) == ((2, 6), np.float32)
    with pytest.raises(meshfold.InvalidError, match="another draft"):
        x + other.argument((2, 6))
    with pytest.raises(meshfold.InvalidError, match="no value yet"):
        bool(x > 0)
    with pytest.raises(meshfold.InvalidError, match="over 12 entries"):
        x.reshape(*[1] * 12, 12)
    with pytest.raises(meshfold.InvalidError, match="both 6 and 2"):
        x @ x
    with pytest.raises(meshfold.InvalidError, match="both 6 and 2"):
        draft.finish()
    with pytest.raises(meshfold.InvalidError, match="finished"):
        x + 1


def test_a_spoiled_draft_does_not_blame_the_next_call():
    x = meshfold.Draft(1).argument((3, 4))
    with pytest.raises(meshfold.InvalidError, match=r"^call 2"):
        x @ x
    with pytest.raises(meshfold.InvalidError, match=r"^an earlier mistake .* call 2"):
        x + x
