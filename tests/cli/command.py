"""Runs the command that was built in MESHFOLD_BUILD, or else in build/."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MESHFOLD_BUILD", ROOT / "build"))
MESHFOLD = Path(os.environ.get("MESHFOLD_COMMAND", BUILD / "meshfold"))
OPERATIONS = (
    *("all-reduce", "reduce", "reduce-scatter", "all-gather", "broadcast"),
    *("all-to-all", "all-to-all-v", "all-to-all-hot", "permute", "send-recv", "barrier"),
)


def environment(**changes):
    """This process's, without what would make the command think that it is already a rank."""
    inherited = ("RANK", "WORLD_SIZE", "OMP_NUM_THREADS", "MESHFOLD_GPU")
    launchers = ("MESHFOLD_RANK", "MESHFOLD_SIZE", "OMPI_", "PMI_", "SLURM_")
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in inherited and not name.startswith(launchers)
    }
    return kept | {"MESHFOLD_TIMEOUT": "30"} | changes


def info():
    lines = subprocess.check_output([MESHFOLD, "info"], text=True, timeout=60).splitlines()
    return {line[:19].strip(): line[19:] for line in lines}


class CommandTest(unittest.TestCase):
    def execute(self, *words, status=0, **options):
        options.setdefault("env", environment())
        options.setdefault("input", "")
        command = [str(word) for word in words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def meshfold(self, *words, **options):
        return self.execute(MESHFOLD, *words, **options)

    def launch(self, ranks, *words, **options):
        """The ranks' lines of output, sorted."""
        done = self.meshfold("launch", "-n", ranks, "--", *words, **options)
        return sorted(done.stdout.splitlines())

    def bench(self, *words, prefix=()):
        """The JSON report of a short run, whose results have all been right."""
        done = self.meshfold(*prefix, "bench", "--json", "--seconds=0", *words)
        report = json.loads(done.stdout)
        self.assertEqual({row["wrong"] for row in report["results"]}, {0})
        return report

    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)
