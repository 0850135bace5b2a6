"""Times dist.all_reduce on Meshfold beside Gloo, and prints Markdown tables.

    taskset -c 0-7 torchrun --standalone --nproc-per-node 8 bench/torch_all_reduce.py

Before each sample the ranks rewrite their f32 input and meet. A sample is the slowest rank's time,
and the figure is the median. Gloo has threads of its own, so it runs both with each rank on its own
cores and with all ranks free on all of them, and is credited with the faster.
"""

import argparse
import os
import statistics
import time
from datetime import timedelta
from typing import Any

import meshfold.torch
import torch
import torch.distributed as dist

SIZES = "8,1K,8K,64K,1M,16M"
UNITS = {"K": 1 << 10, "M": 1 << 20}
ROUNDS = 3


def parse_size(text: str) -> int:
    return int(text[:-1]) * UNITS[text[-1]] if text[-1] in UNITS else int(text)


def place(processors: set[int]) -> None:
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), processors)


def take_samples(group: Any, count: int, seconds: float) -> list[float]:
    size = dist.get_world_size()
    pattern = (torch.arange(count) % 251).float()
    source, tensor = pattern + dist.get_rank(), torch.empty(count)

    def sample(repeats: int) -> torch.Tensor:
        times = []
        for _ in range(repeats):
            tensor.copy_(source)
            dist.barrier()
            start = time.perf_counter()
            dist.all_reduce(tensor, group=group)
            times.append(time.perf_counter() - start)
        slowest = torch.tensor(times)
        dist.all_reduce(slowest, dist.ReduceOp.MAX)
        return slowest

    samples = sample(min(max(int(seconds / float(sample(3).min())), 3), 2000))
    if not torch.equal(tensor, pattern * size + sum(range(size))):
        raise SystemExit(f"{group.name()} gave a wrong sum of {count} elements")
    return samples.tolist()


def compare(sizes: list[str], seconds: float, everywhere: set[int]) -> list[str]:
    own, gloo = os.sched_getaffinity(0), dist.new_group(backend="gloo")
    sides = [(gloo, everywhere), (gloo, own), (dist.group.WORLD, own)]
    lines = ["| Bytes | Gloo, us | Meshfold, us | Lead |", "|---|---|---|---|"]
    for size in sizes:
        samples: list[list[float]] = [[] for _ in sides]
        for _ in range(ROUNDS):
            for taken, (group, processors) in zip(samples, sides, strict=True):
                place(processors)
                taken += take_samples(group, max(parse_size(size) // 4, 1), seconds / ROUNDS)
        *peers, ours = (1e6 * statistics.median(taken) for taken in samples)
        lines.append(f"| {size} | {min(peers):,.0f} | {ours:,.1f} | {min(peers) / ours:.1f}x |")
    return lines


class EmptyWork(dist.Work):
    def wait(self, timeout: timedelta | None = None) -> bool:
        return True


class EmptyGroup(dist.ProcessGroup):
    work = EmptyWork()

    def allreduce(self, tensors: Any, opts: Any = None) -> dist.Work:  # type: ignore[override]
        return self.work


def measure_binding(alone: Any, seconds: float) -> list[str]:
    """On a group of one rank there is nothing to wait for, so what remains is the binding."""
    calls, tensor = 500, torch.ones(2)
    groups = [EmptyGroup(0, 1), alone]
    samples: list[list[float]] = [[], []]
    end = time.monotonic() + seconds
    while not samples[0] or time.monotonic() < end:
        for taken, group in zip(samples, groups, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                dist.all_reduce(tensor, group=group)
            taken.append((time.perf_counter() - start) / calls)
    empty, ours = (1e6 * statistics.median(taken) for taken in samples)
    return [
        "| An empty ProcessGroup, us | Meshfold on one rank, us | Added, us |",
        "|---|---|---|",
        f"| {empty:.2f} | {ours:.2f} | {ours - empty:.2f} |",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", default=SIZES, help="in bytes (default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each side and size")
    arguments = parser.parse_args()

    everywhere = os.sched_getaffinity(0)
    meshfold.torch.init()
    lines = compare(arguments.sizes.split(","), arguments.seconds, everywhere)
    alone = dist.new_group([0])
    if dist.get_rank() == 0:
        print(f"{dist.get_world_size()} ranks, PyTorch {torch.__version__}", "", sep="\n")
        print(*lines, "", *measure_binding(alone, arguments.seconds), sep="\n")
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
