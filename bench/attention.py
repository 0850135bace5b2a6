#!/usr/bin/env python3
"""Times Meshfold's Evoformer attention beside PyTorch's, and prints Markdown tables.

Every side is first checked against float64. Then the sides take turns, and each one's median is
given in picoseconds a score. On a GPU all are replayed from CUDA graphs between two events.
The backward pass gives the gradients of Q, K, V and the pair bias.
"""

import argparse
import ctypes
import dataclasses
import multiprocessing
import os
import signal
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

import torch
from attention_problem import HEADLINE, LAYOUTS, OTHERS, Problem, Reference, Shape
from attention_sides import FLEX_LEAST_SIZE, PEERS, SETTINGS, THROUGH_TORCH, Side, make_side

SHAPES = HEADLINE | OTHERS
GROUPS = {"headline": list(HEADLINE), "others": list(OTHERS), "all": list(SHAPES)}
DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16, "f16": torch.float16}
TOLERANCES = {"f32": 1e-4, "bf16": 3e-2, "f16": 4e-3}
PASSES = ("forward", "both")
DEFAULTS = {
    "gpu": {"sides": ["meshfold", "flex"], "dtypes": ["bf16"], "rounds": 15, "checked": 1 << 30},
    "cpu": {"sides": ["meshfold", "sdpa"], "dtypes": ["f32", "bf16"], "rounds": 3, "checked": 2},
}
CPU_SCORES = 1 << 27  # rows are dropped to stay within this: the summed biases are cubic
GRAPH_SCORES, GRAPH_CALLS = 1 << 30, 32  # a graph repeats its call until it has either
EAGER_CALLS = 100


@dataclass(frozen=True)
class Case:
    name: str
    shape: Shape
    dtype: str
    backward: bool

    def __str__(self) -> str:
        passes = "forward and backward" if self.backward else "forward"
        return f"{self.name}, {self.dtype}, {passes}"


@dataclass
class Outcome:
    picoseconds: dict[str, float] = field(default_factory=dict)  # a score, by side
    wrong: bool = False
    failed: bool = False


# ---- Timing: the seconds that a call of each side took in each round ----


def keep_freed_memory() -> None:
    """PyTorch allocates its results in every call, and should not be timed on page faults."""
    trim_threshold, most_mappings = -1, -4  # glibc's M_TRIM_THRESHOLD and M_MMAP_MAX
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(trim_threshold, -1)
    mallopt(most_mappings, 0)
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"


