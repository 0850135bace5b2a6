import sys
import unittest

from command import BUILD, MESHFOLD, OPERATIONS, ROOT, CommandTest, info


class OnGpu(CommandTest):
    def test_launch_hands_out_gpus_in_turn(self):
        gpus = int(info()["GPUs"])
        lines = self.launch(gpus + 1, "sh", "-c", "echo $RANK $MESHFOLD_GPU")
        self.assertCountEqual(lines, [f"{rank} {rank % gpus}" for rank in range(gpus + 1)])

    def test_bench_with_threads(self):
        words = ["--device=cuda", "--mesh=x=2,y=2", "--axis=y", "--max-bytes=8M", "--factor=1024"]
        for operation in OPERATIONS:
            with self.subTest(operation):
                self.assertEqual(self.bench(operation, *words)["device"], "cuda")
        self.assertEqual(self.bench("all-reduce", "--mesh-alloc", *words)["buffers"], "mesh")

    def test_bench_under_a_launcher(self):
        words = ["all-reduce", "--device", "cuda", "--max-bytes", "8"]
        self.assertEqual(self.bench(*words, prefix=("launch", "-n", 2, MESHFOLD))["ranks"], 2)

    def test_run_under_a_launcher(self):
        sample = ROOT / "tests/programs/convolutional_step_2"
        words = [sample / "program.mlir", *sorted(sample.glob("in*.npy")), "--expect", sample]
        lines = self.launch(2, MESHFOLD, "run", *words, "--device=cuda")
        self.assertEqual(sum("2, as processes on GPUs" in line for line in lines), 1, lines)

    def test_example(self):
        lines = self.launch(2, BUILD / "examples/cuda_all_reduce")
        self.assertEqual(lines, ["rank 0: sum 2 1", "rank 1: sum 2 1"])

    def test_experts_example(self):
        lines = self.launch(3, BUILD / "examples/experts")
        self.assertEqual(lines, [f"rank {r}: 8 replays, 0 of 65536 values wrong" for r in range(3)])

    def test_compute_and_send_example(self):
        lines = self.launch(3, BUILD / "examples/compute_and_send")
        self.assertEqual(lines, [f"rank {r}: 0 of 25600 values wrong" for r in range(3)])


if __name__ == "__main__":
    gpus = info()["GPUs"]
    if not gpus.isdigit():
        print(f"skipped: GPUs: {gpus}")
        sys.exit(77)
    unittest.main()
