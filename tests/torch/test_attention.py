"""evoformer_attention against unfused operations, and under PyTorch's machinery."""

import meshfold
import pytest
import torch
from attention_checks import (
    additive,
    assert_agree,
    assert_near,
    gradients,
    make_inputs,
    on_each_device,
    recorded_calls,
    reference,
)
from meshfold.torch import evoformer_attention
from ranks import needs_gpu
from torch.autograd import forward_ad
from torch.utils.checkpoint import checkpoint


def check(*inputs, leaves=None, **options):
    found = evoformer_attention(*inputs, **options)
    assert found.dtype == inputs[0].dtype
    assert_agree(found, reference(*inputs, **options), leaves or inputs)


# ---- Values ----


@on_each_device
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("biases", ["none", "boolean", "additive", "f32", "f64"])
def test_types(device, dtype, biases):
    q, k, v, kept, pair_bias = make_inputs(device, dtype)
    if biases in ("none", "boolean"):
        check(q, k, v, *((kept, pair_bias) if biases == "boolean" else ()))
        return
    kind = {"additive": dtype, "f32": torch.float32, "f64": torch.float64}[biases]
    mask = additive(kept, kind) + torch.rand(kept.shape, device=device).to(kind)
    check(q, k, v, mask.requires_grad_(), pair_bias.to(kind).detach().requires_grad_())


@on_each_device
@pytest.mark.parametrize(
    "shape",
    [{"batch": ()}, {"batch": (2, 3)}, {"size": 12}, {"size": 128}, {"rows": 0}, {"keys": 0}],
    ids=str,
)
def test_shapes(device, shape):
    check(*make_inputs(device, **shape))


@on_each_device
@pytest.mark.parametrize("scale", [0.7, 0.0, -0.3])
def test_scales(device, scale):
    check(*make_inputs(device), scale=scale)


@on_each_device
def test_biases_broadcast(device):
    q, k, v, kept, pair_bias = make_inputs(device)
    mask = additive(kept[0, :1]).requires_grad_()
    check(q, k, v, mask, pair_bias[0, :1], leaves=(q, k, v, mask, pair_bias))


@on_each_device
def test_a_fully_masked_row_gives_the_mean(device):
    inputs = make_inputs(device)
    inputs.mask[:, 1] = False
    check(*inputs)
    assert_near(evoformer_attention(*inputs)[:, 1, 0], inputs.v[:, 1].mean(1))


@on_each_device
@pytest.mark.parametrize("wanted", ["q", "v", "pair_bias"])
def test_only_wanted_gradients_are_made(device, wanted):
    inputs = make_inputs(device)
    with recorded_calls() as calls:
        check(*(x if name == wanted else x.detach() for name, x in inputs._asdict().items()))
    assert sum(view is not None for view in calls[1].views[7:]) == 1


def test_inference_saves_no_statistics():
    inputs = make_inputs("cpu")
    with torch.inference_mode(), recorded_calls() as calls:
        assert_near(evoformer_attention(*inputs), reference(*inputs))
    assert [call.statistics for call in calls] == [0]


# ---- Layouts ----


def laid_out(tensor, order):
    moved = torch.empty_permuted(tensor.shape, order, dtype=tensor.dtype, device=tensor.device)
    return moved.copy_(tensor.detach()).requires_grad_()


@on_each_device
@pytest.mark.parametrize("order", [(0, 1, 3, 2, 4), (0, 2, 1, 3, 4)])
def test_transposed_views_are_not_copied(device, order):
    inputs = make_inputs(device, torch.bfloat16)
    q, k, v = (laid_out(x, order) for x in inputs[:3])
    pair_bias = laid_out(inputs.pair_bias, (0, 2, 3, 1))
    with recorded_calls() as calls:
        check(q, k, v, inputs.mask, pair_bias)
    for call in calls:
        passed = [call.views[i][0] for i in (0, 1, 2, 5)]
        assert passed == [x.data_ptr() for x in (q, k, v, pair_bias)]
    assert evoformer_attention(q, k, v).stride() == q.stride()


@on_each_device
def test_odd_strides(device):
    q, k, v, mask, pair_bias = make_inputs(device, torch.bfloat16)
    inputs = (laid_out(q, (0, 1, 2, 4, 3)), k[:, :1].expand_as(k), v, mask, pair_bias)
    check(*inputs)
    found, expected = (f(*inputs).sum() for f in (evoformer_attention, reference))
    assert_near(*(torch.autograd.grad(x, v)[0] for x in (found, expected)))  # d_out has no strides


# ---- PyTorch's machinery ----


@on_each_device
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast(device, dtype):
    q, k, v, kept, pair_bias = make_inputs(device)
    inputs = (q, k, v.to(dtype), additive(kept), pair_bias)
    with torch.autocast(device, dtype):
        found = evoformer_attention(*inputs)
    assert found.dtype == dtype
    assert_agree(found, reference(*inputs), (q, k, pair_bias))


@on_each_device
@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(device, reentrant):
    inputs = make_inputs(device)
    leaves = [x for x in inputs if x.requires_grad]
    with recorded_calls() as calls:
        checkpoint(evoformer_attention, *inputs, use_reentrant=reentrant).square().sum().backward()
    assert [call.backward for call in calls] == [False, False, True]
    expected = torch.autograd.grad(reference(*inputs).square().sum(), leaves)
    for leaf, gradient in zip(leaves, expected, strict=True):
        assert_near(leaf.grad, gradient)


