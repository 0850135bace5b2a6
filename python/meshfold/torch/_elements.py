"""PyTorch's element types and reductions, in the library's terms."""

from typing import Any

import torch
from torch import Tensor
from torch.distributed import ReduceOp

from meshfold import _core
from meshfold._errors import InvalidError

DTYPES = {
    dtype: _core.DTYPES[name]
    for dtype, name in {
        torch.bool: "bool",
        torch.int8: "i8",
        torch.uint8: "u8",
        torch.int16: "i16",
        torch.uint16: "u16",
        torch.int32: "i32",
        torch.uint32: "u32",
        torch.int64: "i64",
        torch.uint64: "u64",
        torch.float8_e4m3fn: "f8e4m3",
        torch.float8_e5m2: "f8e5m2",
        torch.float16: "f16",
        torch.bfloat16: "bf16",
        torch.float32: "f32",
        torch.float64: "f64",
    }.items()
}

# By a ReduceOp's hash, which is the number of its kind, and takes a third of the time to ask for.
OPS = {
    hash(op): _core.OPS[name]
    for op, name in {
        ReduceOp.SUM: "sum",
        ReduceOp.AVG: "mean",
        ReduceOp.PRODUCT: "prod",
        ReduceOp.MIN: "min",
        ReduceOp.MAX: "max",
        ReduceOp.BAND: "and",
        ReduceOp.BOR: "or",
        ReduceOp.BXOR: "xor",
    }.items()
}

_LINEAR = (_core.OPS["sum"], _core.OPS["mean"])


def carrier(dtype: torch.dtype) -> tuple[int, int]:
    """The library's type that carries an element, and how many of those it takes."""
    if dtype in DTYPES:
        return DTYPES[dtype], 1
    if dtype.is_complex:
        return DTYPES[dtype.to_real()], 2
    return DTYPES[torch.uint8], dtype.itemsize


def extent(tensor: Tensor) -> tuple[int, int]:
    """The count and type with which the library sees a tensor."""
    code, parts = carrier(tensor.dtype)
    return tensor.numel() * parts, code


class Reduction:
    """A ReduceOp. `factor` is what a premultiplied sum scales this rank's terms by."""

    def __init__(self, op: Any) -> None:
        kind = hash(op)
        self.code = OPS.get(kind, _core.OPS["sum"])
        self.factor: Tensor | float | None = None
        if kind == hash(ReduceOp.RedOpType.__members__["PREMUL_SUM"]):
            self.factor = op.__getstate__()[1]
        elif kind not in OPS:
            raise InvalidError(f"{op.op} is not a reduction")

    def terms(self, tensor: Tensor) -> Tensor:
        """What this rank contributes."""
        dtype = tensor.dtype
        if dtype.is_complex and self.code not in _LINEAR:
            raise InvalidError(f"{dtype} can only be summed or averaged")
        if not dtype.is_complex and dtype not in DTYPES:
            raise InvalidError(f"{dtype} can be moved, but not reduced")
        if self.factor is None:
            return tensor
        if not dtype.is_floating_point and not dtype.is_complex:
            raise InvalidError(f"PREMUL_SUM needs floating-point tensors, not {dtype}")
        factor = self.factor.reshape(()) if isinstance(self.factor, Tensor) else self.factor
        return (tensor.detach() * factor).to(dtype)
