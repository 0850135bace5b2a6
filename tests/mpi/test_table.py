"""The conformance table and its neighbours, across two nodes."""

from launcher import MPI, PROGRAMS, LauncherTest, main, on_two_nodes

# The first wants the fold of one node, and the second is about how ranks wait on one.
ONE_NODE_ONLY = ("--skip=bits/flush-to-zero", "--skip=order/8-ranks-on-2-cores")
TABLE = (PROGRAMS / f"mpi_table_{MPI}", *ONE_NODE_ONLY)


class Table(LauncherTest):
    def conform(self, ranks, **placement):
        done = self.execute(*on_two_nodes(ranks, **placement), *TABLE)
        self.assertIn("[       OK ] ", done.stdout)
        print(*(line for line in done.stdout.splitlines() if " s ] " in line), sep="\n")

    def test_a_rank_on_each_node(self):
        self.conform(2)

    def test_three_ranks(self):
        self.conform(3, first=1)

    def test_four_ranks_interleaved(self):
        self.conform(4, interleaved=True)

    def test_five_ranks(self):
        self.conform(5, interleaved=True)

    def test_six_ranks(self):
        self.conform(6, first=4)

    def test_eight_ranks(self):
        self.conform(8)


if __name__ == "__main__":
    main()
