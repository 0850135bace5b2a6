"""Ranks as threads, which work only because waits release the GIL."""

from concurrent.futures import ThreadPoolExecutor

import meshfold


def on_ranks(shape, body, timeout=60):
    """What `body(mesh)` returns on each rank."""
    meshes = meshfold.Mesh.create_all(shape, timeout=timeout)

    def run(mesh):
        try:
            return body(mesh)
        except BaseException:
            mesh.abort("the test failed")
            raise

    with ThreadPoolExecutor(len(meshes)) as threads:
        runs = [threads.submit(run, mesh) for mesh in meshes]
    errors = [run.exception() for run in runs if run.exception()]
    if errors:
        raise min(errors, key=lambda error: isinstance(error, meshfold.AbortedError))
    return [run.result() for run in runs]
