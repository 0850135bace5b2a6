#!/usr/bin/env python3
"""Times Meshfold against MPI on CPUs or NCCL on a GPU, and prints Markdown tables.

The environment reaches every rank. docs/command.md describes the method and the build.
"""

import argparse
import contextlib
import json
import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
CPU_SIZES = (8, KIB, 64 * KIB, MIB, 16 * MIB, 64 * MIB)
NODE_SIZES = (64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, 64 * MIB)
GPU_SIZES = (128, 8 * KIB, 64 * KIB, 512 * KIB, 4 * MIB, 32 * MIB, 256 * MIB)
SMALL = 64 * KIB  # the summaries also give the sizes on either side of this

CPU_CASES = (
    "all-reduce/8/8,all-gather/8/8,reduce-scatter/8/8,all-to-all-v/8/8,permute/8/8,"
    "all-reduce/2/2,all-reduce/8/2"
)
GPU_CASES = "all-reduce/4,all-gather/4,all-to-all/4,all-to-all-v/4,all-to-all-hot/4"

# Defaults, which the caller's environment overrides.
GPU_SETTINGS = {
    "NCCL_MULTI_RANK_GPU_ENABLE": "1",
    "NCCL_NVLS_ENABLE": "0",
    "NCCL_MAX_CTAS": "32",
    "NCCL_SOCKET_IFNAME": "lo",
    "MESHFOLD_TIMEOUT": "10",
}


@dataclass(frozen=True)
class Case:
    operation: str
    ranks: int
    cores: int | None  # None on a GPU
    nodes: int = 1

    def __str__(self) -> str:
        name = "permute of 16 operands" if self.operation == "permute" else self.operation
        place = f" on {self.cores} cores" if self.cores else ""
        spread = f" in {self.nodes} nodes" if self.nodes > 1 else ""
        return f"{name}, {self.ranks} ranks{place}{spread}"


# Median microseconds by operation, size and side, all from one set of processes.
Run = dict[tuple[str, int], dict[str, float]]


def parse_cases(text: str) -> list[Case]:
    cases = []
    for entry in text.split(","):
        operation, *numbers = entry.split("/")
        if len(numbers) not in (1, 2) or not all(n.isdigit() and int(n) > 0 for n in numbers):
            raise argparse.ArgumentTypeError(f"{entry!r} is not OPERATION/RANKS[/CORES]")
        cases.append(Case(operation, int(numbers[0]), int(numbers[1]) if numbers[1:] else None))
    return cases


def parse_sizes(text: str) -> list[int]:
    units = {"K": KIB, "M": MIB, "G": GIB}
    return [int(s[:-1]) * units[s[-1]] if s[-1:] in units else int(s) for s in text.split(",")]


def size_name(size: int) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size and size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} B"


# ---- Tables ----


def ratio_of(runs: dict[str, Run], key: tuple[str, int], side: str) -> tuple[float, float | None]:
    """Meshfold's time beside the fastest peer, in that peer's own run, and its lead over it."""
    rows = [run[key] for run in runs.values() if side in run.get(key, {})]
    best = min(rows, key=lambda row: row.get("peer", float("inf")))
    return best[side], best["peer"] / best[side] if "peer" in best else None


def time_cell(microseconds: float) -> str:
    return f"{microseconds:.3g}" if microseconds < 100 else f"{microseconds:,.0f}"


def summary(ratios: dict[int, float], on_gpu: bool) -> str:
    def mean(sizes: Sequence[int]) -> str:
        return f"{statistics.geometric_mean(ratios[size] for size in sizes):.2f}x"

    worst = min(ratios, key=lambda size: ratios[size])
    parts = [f"geometric mean {mean(list(ratios))}"]
    small = [size for size in ratios if (size <= SMALL if on_gpu else size < SMALL)]
    large = [size for size in ratios if size not in small]
    if small and large:
        if on_gpu:
            parts.append(f"up to {size_name(max(small))} {mean(small)}")
        parts.append(f"from {size_name(min(large))} {mean(large)}")
    return ", ".join([*parts, f"worst {ratios[worst]:.2f}x at {size_name(worst)}"])


def print_rows(title: str, sizes: Sequence[int], rows: dict[str, list[str]]) -> None:
    print(f"| {title} | {' | '.join(map(size_name, sizes))} |")
    print("|---" * (len(sizes) + 1) + "|")
    for name, cells in rows.items():
        if any(cells):
            print(f"| {name} | {' | '.join(cells)} |")
    print(flush=True)


def difference_cell(runs: dict[str, Run], key: tuple[str, int], side: str, base: str) -> str:
    """What `side` takes more than `base`, in the first run that has both."""
    for times in (run.get(key, {}) for run in runs.values()):
        if side in times and base in times:
            more = times[side] - times[base]
            return f"{more:+.2f} ({more / times[base]:+.1%})"
    return ""


