import unittest

from command import MESHFOLD, OPERATIONS, CommandTest


def sizes(report):
    return [row["bytes"] for row in report["results"]]


class Bench(CommandTest):
    def test_every_operation_on_an_axis(self):
        for operation in OPERATIONS:
            for flags, buffers in (([], "private"), (["--mesh-alloc"], "mesh")):
                with self.subTest(operation=operation, buffers=buffers):
                    words = ["--mesh=x=3,y=2", "--axis=x", "--max-bytes=256K", "--factor=32"]
                    report = self.bench(operation, *words, *flags)
                    facts = [report[key] for key in ("operation", "ranks", "group_size", "buffers")]
                    self.assertEqual(facts, [operation, 6, 3, buffers])

    def test_types_and_reductions(self):
        floats = "f64:mean f32:prod f32:mean f16:sum f16:mean bf16:sum bf16:mean bf16:min"
        floats += " f8e4m3:sum f8e4m3:mean f8e5m2:prod f8e5m2:mean"
        integers = "i8:sum u8:mean i16:min u16:or i32:prod u32:max i64:mean u64:and bool:xor"
        for dtype, op in (pair.split(":") for pair in f"{floats} {integers}".split()):
            with self.subTest(dtype=dtype, op=op):
                words = f"--mesh x=3 --dtype {dtype} --op {op} --min-bytes 4K --max-bytes 4K"
                report = self.bench("all-reduce", *words.split())
                self.assertEqual((report["dtype"], report["op"]), (dtype, op))

    def test_sizes_round_up_to_whole_blocks_and_appear_once(self):
        words = "--mesh x=3 --min-bytes 0 --max-bytes 100 --factor 2"
        self.assertEqual(sizes(self.bench("all-gather", *words.split())), [0, 12, 24, 36, 72])
        self.assertEqual(sizes(self.bench("barrier")), [0])

    def test_bandwidths_are_those_of_nccl_tests(self):
        for operation, factor in (("all-reduce", 1.5), ("all-gather", 0.75), ("broadcast", 1)):
            words = "--mesh x=4 --min-bytes 64K --max-bytes 64K"
            (row,) = self.bench(operation, *words.split())["results"]
            self.assertAlmostEqual(row["algbw_gb_s"] * row["time_us"] * 1e3 / 65536, 1, places=4)
            self.assertAlmostEqual(row["busbw_gb_s"] / row["algbw_gb_s"], factor, places=4)

    def test_under_a_launcher_it_starts_no_ranks(self):
        report = self.bench("all-to-all", "--max-bytes=1K", prefix=("launch", "-n", 3, MESHFOLD))
        self.assertEqual(report["mesh"], "x=3")

    def test_table(self):
        lines = self.meshfold(
            "bench", "reduce", "--max-bytes=64", "--seconds=0"
        ).stdout.splitlines()
        self.assertEqual(lines[2][1:].split()[4:], ["time", "algbw", "busbw", "#wrong"])
        rows = [line.split() for line in lines if not line.startswith("#")]
        self.assertEqual(
            [row[:4] + row[7:] for row in rows],
            [["8", "2", "f32", "sum", "0"], ["64", "16", "f32", "sum", "0"]],
        )


if __name__ == "__main__":
    unittest.main()