@on_each_device
@pytest.mark.parametrize("layout", ["dense", "packed"])
def test_opcheck(device, layout):
    q, k, v, kept, pair_bias = make_inputs(device, queries=27)
    mask, statistics = additive(kept).requires_grad_(), True
    if layout == "packed":
        q, k, v = (x.requires_grad_() for x in torch.stack((q, k, v), 3).detach().unbind(3))
        mask, pair_bias, statistics = None, laid_out(pair_bias, (0, 2, 3, 1)), False
    operators, inputs = torch.ops.meshfold, (q, k, v, mask, pair_bias)
    torch.library.opcheck(operators.evoformer_attention, (*inputs, 0.25, statistics, None))

    inputs = [None if x is None else x.detach() for x in inputs]
    out, statistics = operators.evoformer_attention(*inputs, 0.25, True, None)
    wanted = [True, False, True, mask is not None, True]
    arguments = (torch.randn_like(out), out, statistics, *inputs, 0.25, wanted, None)
    torch.library.opcheck(operators.evoformer_attention_backward, arguments)


def column_attention(attention):
    """Its transposes make both the inputs and the gradient of the output strided."""

    def attend(q, k, v, mask, pair_bias):
        q, k, v = (x.transpose(1, 2) for x in (q, k, v))
        return attention(q, k, v, mask, 2 * pair_bias).permute(0, 2, 4, 3, 1).sin()

    return attend


def column_inputs(device, length):
    inputs = make_inputs(device, rows=length, queries=length, keys=length)
    return inputs._replace(pair_bias=laid_out(inputs.pair_bias, (0, 2, 3, 1)))


@on_each_device
def test_compiles_once_for_all_lengths(device):
    torch.compiler.reset()
    attend = column_attention(evoformer_attention)
    compiled = torch.compile(attend, fullgraph=True, dynamic=True, backend="aot_eager")
    for length, stance in ((9, "default"), (13, "fail_on_recompile")):
        inputs = column_inputs(device, length)
        with torch.compiler.set_stance(stance):
            assert_agree(compiled(*inputs), column_attention(reference)(*inputs), inputs)


@on_each_device
def test_compiles_under_autocast_and_checkpointing(device):
    def attend(*inputs):
        with torch.autocast(device, torch.bfloat16):
            return checkpoint(evoformer_attention, *inputs, use_reentrant=False)

    inputs = make_inputs(device, batch=(2, 2), size=12)
    found = torch.compile(attend, fullgraph=True, backend="aot_eager")(*inputs)
    assert found.dtype == torch.bfloat16
    assert_agree(found, reference(*inputs), inputs)


@on_each_device
def test_compiles_with_inductor(device):
    torch.compiler.reset()
    inputs = column_inputs(device, 9)
    compiled = torch.compile(column_attention(evoformer_attention), fullgraph=True)
    assert_agree(compiled(*inputs), column_attention(reference)(*inputs), inputs)


def test_follows_pytorchs_settings():
    torch.use_deterministic_algorithms(True)
    try:
        with recorded_calls() as calls:
            check(*make_inputs("cpu"))
    finally:
        torch.use_deterministic_algorithms(False)
    assert [(x.deterministic, x.threads) for x in calls] == [(True, torch.get_num_threads())] * 2


@needs_gpu
def test_is_captured_on_the_current_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        inputs = make_inputs("cuda", torch.bfloat16)
        leaves = [x for x in inputs if x.requires_grad]

        def step():
            out = evoformer_attention(*inputs)
            return out.detach(), *torch.autograd.grad(out.square().sum(), leaves)

        step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            replayed = step()
        inputs.q.detach().normal_()
        graph.replay()
        for found, expected in zip(replayed, step(), strict=True):
            assert_near(found, expected)


# ---- Errors ----


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("q", lambda x: x[0, 0], r"q is \[19, 2, 16\]; need"),
        ("k", lambda x: x[:, :2], r"k is \[2, 2, 27, 2, 16\], but q's leading axes are \[2, 3\]"),
        ("v", lambda x: x[:, :, :5], r"v is \[2, 3, 5, 2, 16\]; need \[2, 3, 27, 2, 16\]"),
        ("mask", lambda x: x[..., :5], r"mask is \[2, 3, 5\], and must broadcast to \[2, 3, 27\]"),
        ("pair_bias", lambda x: x.mT, r"pair_bias is \[2, 2, 27, 19\], and must broadcast"),
        ("mask", lambda x: x.to("meta"), "mask is on meta, but q is on cpu"),
        ("mask", lambda x: x.long(), "mask.dtype is i64"),
        ("k", lambda x: x.bfloat16(), "k.dtype is bf16; need q's type"),
        ("q", lambda x: x.double(), "q.dtype is f64; need f32, bf16 or f16"),
    ],
)
def test_bad_input_is_named(name, spoil, message):
    inputs = make_inputs("cpu")._asdict()
    with pytest.raises(meshfold.InvalidError, match=message):
        evoformer_attention(**{**inputs, name: spoil(inputs[name])})


def test_a_second_derivative_is_refused():
    inputs = make_inputs("cpu")
    (d_q,) = torch.autograd.grad(evoformer_attention(*inputs).sum(), inputs.q, create_graph=True)
    with pytest.raises(meshfold.UnsupportedError, match="no second derivative"):
        gradients(d_q, [inputs.k])


def test_forward_mode_is_refused():
    q, *others = (x.detach() for x in make_inputs("cpu"))
    with forward_ad.dual_level():
        evoformer_attention(q, *others)
        with pytest.raises(meshfold.UnsupportedError, match="no forward-mode derivative"):
            evoformer_attention(forward_ad.make_dual(q, torch.ones_like(q)), *others)
