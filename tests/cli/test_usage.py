import os
import re
import unittest

from command import MESHFOLD, ROOT, CommandTest, info

PSUM = ROOT / "tests/programs/psum_2x4"
RUN = ("run", PSUM / "program.mlir", PSUM / "in0.npy")
MISTAKES = {
    "": "usage:",
    "lunch": 'unknown command "lunch"',
    "info extra": '"extra"',
    "launch true": "number of ranks",
    "launch -n": "-n needs a value",
    "launch -n 2": "needs a program",
    "launch -n 0 true": '-n is "0"',
    "launch -n 129 true": "from 1 to 128",
    "launch -n 2x true": '-n is "2x"',
    "launch -q -n 2 true": "unknown option -q",
    "launch -n 2 ./no-such-program": '"./no-such-program" as rank 0: No such file',
    "bench": "needs one operation",
    "bench scatter": '"scatter"; need one of all-reduce',
    "bench barrier --fast": "unknown option --fast",
    "bench barrier --device tpu": '--device is "tpu"',
    "bench barrier --mesh x=two": "x=two",
    "bench barrier --mesh x=64,y=64": "at most 128 ranks",
    "bench barrier --mesh x=2 --axis depth": "depth",
    "bench all-reduce --dtype f8": '--dtype is "f8"',
    "bench all-reduce --op xor": "xor",
    "bench all-reduce --max-bytes 4KB": '--max-bytes is "4KB"',
    "bench all-reduce --max-bytes -1": '--max-bytes is "-1"',
    "bench all-reduce --min-bytes 2M --max-bytes 1M": "more than --max-bytes",
    "bench all-reduce --factor 1": '--factor is "1"',
    "bench all-reduce --seconds nan": '--seconds is "nan"',
}


class Usage(CommandTest):
    def test_a_mistake_is_named_once(self):
        for line, cause in MISTAKES.items():
            with self.subTest(line):
                done = self.meshfold(*line.split(), status=2)
                self.assertIn(cause, done.stderr)
                self.assertLessEqual(done.stderr.count("meshfold: "), 1)
                self.assertEqual(done.stdout, "")

    def test_every_subcommand_has_help(self):
        names = re.findall(r"^  (\w+)", self.meshfold("--help").stdout, re.MULTILINE)
        self.assertEqual(names, ["launch", "run", "explain", "bench", "status", "info"])
        for name in names:
            self.assertIn(f"meshfold {name}", self.meshfold(name, "--help").stdout)

    def test_output_that_cannot_be_written_is_a_failure(self):
        done = self.execute("sh", "-c", '"$0" info >/dev/full', MESHFOLD, status=1)
        self.assertIn("writing the output", done.stderr)

    def test_info(self):
        header = (ROOT / "include/meshfold/meshfold.h").read_text()
        facts = info()
        self.assertEqual(facts["meshfold"], ".".join(re.findall(r"MFL_VERSION_\w+ (\d+)", header)))
        self.assertEqual(int(facts["hardware threads"]), len(os.sched_getaffinity(0)))
        self.assertIn(facts["instruction set"], ("avx512", "avx2", "portable"))
        self.assertRegex(facts["CUDA"], r"^(not built in|runtime .* architectures \S+)$")
        self.assertRegex(facts["GPUs"], r"^([1-9]\d*|none \(.+\))$")

    def test_a_gpu_benchmark_without_a_gpu_says_so(self):
        if info()["GPUs"].isdigit():
            self.skipTest("there is a GPU")
        done = self.meshfold("bench", "barrier", "--device", "cuda", status=1)
        self.assertRegex(done.stderr, "CUDA|GPU")

    def test_a_build_without_cuda_says_how_to_get_one(self):
        if info()["CUDA"] != "not built in":
            self.skipTest("this build has CUDA")
        results = self.folder() / "results"
        for words in (("bench", "barrier"), (*RUN, "-o", results)):
            done = self.meshfold(*words, "--device", "cuda", status=1)
            self.assertIn("-DMESHFOLD_CUDA=ON", done.stderr)
        self.assertFalse(results.exists())

    def test_run_under_a_launcher_needs_the_programs_number_of_ranks(self):
        results = self.folder() / "results"
        done = self.meshfold("launch", "-n", 3, MESHFOLD, *RUN, "-o", results, status=1)
        self.assertEqual(done.stderr.count("but the launcher started 3"), 1)
        self.assertIn("exited with status 2", done.stderr)
        self.assertFalse(results.exists())
        self.launch(1, MESHFOLD, *RUN, "-o", results)
        self.assertTrue((results / "out0.npy").exists())

    def test_the_cap_on_samples_is_as_the_help_says(self):
        report = self.bench("barrier", "--mesh", "x=1", "--seconds", 3600)
        cap = report["results"][0]["samples"]
        self.assertIn(f"up to {cap} samples", self.meshfold("bench", "--help").stdout)


if __name__ == "__main__":
    unittest.main()
