"""`meshfold run` and `meshfold bench` on the ranks that mpirun has started."""

import json
import os

from command import BUILD, MESHFOLD, OPERATIONS, ROOT
from launcher import LauncherTest, main, on_one_node, on_two_nodes

SAMPLES = ROOT / "tests/programs"


def run(folder, *options, meshfold=MESHFOLD):
    inputs = sorted(folder.glob("in*.npy"), key=lambda path: int(path.stem[2:]))
    return (meshfold, "run", folder / "program.mlir", *inputs, *options)


class Run(LauncherTest):
    def test_samples(self):
        programs = sorted(SAMPLES.glob("*/program.mlir"))
        self.assertGreater(len(programs), 0)
        for index, program in enumerate(programs):
            ranks = json.loads(self.meshfold("explain", "--json", program).stdout)["ranks"]
            if ranks == 1:
                continue
            with self.subTest(program.parent.name):
                launcher = on_two_nodes(ranks, interleaved=index % 2)
                done = self.execute(*launcher, *run(program.parent, "--expect", program.parent))
                self.assertEqual(done.stdout.count("nodes        2,"), 1, done.stdout)

    def test_results_are_those_of_a_run_without_a_launcher(self):
        """All-gathers and permutes have the same bits whatever the placement."""
        sample, work = SAMPLES / "ppermute_same_pairs_4", self.folder()
        self.execute(*run(sample, "-o", work / "alone"))
        wanted = {path.name: path.read_bytes() for path in (work / "alone").iterdir()}
        for name, launcher in (("one", on_one_node(4)), ("two", on_two_nodes(4))):
            said = self.execute(*launcher, *run(sample, "-o", work / name, "--repeat=3")).stdout
            self.assertEqual(said.count("ranks        4, as processes"), 1, said)
            self.assertEqual("nodes        2, with the ranks on 0 0 1 1" in said, name == "two")
            written = {path.name: path.read_bytes() for path in (work / name).iterdir()}
            self.assertEqual(written, wanted)

    def test_only_the_first_rank_needs_the_files(self):
        sample = SAMPLES / "gathers_2"
        words = ("run", "program.mlir", "in0.npy", "in1.npy", "--expect", ".")
        script = f'[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != 0 ] || cd {sample}; exec "$@"'
        self.execute(*on_two_nodes(2), "sh", "-c", script, "-", MESHFOLD, *words, cwd=self.folder())

    def test_a_wrong_number_of_ranks_is_reported_once(self):
        results = self.folder() / "results"
        said = self.failure(*on_two_nodes(3), *run(SAMPLES / "gathers_2", "-o", results))
        self.assertEqual(said.count("meshfold: "), 1, said)
        self.assertIn("needs 2 ranks, but the launcher started 3", said)
        self.assertFalse(results.exists())

    def test_an_installed_meshfold_finds_its_plugin(self):
        work, sample = self.folder(), SAMPLES / "gathers_2"
        self.execute(os.environ["CMAKE_COMMAND"], "--install", BUILD, "--prefix", work / "first")
        moved = (work / "first").rename(work / "moved") / "bin/meshfold"
        self.execute(*on_two_nodes(2), *run(sample, "--expect", sample, meshfold=moved))


class Bench(LauncherTest):
    def report(self, launcher, *words):
        done = self.execute(*launcher, MESHFOLD, "bench", "--json", "--seconds=0", *words)
        report = json.loads(done.stdout)
        self.assertEqual({row["wrong"] for row in report["results"]}, {0})
        return report

    def test_every_operation(self):
        for index, operation in enumerate(OPERATIONS):
            with self.subTest(operation):
                launcher = on_two_nodes(3, interleaved=index % 2)
                report = self.report(launcher, operation, "--max-bytes=512K", "--factor=256")
                self.assertEqual((report["ranks"], report["nodes"]), (3, 2))

    def test_an_axis_across_the_nodes(self):
        words = ("all-reduce", "--mesh=x=2,y=2", "--axis=x", "--max-bytes=1K", "--mesh-alloc")
        self.assertEqual(self.report(on_two_nodes(4), *words)["group_size"], 2)

    def test_a_shape_of_another_size(self):
        said = self.failure(*on_two_nodes(2), MESHFOLD, "bench", "barrier", "--mesh=x=3")
        self.assertRegex(said, r"x=3.* 2")


if __name__ == "__main__":
    main()
