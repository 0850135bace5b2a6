"""The arithmetic of bench/compare.py, on figures from stand-ins for mpirun."""

import json
import shlex
import sys
import unittest

from command import ROOT, CommandTest


def reporting(*rows):
    """A launcher that ignores its arguments and prints the rows: bytes, side, time, wrong."""
    keys = ("bytes", "side", "time_us", "wrong")
    lines = [json.dumps(dict(zip(keys, row, strict=True), operation="all-reduce")) for row in rows]
    return shlex.join(["sh", "-c", "echo " + shlex.quote("\n".join(lines))])


class Compare(CommandTest):
    def compare(self, *words, status=0):
        script = ROOT / "bench/compare.py"
        return self.execute(
            sys.executable, script, "cpu", "--cases=all-reduce/1", *words, status=status
        )

    def test_ratios_are_against_the_fastest_peer_in_its_own_run(self):
        first = reporting(
            *((8, "meshfold", 1, 0), (8, "peer", 8, 0)),
            *((1024, "meshfold", 10, 0), (1024, "peer", 30, 0)),
        )
        second = reporting(
            *((8, "meshfold", 2, 0), (8, "peer", 9, 0)),
            *((1024, "meshfold", 40, 0), (1024, "peer", 50, 0), (1024, "peer-vector", 20, 0)),
        )
        table = self.compare("--openmpi", first, "--mpich", second).stdout
        self.assertIn("| meshfold | 1 (8.00x) | 40 (0.50x) |", table)
        self.assertIn("geometric mean 2.00x, worst 0.50x at 1 KiB", table)

    def test_other_sides_are_set_against_the_first(self):
        rows = reporting((8, "meshfold", 4, 0), (8, "meshfold-device", 5, 0), (8, "peer", 8, 0))
        table = self.compare("--mpich", rows).stdout
        self.assertIn("| over meshfold (us) | 8 B |", table)
        self.assertIn("| meshfold-device | +1.00 (+25.0%) |", table)

    def test_a_wrong_result_gets_no_figure(self):
        rows = reporting((8, "meshfold", 1, 3), (8, "peer", 8, 0))
        done = self.compare("--mpich", rows, status=1)
        self.assertIn("wrong results", done.stderr)
        self.assertNotIn("meshfold", done.stdout)

    def test_a_run_that_hangs_is_ended(self):
        done = self.compare("--mpich", "sh -c 'exec sleep 1000'", "--timeout=0.1", status=1)
        self.assertIn("took over 0.1 s", done.stderr)


if __name__ == "__main__":
    unittest.main()
