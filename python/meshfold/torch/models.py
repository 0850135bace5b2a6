"""Switches OpenFold, OpenFold3, Boltz and Protenix to Meshfold's attention.

All four descend from one `Attention` module, which projects with `_prep_qkv`, attends in one of
several ways, and gates with `_wrap_up`. The patch replaces the step in between. It does not pose as
DeepSpeed or cuEquivariance: the models, and their trainers, would then ask it for much else.
"""

import functools
import inspect
import logging
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from meshfold.torch._import_hook import Action, is_importable, when_imported
from meshfold.torch.attention import MOST_HEAD_SIZE
from meshfold.torch.compatible import attend_to_biases, is_key_mask

Arguments = dict[str, Any]
Forward = Callable[..., Any]

_log = logging.getLogger("meshfold")

# Arguments of `Attention.forward`. The first kind choose among kernels that Meshfold replaces; the
# second ask for an algorithm by name, and get it.
_KERNEL_SWITCHES = (
    "triangle_attention",
    "use_cueq_triangle_kernels",
    "use_deepspeed_evo_attention",
    "use_kernels",
    "use_memory_efficient_kernel",
    "use_triton_triangle_kernels",
)
_OTHER_PATHS = ("use_flash", "use_high_precision", "use_lma")


def patch() -> list[str]:
    """Makes the models use Meshfold's attention, whichever kernel their settings ask for.

    It may be called before or after they are imported, and more than once. Returns the packages
    that were found. Each function that is replaced is logged to "meshfold" at INFO, and keeps its
    original as `__wrapped__`.
    """
    for module, action in _PATCHES.items():
        when_imported(module, action)
    packages = sorted({module.partition(".")[0] for module in _PATCHES})
    found = [package for package in packages if is_importable(package)]
    if not found:
        warnings.warn(f"meshfold.torch.patch() found none of {', '.join(packages)}", stacklevel=2)
    return found


def _replace(owner: Any, name: str, replacement: Callable[[Forward, Arguments], Any]) -> None:
    """`replacement` is given the original, and each call's arguments by name."""
    original = getattr(owner, name)
    if getattr(original, "patched_by_meshfold", False):
        return
    names = tuple(inspect.signature(original).parameters)

    @functools.wraps(original)
    def patched(*positional: Any, **named: Any) -> Any:
        return replacement(original, dict(zip(names, positional, strict=False), **named))

    patched.patched_by_meshfold = True  # type: ignore[attr-defined]
    setattr(owner, name, patched)
    _log.info("patched %s.%s", original.__module__, original.__qualname__)


# ---- Attention ----


def _patch_attention(module: ModuleType) -> None:
    try:
        known = "apply_scale" in inspect.signature(module.Attention._prep_qkv).parameters
    except AttributeError:
        known = False
    if known:
        _replace(module.Attention, "forward", _attend)
    else:
        message = f"{module.__name__} is not patched: it has no Attention._prep_qkv(apply_scale)"
        warnings.warn(message, stacklevel=1)


def _attend(original: Forward, given: Arguments) -> Any:
    layer, q_x, kv_x = given["self"], given["q_x"], given["kv_x"]
    boltz = "tri_bias" in given
    biases = [given["mask_bias"], given["tri_bias"]] if boltz else given.get("biases") or []
    if any(given.get(name) for name in _OTHER_PATHS) or not _suits(layer, q_x, kv_x, biases):
        return original(**{n: value for n, value in given.items() if n not in _KERNEL_SWITCHES})
    q, k, v = (x.transpose(-2, -3) for x in layer._prep_qkv(q_x, kv_x, apply_scale=False))
    mask, pair_bias = (*biases, None, None)[:2]
    return layer._wrap_up(attend_to_biases(q, k, v, mask, pair_bias, None)[0], q_x)


def _suits(layer: Any, q_x: Tensor, kv_x: Tensor, biases: list[Tensor]) -> bool:
    return (
        (q_x.is_cuda or q_x.is_cpu)
        and q_x.dtype != torch.float64
        and layer.c_hidden <= MOST_HEAD_SIZE
        and q_x.shape[-2] > 1  # pointwise attention would leave the kernels' tiles all but empty
        and q_x.shape[:-2] == kv_x.shape[:-2]
        and (not biases or (len(biases) <= 2 and is_key_mask(biases[0])))
    )


# ---- What else the models' kernel switches lead to ----


def _patch_multiplication(switch: str, on: object, plain: Arguments) -> Action:
    """Where `switch` is `on` and there is no cuEquivariance, a triangle multiplication is given the
    `plain` arguments instead."""

    def multiply(original: Forward, given: Arguments) -> Any:
        return original(**{**given, **plain} if given.get(switch) == on else given)

    def act(module: ModuleType) -> None:
        if is_importable("cuequivariance_torch"):
            return
        for layer in vars(module).values():
            forward = vars(layer).get("forward") if isinstance(layer, type) else None
            if forward and switch in inspect.signature(forward).parameters:
                _replace(layer, "forward", multiply)

    return act


def _patch_openfold_config(module: ModuleType) -> None:
    """Its check refuses DeepSpeed's switch, which its long-sequence setting turns on."""

    def enforce(original: Forward, given: Arguments) -> None:
        settings = given["config"].globals
        switch = settings.use_deepspeed_evo_attention
        if not (settings.use_lma or settings.use_flash):  # it is right to refuse two at once
            settings.use_deepspeed_evo_attention = False
        try:
            original(**given)
        finally:
            settings.use_deepspeed_evo_attention = switch

    if "use_deepspeed_evo_attention" in module.config.globals:
        _replace(module, "enforce_config_constraints", enforce)


_PATCHES: dict[str, Action] = {
    "openfold.model.primitives": _patch_attention,
    "openfold.config": _patch_openfold_config,
    "openfold3.core.model.primitives.attention": _patch_attention,
    # Its kernel returns the update alone, which its plain path does only when not in place.
    "openfold3.core.model.layers.triangular_multiplicative_update": _patch_multiplication(
        "use_cueq_triangle_kernels",
        True,
        {"use_cueq_triangle_kernels": False, "inplace_safe": False},
    ),
    "boltz.model.layers.triangular_attention.primitives": _patch_attention,
    "boltz.model.layers.triangular_mult": _patch_multiplication(
        "use_kernels", True, {"use_kernels": False}
    ),
    "protenix.model.triangular.layers": _patch_attention,
    "protenix.model.triangular.triangular": _patch_multiplication(
        "triangle_multiplicative", "cuequivariance", {"triangle_multiplicative": "torch"}
    ),
}
