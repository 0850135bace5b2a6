import os
import pty
import signal
import subprocess
import time
import unittest
from pathlib import Path

from command import MESHFOLD, CommandTest, environment, info

needs_subreaper = unittest.skipIf(
    "TEST_EMULATED" in os.environ, "qemu-user refuses PR_SET_CHILD_SUBREAPER"
)

PRINT_PINNING = (
    'echo "$RANK $OMP_NUM_THREADS $(sed -n "s/Cpus_allowed:\t//p" /proc/self/status | tr -d ,)"'
)


def alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Placement(CommandTest):
    def pinning(self, ranks, **options):
        """Each rank's OMP_NUM_THREADS and mask of processors."""
        rows = [line.split() for line in self.launch(ranks, "sh", "-c", PRINT_PINNING, **options)]
        return [(int(threads), int(mask, 16)) for _, threads, mask in rows]

    def test_variables(self):
        names = (
            "MESHFOLD_RANK RANK LOCAL_RANK MESHFOLD_SIZE WORLD_SIZE LOCAL_WORLD_SIZE MASTER_ADDR"
        )
        lines = self.launch(3, "sh", "-c", "echo $" + names.replace(" ", " $"))
        self.assertEqual(lines, [f"{r} {r} {r} 3 3 3 127.0.0.1" for r in range(3)])

    def test_spellings_of_the_number_of_ranks(self):
        for spelling in ("-np 2", "-n2", "--ranks=2"):
            done = self.meshfold("launch", *spelling.split(), "printenv", "WORLD_SIZE")
            self.assertEqual(done.stdout, "2\n2\n")

    def test_ranks_share_a_job_and_a_port_and_jobs_differ(self):
        script = "echo ${MESHFOLD_JOB:?} ${MASTER_PORT:?}"
        first, second = (self.launch(2, "sh", "-c", script) for _ in range(2))
        self.assertEqual(first[0], first[1])
        self.assertNotEqual(first[0].split()[0], second[0].split()[0])

    def test_hidden_gpus_are_not_handed_out(self):
        hidden = environment(CUDA_VISIBLE_DEVICES="")
        self.assertEqual(self.launch(1, "sh", "-c", "echo ${MESHFOLD_GPU-no}", env=hidden), ["no"])

    def test_one_rank_gets_every_core(self):
        everything = sum(1 << processor for processor in os.sched_getaffinity(0))
        self.assertEqual(self.pinning(1), [(int(info()["usable cores"]), everything)])

    def test_shares_are_equal_and_disjoint(self):
        cores = int(info()["usable cores"])
        if cores < 2:
            self.skipTest("needs two cores")
        (threads, first), (other_threads, second) = self.pinning(2)
        self.assertEqual((threads, other_threads), (cores // 2, cores // 2))
        self.assertEqual(first & second, 0)

    def test_more_ranks_than_the_launcher_has_processors(self):
        allowed = sorted(os.sched_getaffinity(0))[-2:]
        for subset in (allowed, allowed[-1:]):
            shares = self.pinning(6, preexec_fn=lambda s=subset: os.sched_setaffinity(0, s))
            expected = [(1, 1 << processor) for processor in subset] * (6 // len(subset))
            self.assertCountEqual(shares, expected)

    def test_the_users_thread_count_is_kept(self):
        self.assertEqual(self.pinning(1, env=environment(OMP_NUM_THREADS="77"))[0][0], 77)

    def test_only_rank_zero_reads_the_input(self):
        script = "[ $RANK = 0 ] && sleep 0.1; echo $RANK:$(cat)"
        self.assertEqual(self.launch(2, "sh", "-c", script, input="text"), ["0:text", "1:"])


class Ending(CommandTest):
    def start(self, ranks, script, **options):
        """Returns once each rank has printed a line of process ids, with those ids."""
        launcher = subprocess.Popen(
            [MESHFOLD, "launch", "-n", str(ranks), "sh", "-c", script],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=environment(),
            start_new_session=True,
            **options,
        )
        self.addCleanup(launcher.__exit__, None, None, None)
        self.addCleanup(launcher.kill)
        processes = [int(word) for _ in range(ranks) for word in launcher.stdout.readline().split()]
        self.assertGreaterEqual(len(processes), ranks)
        return launcher, processes

    def assert_all_end(self, processes):
        deadline = time.monotonic() + 20
        while any(map(alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(list(filter(alive, processes)), [])

    def test_a_failing_rank_is_named(self):
        for action, how in (("exit 3", "exited with status 3"), ("kill -KILL $$", "signal 9")):
            done = self.meshfold(
                "launch", "-n", 3, "sh", "-c", f"[ $RANK != 1 ] || {action}", status=1
            )
            self.assertRegex(done.stderr, rf"^meshfold: rank 1 .*{how}.*\n$")

    def test_the_others_may_report_and_are_then_ended(self):
        script = "echo $$; [ $RANK = 0 ] && exit 1; sleep 0.2; echo report; exec sleep 100"
        started = time.monotonic()
        done = self.meshfold("launch", "-n", 2, "sh", "-c", script, status=1)
        self.assertGreaterEqual(time.monotonic() - started, 2)
        self.assertIn("ending the 1 rank still running", done.stderr)
        self.assertIn("report", done.stdout)
        self.assertFalse(any(alive(word) for word in done.stdout.split() if word.isdigit()))

    @needs_subreaper
    def test_signals_are_passed_on(self):
        for name in ("INT", "TERM", "HUP", "USR1"):
            number = getattr(signal, f"SIG{name}")
            launcher, _ = self.start(
                2,
                f"trap 'echo caught; exit' {name}; sleep 100 & echo $$; while :; do wait; done",
                preexec_fn=lambda n=number: signal.signal(n, signal.SIG_DFL),
            )
            launcher.send_signal(number)
            self.assertEqual(launcher.communicate(timeout=20)[0], "caught\n" * 2)

    def terminal(self):
        """A keyboard, and a function that makes it the calling process's."""
        try:
            keyboard, terminal = pty.openpty()
        except OSError as error:
            self.skipTest(f"no pseudo-terminal: {error}")
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)

        def take_terminal():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.close(os.open(os.ttyname(terminal), os.O_RDWR))

        return keyboard, take_terminal

    @needs_subreaper
    def test_a_signal_to_the_job_blames_no_rank(self):
        for send in (os.kill, os.killpg):
            for script in (
                "echo $$; exec sleep 100",
                "trap 'exit 143' TERM; sleep 100 & echo $$; wait",
            ):
                launcher, _ = self.start(3, script)
                send(launcher.pid, signal.SIGTERM)
                said = launcher.communicate(timeout=20)[1]
                self.assertIn("meshfold: the job was ended by signal 15 (Terminated)\n", said)
                self.assertNotIn("rank", said)
                self.assertEqual(launcher.returncode, 1)

    def test_a_signal_to_one_rank_names_it(self):
        done = self.meshfold("launch", "-n", 2, "sh", "-c", "[ $RANK = 0 ] || kill $$", status=1)
        self.assertRegex(done.stderr, r"^meshfold: rank 1 .*signal 15.*\n$")

    def test_control_c_blames_no_rank(self):
        keyboard, take_terminal = self.terminal()
        launcher, _ = self.start(3, "echo $$; exec sleep 100", preexec_fn=take_terminal)
        time.sleep(0.1)  # for the shells to reach `exec`
        os.write(keyboard, b"\x03")
        said = launcher.communicate(timeout=20)[1]
        self.assertEqual(said, "meshfold: the job was ended by signal 2 (Interrupt)\n")
        self.assertEqual(launcher.returncode, 1)

    def test_control_c_arrives_once(self):
        keyboard, take_terminal = self.terminal()
        script = "trap 'echo caught' INT; sleep 100 & echo $$; wait; sleep 0.3"
        launcher, _ = self.start(2, script, preexec_fn=take_terminal)
        time.sleep(0.1)  # for the shells to reach `wait`
        os.write(keyboard, b"\x03")
        self.assertEqual(launcher.communicate(timeout=20)[0], "caught\n" * 2)

    @needs_subreaper
    def test_success_leaves_no_child_behind(self):
        children = self.launch(2, "sh", "-c", "setsid sleep 100 >/dev/null 2>&1 & echo $!")
        self.assertEqual([alive(child) for child in children], [False, False])

    @needs_subreaper
    def test_nothing_outlives_sigkill(self):
        script = "setsid sleep 100 & echo $PPID $$ $!; wait"
        for victim in ("launcher", "its process group", "supervisor"):
            with self.subTest(victim):
                launcher, processes = self.start(3, script)
                supervisor = processes[0]
                while os.getpgid(supervisor) == launcher.pid:  # until it has started every rank
                    time.sleep(0.01)
                targets = {"launcher": launcher.pid, "supervisor": supervisor}
                os.kill(targets.get(victim, -launcher.pid), signal.SIGKILL)
                self.assert_all_end(processes)


if __name__ == "__main__":
    unittest.main()