def print_table(case: Case, runs: dict[str, Run]) -> None:
    keys = sorted({key for run in runs.values() for key in run if key[0] == case.operation})
    if not keys:
        return
    rows = {
        peer: [time_cell(run[key]["peer"]) if "peer" in run.get(key, {}) else "" for key in keys]
        for peer, run in runs.items()
    }
    notes = []
    sides = dict.fromkeys(side for run in runs.values() for side in run.get(keys[0], {}))
    own_sides = [side for side in sides if side != "peer"]
    for side in own_sides:
        if not all(any(side in run.get(key, {}) for run in runs.values()) for key in keys):
            continue
        results = {key[1]: ratio_of(runs, key, side) for key in keys}
        rows[side] = [
            time_cell(time) + (f" ({ratio:.2f}x)" if ratio else "")
            for time, ratio in results.values()
        ]
        ratios = {size: ratio for size, (_, ratio) in results.items() if ratio}
        if ratios:
            notes.append(f"- {side}: {summary(ratios, on_gpu=case.cores is None)}")
    sizes = [size for _, size in keys]
    print_rows(f"{case} (us)", sizes, rows)
    if len(own_sides) > 1:
        base, *others = own_sides
        rows = {side: [difference_cell(runs, key, side, base) for key in keys] for side in others}
        print_rows(f"over {base} (us)", sizes, rows)
    if notes:
        print(*notes, "", sep="\n", flush=True)


# ---- Running ----


def stop(child: subprocess.Popen[str]) -> str:
    """Asks first, so that a launcher can end ranks that have left its process group."""
    child.terminate()
    try:
        return child.communicate(timeout=5)[0]
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        return ""


class Runner:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.failed = False

    def arguments(self, cases: Sequence[Case], default_sizes: Sequence[int]) -> list[str]:
        words = [f"--sides={self.options.sides}", f"--seconds={self.options.seconds}"]
        for case in cases:
            defaults = (16 * KIB,) if case.operation == "permute" else default_sizes
            words += [f"{case.operation}:{size}" for size in self.options.sizes or defaults]
        return words

    def complain(self, message: str) -> None:
        print(f"compare.py: {message}", file=sys.stderr, flush=True)
        self.failed = True

    def run(self, name: str, command: Sequence[str], environment: dict[str, str]) -> Run:
        """Keeps the right results that a run gave, even if it then failed."""
        with subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as child:
            try:
                output = child.communicate(timeout=self.options.timeout)[0]
            except subprocess.TimeoutExpired:
                self.complain(f"the run against {name} took over {self.options.timeout} s")
                output = stop(child)
            except KeyboardInterrupt:
                stop(child)
                raise
        if child.returncode:
            self.complain(f"the run against {name} ended with status {child.returncode}")

        results: Run = {}
        for line in output.splitlines():
            if not (line.startswith("{") and line.endswith("}")):
                print(line, file=sys.stderr)
                continue
            entry = json.loads(line)
            if entry["wrong"]:
                self.complain(f"wrong results beside {name}: {line}")
                continue
            # A peer with several ways to do one thing is credited with the fastest.
            side = "peer" if entry["side"].startswith("peer") else entry["side"]
            times = results.setdefault((entry["operation"], entry["bytes"]), {})
            times[side] = min(entry["time_us"], times.get(side, float("inf")))
        return results


# ---- CPU ----


def processors() -> list[int]:
    """The usable processors: one of every core first, and only then their siblings."""
    by_core: dict[str, list[int]] = {}
    for number in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list")
        core = siblings.read_text() if siblings.exists() else str(number)
        by_core.setdefault(core, []).append(number)
    ranked = [pair for threads in by_core.values() for pair in enumerate(threads)]
    return [number for _, number in sorted(ranked)]


