"""Data-parallel least squares in NumPy: once with collectives, and once as a compiled program.

meshfold launch -n 4 -- python examples/numpy_regression.py
"""

import meshfold
import numpy as np
from numpy.typing import NDArray

ROWS, STEPS, RATE = 256, 100, 0.5  # the rows are those of one rank
TRUTH = np.array([1, 2, 3, 4], np.float32)

Array = NDArray[np.float32]


def fit_with_collectives(mesh: meshfold.Mesh, x: Array, y: Array) -> Array:
    weights = np.zeros_like(TRUTH)
    for _ in range(STEPS):
        gradient = (x @ weights - y) @ x / ROWS
        weights -= RATE * mesh.all_reduce(gradient, "mean")
    return weights


def build_step(ranks: int) -> meshfold.Program:
    draft = meshfold.Draft(f"data={ranks}")
    weights = draft.argument(TRUTH.shape)
    x = draft.argument((ranks * ROWS, len(TRUTH)), sharding="data")
    y = draft.argument((ranks * ROWS,), sharding="data")
    gradient = (x @ weights - y) @ x / ROWS
    draft.update(weights, weights - RATE * gradient.all_reduce("data", "mean"))
    return draft.finish()


def fit_with_a_program(mesh: meshfold.Mesh, x: Array, y: Array) -> Array:
    step = build_step(mesh.size).compile(mesh)
    weights = np.zeros_like(TRUTH)
    for _ in range(STEPS):
        step(weights, x, y, out=weights)
    return weights


def main() -> None:
    with meshfold.Mesh() as mesh:
        x = np.random.default_rng(mesh.rank).standard_normal((ROWS, len(TRUTH)), np.float32)
        for fit in (fit_with_collectives, fit_with_a_program):
            weights = fit(mesh, x, x @ TRUTH)
            if mesh.rank == 0:
                print(f"{fit.__name__}: weights {weights.round(3)}")


if __name__ == "__main__":
    main()
