"""Checks the library named on the command line against the tables of docs/nccl.md.

Between them the tables list what NCCL 2.32 exports. To compare with a real NCCL too, set
REAL_NCCL to its path.
"""

import ctypes
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

LIBRARY = sys.argv.pop(1)
MANUAL = (Path(__file__).parents[2] / "docs/nccl.md").read_text()
INVALID_USAGE = 5


def listed(heading):
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = [row.split("|")[1] for row in section.splitlines() if row.startswith("|")]
    return set(re.findall(r"`(nccl\w+)`", " ".join(cells)))


def exports(path):
    """Each symbol's address."""
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
    return {line.split()[2]: line.split()[0] for line in table.splitlines()}


class Team(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("size", "rank", "stride")]


class Exports(unittest.TestCase):
    def test_are_the_documented_functions_and_their_aliases(self):
        documented = listed("Supported") | listed("Not supported")
        found = exports(LIBRARY)
        self.assertIsNotNone(found.pop("ncclResetDebugInitInternal"))
        self.assertEqual(set(found), documented | {f"p{name}" for name in documented})
        for name in documented:
            self.assertEqual(found[f"p{name}"], found[name], name)

    @unittest.skipUnless(os.environ.get("REAL_NCCL"), "REAL_NCCL is not set")
    def test_include_all_of_a_real_nccl(self):
        self.assertEqual(set(exports(os.environ["REAL_NCCL"])) - set(exports(LIBRARY)), set())

    def test_unsupported_functions_say_so(self):
        library = ctypes.CDLL(LIBRARY)
        library.ncclGetLastError.restype = ctypes.c_char_p
        for name in listed("Not supported"):
            with self.subTest(name):
                function = getattr(library, name)
                if name.startswith("ncclTeam") and "RankTo" not in name:
                    function.restype = Team
                    self.assertEqual(function(None).size, 0)
                elif name in ("ncclTeamRankToLsa", "ncclTeamRankToWorld", "ncclLLA2ACalcSlots"):
                    self.assertEqual(function(None), -1)
                elif name == "ncclParamDumpAll":
                    function()
                else:
                    self.assertEqual(function(None), INVALID_USAGE)
                self.assertRegex(
                    library.ncclGetLastError(None).decode(), f"^{name}: .* is not supported"
                )

    def test_a_collective_is_the_plain_one_unless_it_has_a_config(self):
        library = ctypes.CDLL(LIBRARY)
        library.ncclGetLastError.restype = ctypes.c_char_p
        arguments = (None, None, 0, 0, 0, None, None)
        plain = library.ncclAllReduce(*arguments), library.ncclGetLastError(None)
        self.assertEqual(library.ncclAllReduceConfig(*arguments, b"config"), INVALID_USAGE)
        self.assertIn(b"config is not supported", library.ncclGetLastError(None))
        status = library.ncclAllReduceConfig(*arguments, None)
        self.assertEqual((status, library.ncclGetLastError(None)), plain)


if __name__ == "__main__":
    unittest.main()