def time_on_cpu(sides: dict[str, Side], rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, side in sides.items():
            time.sleep(0.01)  # lets the other side's threads stop spinning
            start = time.perf_counter()
            side()
            seconds[name].append(time.perf_counter() - start)
    return seconds


def repeated(side: Side, calls: int, captured: bool) -> Callable[[], object]:
    def run() -> None:
        for _ in range(calls):
            side()

    if not captured:
        return run
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        run()
    return lambda: graph.replay()


def time_on_gpu(
    sides: dict[str, Side], rounds: int, calls: int, captured: bool
) -> dict[str, list[float]]:
    turns = {name: repeated(side, calls, captured) for name, side in sides.items()}
    for turn in [*turns.values()] * 3:  # raises the clocks, and lets the host get ahead
        turn()
    marks = []
    for _ in range(rounds):
        for name, turn in turns.items():
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            if not captured:  # or a side that is slow to launch would hide behind the other's work
                torch.cuda.synchronize()
            start.record()
            turn()
            end.record()
            marks.append((name, start, end))
    torch.cuda.synchronize()
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for name, start, end in marks:
        seconds[name].append(start.elapsed_time(end) / 1e3 / calls)
    return seconds


# ---- One case ----


class Contest:
    """Making one does the slow work that others may do at the same time; `run` needs quiet."""

    def __init__(self, case: Case, options: argparse.Namespace) -> None:
        self.case, self.options = case, options
        self.on_gpu = options.device == "gpu"
        self.outcome = Outcome()
        if self.on_gpu:
            # One stream for everything, autograd included, and not the default one, for capture.
            torch.cuda.set_stream(torch.cuda.Stream())
        device = "cuda" if self.on_gpu else "cpu"
        self.problem = Problem(case.shape, DTYPES[case.dtype], device, case.backward)
        self.reference = Reference(self.problem, options.checked)
        self.sides: dict[str, Side] = {}
        if "flex" in options.sides:
            self.enter("flex")

    def enter(self, name: str) -> None:
        """Checks a side, and admits it unless it cannot run."""
        try:
            side = make_side(name, self.problem, self.options.library)
            errors = self.reference.errors(side)
        except Exception:
            print(f"{self.case}: {name} FAILED\n{traceback.format_exc(-3)[-1500:]}", flush=True)
            self.outcome.failed = True
            return
        right = all(error <= TOLERANCES[self.case.dtype] for error in errors.values())
        listed = ", ".join(f"{result} {error:.1e}" for result, error in errors.items())
        if not (right and self.options.quiet):
            print(f"{self.case}: {name} {'errs by' if right else 'is WRONG:'} {listed}", flush=True)
        self.outcome.wrong |= not right
        self.sides[name] = side

    def run(self) -> Outcome:
        for name in self.options.sides:
            if name != "flex":
                self.enter(name)
        scores, rounds = self.case.shape.scores, self.options.rounds
        if self.on_gpu:
            captured = not self.options.no_graphs
            calls = max(1, min(GRAPH_SCORES // scores, GRAPH_CALLS)) if captured else EAGER_CALLS
            seconds = time_on_gpu(self.sides, rounds, calls, captured)
        else:
            seconds = time_on_cpu(self.sides, rounds)
        for name, times in seconds.items():
            self.outcome.picoseconds[name] = statistics.median(times) / scores * 1e12
        return self.outcome


# ---- All cases ----


def serve(case: Case, options: argparse.Namespace, parent: Connection) -> None:
    contest = Contest(case, options)
    torch.cuda.empty_cache()
    parent.send("ready")
    parent.recv()
    outcome = contest.run()
    del contest
    torch.cuda.empty_cache()
    parent.send(outcome)
    parent.poll(None)  # leaving now would disturb the next case


def in_processes(cases: list[Case], options: argparse.Namespace) -> Iterator[Outcome]:
    """FlexAttention compiles for long, and falls back to a slow path once a process has seen too
    many shapes. So each case has a process; all compile at once and then run one by one."""
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    context = multiprocessing.get_context("spawn")
    workers = []
    for case in cases:
        ours, theirs = context.Pipe()
        context.Process(target=serve, args=(case, options, theirs), daemon=True).start()
        theirs.close()
        workers.append(ours)
    for worker in workers:
        worker.poll(None)
    for worker in workers:
        try:
            worker.recv()
            worker.send("run")
            yield worker.recv()
        except (EOFError, ConnectionError):
            yield Outcome(failed=True)


def print_row(case: Case, outcome: Outcome, sides: list[str]) -> None:
    times = outcome.picoseconds
    cells = [f"{case} ({case.shape})"]
    for side in sides:
        cell = f"{times[side]:.4g}" if side in times else "failed"
        if side in times and side not in PEERS:
            cell += "".join(f", {times[p] / times[side]:.2f}x {p}" for p in PEERS if p in times)
        if side in THROUGH_TORCH and side in times and "meshfold" in times:
            cell += f", {times[side] / times['meshfold'] - 1:+.1%} on the C call"
        if side == "flex" and case.shape.size < FLEX_LEAST_SIZE:
            cell += f" (padded to {FLEX_LEAST_SIZE})"
        cells.append(cell)
    print(f"| {' | '.join(cells)} |", flush=True)


def make_cases(options: argparse.Namespace) -> Iterator[Case]:
    for name in (name for entry in options.shapes for name in GROUPS.get(entry, [entry])):
        shape = SHAPES[name]
        rows = options.rows or shape.rows
        if options.device == "cpu" and not options.rows:
            rows = min(rows, CPU_SCORES * rows // shape.scores)
        shape = dataclasses.replace(shape, rows=rows, layout=options.layout or shape.layout)
        for dtype in options.dtypes:
            for passes in options.passes:
                yield Case(name, shape, dtype, passes == "both")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)

    def add_list(flag: str, choices: Collection[str], default: list[str] | None = None) -> None:
        def parse(text: str) -> list[str]:
            for name in text.split(","):
                if name not in choices:
                    raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(choices)}")
            return text.split(",")

        parser.add_argument(flag, type=parse, default=default, help=f"of {', '.join(choices)}")

    def positive(text: str) -> int:
        if int(text) < 1:
            raise ValueError
        return int(text)

    parser.add_argument("device", choices=DEFAULTS)
    parser.add_argument("library", type=Path, help="the path of libmeshfold.so")
    add_list("--sides", [*SETTINGS, *THROUGH_TORCH, *PEERS])
    add_list("--shapes", [*GROUPS, *SHAPES], ["headline"])
    add_list("--dtypes", DTYPES)
    add_list("--passes", PASSES, list(PASSES))
    parser.add_argument("--layout", choices=LAYOUTS, help="of Q, K and V, in place of the shape's")
    parser.add_argument("--rows", type=positive, help="in place of the shape's")
    parser.add_argument("--rounds", type=positive)
    parser.add_argument("--threads", type=positive, help="for both sides; default: one a CPU")
    parser.add_argument("--checked", type=positive, help="rows to check; default: 2, on a GPU all")
    parser.add_argument("--no-graphs", action="store_true", help="launch from Python")
    parser.add_argument("--allow-wrong", action="store_true", help="a wrong result only warns")
    parser.add_argument("--quiet", action="store_true", help="print errors only where too large")
    options = parser.parse_args()
    for name, value in DEFAULTS[options.device].items():
        if getattr(options, name) is None:
            setattr(options, name, value)
    if not options.library.is_file():
        parser.error(f"{options.library} is not a file")
    if options.device == "cpu" and "flex" in options.sides:
        parser.error("flex is timed only on a GPU")
    options.library = options.library.resolve()
    return options


def main() -> int:
    options = parse_options()
    torch.set_num_threads(options.threads or len(os.sched_getaffinity(0)))
    if options.device == "cpu":
        keep_freed_memory()
    cases = list(make_cases(options))
    if "flex" in options.sides:
        running = in_processes(cases, options)
    else:
        running = (Contest(case, options).run() for case in cases)

    outcomes = []
    try:
        for outcome in running:
            outcomes.append(outcome)
    finally:  # an interrupted run still shows what it has
        threads = f", {torch.get_num_threads()} threads" if options.device == "cpu" else ""
        title = f"ps a score (PyTorch {torch.__version__}{threads})"
        print(f"\n| {title} | {' | '.join(options.sides)} |\n{'|---' * (len(options.sides) + 1)}|")
        for case, outcome in zip(cases, outcomes, strict=False):
            print_row(case, outcome, options.sides)
    return any(o.failed or (o.wrong and not options.allow_wrong) for o in outcomes)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
