"""patch() on the real models' modules, against their plain paths.

MESHFOLD_TEST_MODELS lists the folders that hold the models, as PYTHONPATH would.
"""

import contextlib
import functools
import importlib
import importlib.util
import logging
import os
import subprocess
import sys
import types
from unittest import mock

import meshfold.torch
import pytest
import torch
from attention_checks import assert_agree, assert_near, on_each_device, recorded_calls

sys.path += filter(None, os.environ.get("MESHFOLD_TEST_MODELS", "").split(os.pathsep))
os.environ.setdefault("LAYERNORM_TYPE", "torch")  # or Protenix compiles its own as it is imported

# What the models import and their attention modules never call: a kernel that OpenFold compiles as
# it is installed, and a large package from which OpenFold3 takes the name of a type.
if not importlib.util.find_spec("attn_core_inplace_cuda"):
    sys.modules["attn_core_inplace_cuda"] = types.ModuleType("attn_core_inplace_cuda")
if not importlib.util.find_spec("biotite"):
    sys.modules["biotite.structure"] = types.SimpleNamespace(AtomArray=type("AtomArray", (), {}))

ATTENTION = {
    "boltz": "model.layers.triangular_attention.primitives",
    "openfold": "model.primitives",
    "openfold3": "core.model.primitives.attention",
    "protenix": "model.triangular.layers",
}
TRIANGLE = {
    "boltz": "model.layers.triangular_attention.attention",
    "openfold": "model.triangular_attention",
    "openfold3": "core.model.layers.triangular_attention",
    "protenix": "model.triangular.triangular",
}
MSA = {"openfold": "model.msa", "openfold3": "core.model.layers.msa"}

# Each model's ways to ask for a kernel.
SWITCHES = {
    "boltz": [{"use_kernels": True}],
    "openfold": [{"use_deepspeed_evo_attention": True}, {"use_memory_efficient_kernel": True}],
    "openfold3": [
        {"use_deepspeed_evo_attention": True},
        {"use_cueq_triangle_kernels": True},
        {"use_triton_triangle_kernels": True},
    ],
    "protenix": [
        {"triangle_attention": x} for x in ("cuequivariance", "deepspeed", "triattention")
    ],
}
LENGTH, CHANNELS = 19, 16

# Chunks of 7 rows straddle the examples of a batch, whose pair biases differ.
batched_and_chunked = pytest.mark.parametrize(
    ("batch", "chunk_size"),
    [((), None), ((2,), None), ((2, 2), None), ((1,), 7), ((2,), 7)],
    ids=str,
)


def load(model, module):
    if not importlib.util.find_spec(model):
        pytest.skip(f"{model} is neither installed nor in MESHFOLD_TEST_MODELS")
    assert model in meshfold.torch.patch()
    return importlib.import_module(f"{model}.{module}")


@contextlib.contextmanager
def unpatched(model):
    attention = load(model, ATTENTION[model]).Attention
    plain = attention.forward.__wrapped__
    with mock.patch.object(attention, "forward", plain), recorded_calls() as calls:
        yield
    assert not calls


def randomised(layer, device):
    """The models start their last projections at zero, which would hide any error."""
    torch.manual_seed(0)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return layer.to(device).eval()


def activations(device, *shape):
    return torch.randn(*shape, CHANNELS, device=device, requires_grad=True)


def random_mask(device, *shape):
    """No row or column is fully masked: there the plain paths give rounding errors a gradient."""
    mask = (torch.rand(shape, device=device) > 0.2).float()
    mask[..., 0, :] = mask[..., :, 0] = 1
    return mask


