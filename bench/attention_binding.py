"""include/meshfold/attention.h through ctypes, on the memory of PyTorch's tensors."""

import ctypes
from collections.abc import Mapping
from pathlib import Path

import torch

FORWARD, BACKWARD = 0, 1
DTYPES = {torch.bool: 0, torch.float16: 9, torch.bfloat16: 10, torch.float32: 11}


class View(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("dtype", ctypes.c_int), ("strides", ctypes.c_int64 * 4))


class Attention(ctypes.Structure):
    _fields_ = (
        ("struct_size", ctypes.c_size_t),
        ("device", ctypes.c_int),
        *((n, ctypes.c_size_t) for n in ("batch", "rows", "queries", "keys", "heads", "head_size")),
        ("scale", ctypes.c_float),
        *((n, View) for n in ("q", "k", "v", "out", "mask", "pair_bias")),
        ("statistics", ctypes.c_void_p),
        *((n, View) for n in ("d_out", "d_q", "d_k", "d_v", "d_mask", "d_pair_bias")),
        ("deterministic", ctypes.c_bool),
        ("threads", ctypes.c_int),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
    )


class Call:
    """One mfl_attention, with its workspace. It has statistics if it has a backward pass."""

    def __init__(
        self,
        library: Path,
        tensors: Mapping[str, torch.Tensor],
        scale: float,
        deterministic: bool = False,
        threads: int = 0,
    ) -> None:
        """`tensors` are named and shaped as the structure's views."""
        self._library = ctypes.CDLL(str(library))
        self._library.mfl_last_error.restype = ctypes.c_char_p
        self._tensors = tensors
        q = tensors["q"]
        self._on_gpu = q.is_cuda

        call = self._call = Attention(ctypes.sizeof(Attention), int(q.is_cuda))
        call.batch, call.rows, call.queries, call.heads, call.head_size = q.shape
        call.keys = tensors["k"].shape[2]
        call.scale, call.deterministic, call.threads = scale, deterministic, threads
        for name, tensor in tensors.items():
            strides = (ctypes.c_int64 * 4)(*tensor.stride()[:4])
            setattr(call, name, View(tensor.data_ptr(), DTYPES[tensor.dtype], strides))

        passes = [FORWARD]
        if "d_out" in tensors:
            passes.append(BACKWARD)
            shape = (call.batch, call.rows, call.heads, call.queries, 2)
            self._statistics = q.new_empty(shape, dtype=torch.float32)
            call.statistics = self._statistics.data_ptr()

        call.workspace_bytes = max(map(self._workspace_bytes, passes))
        self._workspace = q.new_empty(call.workspace_bytes + 256, dtype=torch.uint8)
        call.workspace = (self._workspace.data_ptr() + 255) // 256 * 256

    def forward(self) -> None:
        self._check(self._library.mfl_attention_forward(ctypes.byref(self._call), self._stream()))

    def backward(self) -> None:
        self._check(self._library.mfl_attention_backward(ctypes.byref(self._call), self._stream()))

    def _workspace_bytes(self, which: int) -> int:
        size = ctypes.c_size_t()
        call = ctypes.byref(self._call)
        self._check(self._library.mfl_attention_workspace(call, which, ctypes.byref(size)))
        return size.value

    def _stream(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(torch.cuda.current_stream().cuda_stream if self._on_gpu else None)

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._library.mfl_last_error().decode())