def pinned_ranks(ranks: int, cores: int, hosts: Sequence[str], program: Sequence[str]) -> list[str]:
    """Arguments for any mpirun. Each rank pins itself, so that every MPI is placed alike."""
    usable = processors()
    places = ",".join(str(usable[rank * cores // ranks]) for rank in range(ranks))
    pin = 'exec taskset -c "$(echo "$0" | cut -d, -f$((OMPI_COMM_WORLD_RANK + PMI_RANK + 1)))" "$@"'
    words = ["-n", str(ranks), "sh", "-c", pin, places, *program]
    if not hosts:
        return words
    slots = Counter(hosts[rank * len(hosts) // ranks] for rank in range(ranks))
    return ["-host", ",".join(f"{host}:{count}" for host, count in slots.items()), *words]


def compare_on_cpu(runner: Runner) -> None:
    options = runner.options
    if not (options.openmpi or options.mpich):
        sys.exit("compare.py: cpu needs --openmpi or --mpich")
    nodes = len(options.hosts) or 1
    cases = [
        Case(case.operation, case.ranks, case.cores or case.ranks, min(nodes, case.ranks))
        for case in options.cases
    ]
    for (ranks, cores), group in groupby(cases, key=lambda case: (case.ranks, case.cores or 0)):
        if cores > len(processors()):
            runner.complain(f"skipping {ranks} ranks on {cores} cores: too few cores here")
            continue
        launchers = {}
        if options.openmpi:
            # Left to count the whole machine's cores, Open MPI would spin where it should yield.
            flags = "--bind-to none --oversubscribe --mca mpi_yield_when_idle"
            launchers["Open MPI"] = (
                [*options.openmpi, *flags.split(), str(int(ranks > cores))],
                "versus_openmpi",
            )
        # MPICH never yields, so on shared cores each of its hand-offs costs a time slice.
        if options.mpich and (ranks <= cores or not launchers):
            launchers["MPICH"] = (options.mpich, "versus_mpich")

        members = list(group)
        arguments = runner.arguments(members, NODE_SIZES if nodes > 1 else CPU_SIZES)
        arguments += [f"--nodes={members[0].nodes}"]
        arguments += ["--read-results"] if options.read_results else []
        runs = {}
        for name, (launcher, program) in launchers.items():
            rank = [str(options.build / "bench" / program), *arguments]
            command = [*launcher, *pinned_ranks(ranks, cores, options.hosts, rank)]
            runs[name] = runner.run(name, command, dict(os.environ))
            if "peer" not in options.sides:
                break
        for case in members:
            print_table(case, runs)


# ---- GPU ----


@contextlib.contextmanager
def private_mps(environment: dict[str, str]) -> Iterator[dict[str, str]]:
    """Runs an MPS daemon that only processes with the yielded environment can find."""
    control = "nvidia-cuda-mps-control"
    with tempfile.TemporaryDirectory(prefix="mps-", ignore_cleanup_errors=True) as folder:
        inside = environment | {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        subprocess.run([control, "-d"], env=inside, check=True, timeout=20)
        try:
            yield inside
        finally:
            subprocess.run([control], input=b"quit -t 5\n", env=inside, check=False, timeout=20)


def compare_on_gpu(runner: Runner) -> None:
    options = runner.options
    settings = GPU_SETTINGS | dict(os.environ)
    cases = [Case(case.operation, case.ranks, None) for case in options.cases]
    with contextlib.nullcontext(settings) if options.no_mps else private_mps(settings) as inside:
        for ranks, group in groupby(cases, key=lambda case: case.ranks):
            members = list(group)
            command = [
                *(str(options.build / "meshfold"), "launch", "-n", str(ranks), "--"),
                *(str(options.build / "bench" / "versus_nccl"), f"--library={options.nccl}"),
                *runner.arguments(members, GPU_SIZES),
            ]
            runs = {"NCCL": runner.run("NCCL", command, inside)}
            for case in members:
                print_table(case, runs)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    devices = parser.add_subparsers(required=True, metavar="cpu|gpu")
    cpu = devices.add_parser("cpu", help="against Open MPI and MPICH")
    cpu.set_defaults(compare=compare_on_cpu)
    for name in ("openmpi", "mpich"):
        cpu.add_argument(f"--{name}", type=shlex.split, help="its mpirun, with any arguments")
    cpu.add_argument("--read-results", action="store_true", help="read dst between calls")
    cpu.add_argument(
        "--hosts",
        type=lambda text: text.split(","),
        default=[],
        help="simulated nodes of this machine to share the ranks out to, such as node0,node1",
    )
    gpu = devices.add_parser("gpu", help="against NCCL, under MPS")
    gpu.set_defaults(compare=compare_on_gpu)
    gpu.add_argument("--nccl", default="libnccl.so.2", help="the library to load")
    gpu.add_argument("--no-mps", action="store_true", help="one is running, or none is needed")
    for device, cases in ((cpu, CPU_CASES), (gpu, GPU_CASES)):
        add = device.add_argument
        add("--build", type=Path, default=Path("build"), help="default: %(default)s")
        add("--cases", type=parse_cases, default=cases, help="default: %(default)s")
        add("--sizes", type=parse_sizes, help="of a rank's larger buffer, such as 8,64K,16M")
        add("--sides", default="meshfold,meshfold-alloc,peer", help="default: %(default)s")
        add("--seconds", type=float, default=0.3, help="for each size; default: %(default)s")
        add("--timeout", type=float, default=90, help="for each launch; default: %(default)s")
    return parser.parse_args()


def main() -> int:
    runner = Runner(parse_options())
    try:
        runner.options.compare(runner)
    except (OSError, subprocess.SubprocessError) as error:
        runner.complain(str(error))
    return int(runner.failed)


if __name__ == "__main__":
    sys.exit(main())
