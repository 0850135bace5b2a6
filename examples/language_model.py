"""Generates text with a pretrained language model that PyTorch has split over CPU ranks.

    torchrun --standalone --nproc-per-node 2 examples/language_model.py

The model runs on Meshfold, on Gloo, and unsplit on the same cores, and must give the same tokens
each time. Its MLPs and its output layer are split, which is four fifths of the weights. Attention
is not, since the default model's three key-value heads do not divide by two.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import meshfold.torch
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import Replicate
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from transformers import AutoModelForCausalLM, AutoTokenizer


def load(name: str) -> Any:
    return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)


def split(model: Any, group: Any, backend: str) -> Any:
    plan = {
        "model.layers.*.mlp.gate_proj": ColwiseParallel(),
        "model.layers.*.mlp.up_proj": ColwiseParallel(),
        "model.layers.*.mlp.down_proj": RowwiseParallel(),
        "lm_head": ColwiseParallel(output_layouts=Replicate()),
    }
    # PyTorch's caches take meshes of the same ranks and names for one, whatever their backends.
    parallelize_module(model, DeviceMesh.from_group(group, "cpu", mesh_dim_names=(backend,)), plan)
    weight = model.model.layers[0].mlp.down_proj.weight
    assert weight.device_mesh.get_group().name() == backend
    assert weight.to_local().numel() * dist.get_world_size() == weight.numel()
    return model


def measure(generate: Callable[[], list[int]], repeats: int) -> tuple[list[int], float]:
    """The tokens, and how many come in a second. The first run, which warms up, is not timed."""
    tokens, rates = generate(), []
    for _ in range(repeats):
        start = time.perf_counter()
        assert generate() == tokens
        rates.append(len(tokens) / (time.perf_counter() - start))
    return tokens, statistics.median(rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a Llama")
    parser.add_argument("--prompt", default="Explain why the sky is blue.")
    parser.add_argument("--tokens", type=int, default=48)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    world = meshfold.torch.init()
    tokenizer: Any = AutoTokenizer.from_pretrained(arguments.model)
    chat = [{"role": "user", "content": arguments.prompt}]
    prompt = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, return_dict=True, return_tensors="pt"
    )

    def run(model: Any) -> tuple[list[int], float]:
        def generate() -> list[int]:
            text = model.generate(**prompt, do_sample=False, max_new_tokens=arguments.tokens)
            return list(text[0, prompt["input_ids"].shape[1] :].tolist())

        return measure(generate, arguments.repeats)

    results = {}
    for backend, group in (("meshfold", world), ("gloo", dist.new_group(backend="gloo"))):
        results[backend] = run(split(load(arguments.model), group, backend))

    shares: list[Any] = [None] * dist.get_world_size()
    dist.all_gather_object(shares, (os.sched_getaffinity(0), torch.get_num_threads()))
    if dist.get_rank() == 0:  # takes over the others' cores, while they sleep in the barrier
        for thread in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(thread), set().union(*(cores for cores, _ in shares)))
        torch.set_num_threads(sum(threads for _, threads in shares))
        results["unsplit"] = run(load(arguments.model))

        expected = results["unsplit"][0]
        print(tokenizer.decode(expected), end="\n\n")
        for name, (tokens, rate) in results.items():
            assert tokens == expected, f"{name} generated {tokenizer.decode(tokens)!r}"
            print(f"{name:>8}: the same {len(tokens)} tokens, {rate:.1f} a second")
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
