"""Export a tensor-parallel MLP from JAX, with inputs and JAX's result, for `meshfold run`.

pip install jax
python export.py FOLDER
meshfold run FOLDER/program.mlir FOLDER/in*.npy -o results --expect FOLDER
"""

import sys
from pathlib import Path

import jax
import numpy as np
from jax.sharding import NamedSharding
from jax.sharding import PartitionSpec as P

TOKENS, WIDTH, HIDDEN = 64, 64, 256


def mlp(x: jax.Array, w1: jax.Array, b1: jax.Array, w2: jax.Array, b2: jax.Array) -> jax.Array:
    """One rank's part: its share of the tokens, through its share of the hidden units."""
    partial = jax.nn.gelu(x @ w1 + b1) @ w2
    total: jax.Array = jax.lax.psum(partial, "model")
    return x + total + b2


def main(folder: Path) -> None:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)  # exporting needs no accelerator
    mesh = jax.make_mesh((2, 4), ("data", "model"))
    specs = (P("data"), P(None, "model"), P("model"), P("model"), P())
    program = jax.jit(jax.shard_map(mlp, mesh=mesh, in_specs=specs, out_specs=P("data")))

    rng = np.random.default_rng(0)
    arrays = [
        rng.standard_normal((TOKENS, WIDTH)),
        rng.standard_normal((WIDTH, HIDDEN)) / WIDTH**0.5,
        rng.standard_normal(HIDDEN),
        rng.standard_normal((HIDDEN, WIDTH)) / HIDDEN**0.5,
        rng.standard_normal(WIDTH),
    ]
    inputs = [
        jax.device_put(array.astype(np.float32), NamedSharding(mesh, spec))
        for array, spec in zip(arrays, specs, strict=True)
    ]

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.mlir").write_text(program.lower(*inputs).as_text())
    for i, array in enumerate(inputs):
        np.save(folder / f"in{i}.npy", array)
    np.save(folder / "out0.npy", program(*inputs))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
