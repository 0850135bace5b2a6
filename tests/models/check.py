"""Checks a model with SPIN, and that it fails as it should without each of its guards.

usage: check.py MODEL.pml [GUARD]

The model's first comment has a line for each size to search exhaustively. Below it are guards, each
with the violation that its removal must bring about at that size. Given a guard, this prints the
steps that lead to its violation.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
INCOMPLETE = ("Search not completed", "max search depth too small", "out of memory")


class Verifier:
    def __init__(self, model, folder):
        # SPIN writes beside the model.
        shutil.copytree(model.parent, folder, dirs_exist_ok=True)
        self.model = model.name
        self.folder = folder

    def run(self, *words):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, timeout=250)
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def search(self, definitions, optimisation, *flags):
        self.run("spin", *definitions, "-a", self.model)
        compiler = os.environ.get("CC", "cc")
        self.run(compiler, optimisation, "-w", "-DSAFETY", "-DMEMLIM=512", "-o", "pan", "pan.c")
        return self.run("./pan", "-n", "-w22", *flags)

    def trail(self, definitions):
        return self.run("spin", *definitions, "-t", "-p", self.model)

    def prove(self, size):
        report = self.search(size, "-O1")
        if "errors: 0" not in report:
            sys.exit(f"{self.trail(size)}\n{' '.join(size)}: {report}")
        if any(phrase in report for phrase in INCOMPLETE):
            sys.exit(f"the search was incomplete:\n{report}")
        return re.search(r"(\d+) states, stored", report)[1] + " states, no violation"

    def refute(self, guard, violation, size):
        """Looks for that violation alone, and returns the definitions that gave it."""
        definitions = [*size, f"-DWITHOUT={guard}"]
        if violation == "deadlock":
            report = self.search(definitions, "-O0", "-A")
            found = "pan:1: invalid end state" in report
        else:
            definitions.append(f"-DONLY={violation}")
            report = self.search(definitions, "-O0", "-E")
            found = "pan:1: assertion violated  !(" in report
        if not found:
            sys.exit(f"without {guard}, SPIN found no {violation}:\n{report}")
        return definitions


def read_plan(model):
    text = model.read_text()
    sizes, guards = [], {}
    for keyword, line in re.findall(r"^ \* (size|guard) +(.+)", text, re.MULTILINE):
        words = line.split()
        if keyword == "size":
            sizes.append(words)
        else:
            guards[words[0]] = (words[1], sizes[-1])
    unlisted = set(re.findall(r"\bwith\((\w+)\)", text)) - set(guards)
    if unlisted or not guards:
        sys.exit(f"{model} must list all its guards: {sorted(unlisted)}")
    return sizes, guards


def main(model, shown=None):
    if not shutil.which("spin"):
        print("skipped: SPIN is not installed")
        sys.exit(SKIPPED)
    sizes, guards = read_plan(Path(model))
    if shown and shown not in guards:
        sys.exit(f"{model} has no guard {shown}; it has {', '.join(guards)}")

    with tempfile.TemporaryDirectory() as folder:
        verifier = Verifier(Path(model), folder)
        if shown:
            print(verifier.trail(verifier.refute(shown, *guards[shown])))
            return
        for size in sizes:
            print(f"{' '.join(size)}: {verifier.prove(size)}", flush=True)
        for guard, (violation, size) in guards.items():
            verifier.refute(guard, violation, size)
            print(f"without {guard}: {violation}", flush=True)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