def check(model, layer, *inputs, switches=None, dtype=None, **options):
    """With no switch and with each of them, the patched layer gives what the plain one does."""
    # Softmax ignores a shift of all scores, so some vectors' gradients are only rounding errors.
    leaves = [*inputs, *(x for x in layer.parameters() if x.dim() > 1)]
    for switch in [{}, *(SWITCHES[model] if switches is None else switches)]:
        with unpatched(model):
            expected = layer(*inputs, **options)
        autocast = torch.autocast(expected.device.type, dtype, enabled=dtype is not None)
        with recorded_calls() as calls:
            with autocast:
                found = layer(*inputs, **options, **switch)
            assert_agree(found, expected, leaves)
        assert {call.backward for call in calls} == {False, True}


@on_each_device
@batched_and_chunked
@pytest.mark.parametrize("node", ["Starting", "Ending"])
@pytest.mark.parametrize("model", TRIANGLE)
def test_triangle_attention(device, model, node, batch, chunk_size):
    make = getattr(load(model, TRIANGLE[model]), f"TriangleAttention{node}Node")
    layer = randomised(make(CHANNELS, 8, 2), device)
    shape = (*batch, LENGTH, LENGTH)
    mask = random_mask(device, *shape)
    check(model, layer, activations(device, *shape), mask=mask, chunk_size=chunk_size)


@on_each_device
@pytest.mark.parametrize("model", TRIANGLE)
def test_triangle_attention_under_autocast(device, model):
    layer = randomised(load(model, TRIANGLE[model]).TriangleAttention(CHANNELS, 32, 4), device)
    x, mask = activations(device, 2, 70, 70), random_mask(device, 2, 70, 70)
    check(model, layer, x, mask=mask, switches=SWITCHES[model][:1], dtype=torch.bfloat16)


@on_each_device
@pytest.mark.parametrize("model", TRIANGLE)
def test_padded_inference(device, model):
    layer = randomised(load(model, TRIANGLE[model]).TriangleAttention(CHANNELS, 8, 2), device)
    real = (torch.arange(LENGTH, device=device) < 14).float()
    x, mask = activations(device, 1, LENGTH, LENGTH), (real[:, None] * real)[None]
    with torch.inference_mode():
        with unpatched(model):
            expected = layer(x, mask, chunk_size=4)
        assert_near(layer(x, mask, chunk_size=4), expected)


@on_each_device
@batched_and_chunked
@pytest.mark.parametrize("model", MSA)
def test_msa_attention(device, model, batch, chunk_size):
    module, shape = load(model, MSA[model]), (*batch, 18, LENGTH)
    m, z = activations(device, *shape), activations(device, *batch, LENGTH, LENGTH)
    options = {"mask": random_mask(device, *shape), "chunk_size": chunk_size}
    by_row = randomised(module.MSARowAttentionWithPairBias(CHANNELS, CHANNELS, 8, 2), device)
    check(model, by_row, m, z, switches=SWITCHES[model][:1], **options)
    by_column = randomised(module.MSAColumnAttention(CHANNELS, 8, 2), device)
    check(model, by_column, m, switches=SWITCHES[model][:1], **options)


@on_each_device
@pytest.mark.parametrize(("batch", "pair_batch"), [((2,), (2,)), ((2, 3), (2, 1))], ids=str)
def test_openfold3s_attention_with_pair_bias(device, batch, pair_batch):
    make = load("openfold3", "core.model.layers.attention_pair_bias").AttentionPairBias
    layer = randomised(make(*[CHANNELS] * 5, 24, 2), device)
    a, z = activations(device, *batch, LENGTH), activations(device, *pair_batch, LENGTH, LENGTH)
    check("openfold3", layer, a, z, mask=random_mask(device, *batch, LENGTH))


@pytest.mark.parametrize("model", TRIANGLE)
def test_compiles(model):
    layer = randomised(load(model, TRIANGLE[model]).TriangleAttention(CHANNELS, 8, 2), "cpu")
    x = activations("cpu", 2, LENGTH, LENGTH)
    with unpatched(model):
        expected = layer(x)
    torch.compiler.reset()
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    with recorded_calls() as calls:
        assert_agree(compiled(x, **SWITCHES[model][0]), expected, [x])
    assert len(calls) == 2


# ---- The models' other paths ----


