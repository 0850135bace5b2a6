"""The example and the benchmark, started as a user would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def torchrun(script, *arguments):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    command += [ROOT / script, *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_benchmark_runs():
    output = torchrun("bench/torch_all_reduce.py", "--sizes=8,1M", "--seconds=0")
    assert "| 1M |" in output
    assert "An empty ProcessGroup" in output


def test_a_split_language_model_generates_the_same_tokens():
    pytest.importorskip("transformers")
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "model.safetensors")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    output = torchrun("examples/language_model.py", "--tokens=4", "--repeats=1")
    for side in ("meshfold", "gloo", "unsplit"):
        assert f"{side}: the same 4 tokens" in output
