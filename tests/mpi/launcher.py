"""Starts ranks on two simulated nodes, with the MPI that TEST_MPI and TEST_MPIRUN name.

Open MPI's nodes are those of scripts/nodes, with TCP between them. MPICH's are cliques.
"""

import os
import subprocess
import sys
import unittest

from command import BUILD, ROOT, CommandTest, environment

MPI = os.environ["TEST_MPI"]
MPIRUN = os.environ["TEST_MPIRUN"]
PROGRAMS = BUILD / "tests/mpi"
NODES = (ROOT / "scripts/nodes", 2)
OPEN_MPI = (MPIRUN, "--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", 1)


def on_one_node(ranks):
    if MPI == "mpich":
        return (MPIRUN, "-n", ranks)
    return (*OPEN_MPI, "--allow-run-as-root", "--mca", "oob_tcp_if_include", "lo", "-n", ranks)


def on_two_nodes(ranks, interleaved=False, first=None):
    """The first node has the larger half of the ranks, or under Open MPI `first` of them."""
    if MPI == "mpich":
        by_block = f"MPIR_CVAR_CLIQUES_BY_BLOCK={int(not interleaved)}"
        return ("env", "MPIR_CVAR_NUM_CLIQUES=2", by_block, MPIRUN, "-n", ranks)
    first = first or (ranks + 1) // 2
    hosts = f"node0:{first},node1:{ranks - first}"
    mapping = "node" if interleaved else "slot"
    return (*NODES, *OPEN_MPI, "--host", hosts, "--map-by", mapping, "-n", ranks)


class LauncherTest(CommandTest):
    def lines(self, *words, **options):
        """The ranks' output, sorted, of a job that ends well. MPI's own warnings are left out."""
        lines = self.execute(*words, **options).stdout.splitlines()
        return sorted(line for line in lines if " UCX " not in line)

    def ending(self, *words, **settings):
        """Of a job that ends, in whatever way. All that it says is in `stdout`."""
        return subprocess.run(
            [str(word) for word in words],
            env=environment(**settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
        )

    def failure(self, *words, **settings):
        done = self.ending(*words, **settings)
        self.assertNotEqual(done.returncode, 0, done.stdout)
        return done.stdout


def main():
    """Exits with 77, after scripts/nodes has said why, where it is needed and cannot work."""
    if MPI == "openmpi" and (status := subprocess.call([*map(str, NODES), "true"], timeout=60)):
        sys.exit(status)
    unittest.main()