@pytest.mark.parametrize(
    ("model", "module", "sizes", "switch"),
    [
        ("boltz", "model.layers.triangular_mult", 1, {"use_kernels": True}),
        ("protenix", TRIANGLE["protenix"], 2, {"triangle_multiplicative": "cuequivariance"}),
        (
            "openfold3",
            "core.model.layers.triangular_multiplicative_update",
            2,
            {"use_cueq_triangle_kernels": True, "inplace_safe": True},
        ),
    ],
    ids=["boltz", "protenix", "openfold3"],
)
@pytest.mark.parametrize("direction", ["Outgoing", "Incoming"])
def test_triangle_multiplication_needs_no_kernel(model, module, sizes, switch, direction):
    if importlib.util.find_spec("cuequivariance_torch"):
        pytest.skip("cuEquivariance is installed, and keeps its triangle multiplication")
    make = getattr(load(model, module), f"TriangleMultiplication{direction}")
    layer = randomised(make(*[CHANNELS] * sizes), "cpu")
    x, mask = activations("cpu", 2, LENGTH, LENGTH), random_mask("cpu", 2, LENGTH, LENGTH)
    assert torch.equal(layer(x, mask, **switch), layer(x, mask))


def test_boltzs_pairformer_with_its_kernels_on():
    layer = load("boltz", "model.layers.pairformer").PairformerNoSeqLayer(CHANNELS, 0, 8, 2)
    z, mask = activations("cpu", 2, LENGTH, LENGTH), random_mask("cpu", 2, LENGTH, LENGTH)
    check("boltz", randomised(layer, "cpu"), z, pair_mask=mask)


def test_openfolds_settings_need_no_deepspeed():
    config = load("openfold", "config")
    settings = config.model_config("model_1", long_sequence_inference=True)
    assert settings.globals.use_deepspeed_evo_attention
    settings.globals.use_lma = True
    with pytest.raises(ValueError, match="Only one of"):
        config.enforce_config_constraints(settings)


@pytest.mark.parametrize(
    ("model", "dtype", "options"),
    [
        ("openfold", torch.float32, {"use_lma": True}),
        ("openfold3", torch.float32, {"use_lma": True}),
        ("boltz", torch.float64, {"use_kernels": True}),
    ],
)
def test_the_rest_stays_with_the_model(model, dtype, options):
    layer = randomised(load(model, TRIANGLE[model]).TriangleAttention(CHANNELS, 8, 2), "cpu")
    x = activations("cpu", LENGTH, LENGTH)
    expected = layer(x)
    with recorded_calls() as calls:
        assert_near(layer.to(dtype)(x.to(dtype), **options), expected, torch.float32)
    assert not calls


# ---- Patching ----


def patch_after_importing():
    """Needs a process in which nothing is patched yet."""
    models = [model for model in ATTENTION if importlib.util.find_spec(model)]
    classes = [importlib.import_module(f"{x}.{ATTENTION[x]}").Attention for x in models]
    layers = [make(CHANNELS, CHANNELS, CHANNELS, 8, 2) for make in classes]
    originals = [make.forward for make in classes]
    logging.basicConfig(stream=sys.stdout, level=logging.INFO)
    assert meshfold.torch.patch() == meshfold.torch.patch() == models
    assert [layer.forward.__wrapped__ for layer in layers] == originals


def test_patching_twice_after_importing():
    load("boltz", ATTENTION["boltz"])
    run = functools.partial(subprocess.run, capture_output=True, text=True, timeout=300)
    ended = run([sys.executable, __file__])
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count(f"patched boltz.{ATTENTION['boltz']}.Attention.forward") == 1


def test_warns_if_there_is_no_model(monkeypatch):
    for model in ATTENTION:
        monkeypatch.setitem(sys.modules, model, None)
    with pytest.warns(UserWarning, match="found none of boltz, openfold, openfold3, protenix"):
        assert meshfold.torch.patch() == []


if __name__ == "__main__":
    patch_after_importing()
