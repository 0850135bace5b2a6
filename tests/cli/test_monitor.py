"""`meshfold status` and MESHFOLD_TRACE, on three ranks of patient.c."""

import json
import os
import re
import signal
import subprocess
import time
import unittest
from collections import Counter, defaultdict

from command import BUILD, MESHFOLD, CommandTest, environment

PATIENT = BUILD / "tests/cli/patient"
AWKWARD_NAME = 'a"b\\c\n\x1b[2Jé\udcff'
AWKWARD_NAME_READ = 'a"b\\c\n\x1b[2Jé\ufffd'


class JobTest(CommandTest):
    def start(self, actions, ranks=(0, 1, 2), **variables):
        """The ranks' processes. A job's name is made unique by this process's id."""
        job = f"{os.getpid()} {self.id()} {AWKWARD_NAME}"
        processes = []
        for rank in ranks:
            own = environment(MESHFOLD_RANK=str(rank), MESHFOLD_SIZE="3", MESHFOLD_JOB=job)
            processes.append(subprocess.Popen([PATIENT, actions], env=own | variables))
            self.addCleanup(processes[-1].wait)
            self.addCleanup(processes[-1].kill)
        return processes

    def eventually(self, look, holds):
        deadline = time.monotonic() + 20
        while not holds(found := look()):
            self.assertLess(time.monotonic(), deadline, found)
            time.sleep(0.05)
        return found


class Status(JobTest):
    def meshes(self, process=None):
        report = self.meshfold("status", process or os.getpid(), "--json").stdout
        return json.loads(report)["meshes"]

    def mesh_with(self, **wanted):
        def holds(meshes):
            return len(meshes) == 1 and meshes[0].items() >= wanted.items()

        return self.eventually(self.meshes, holds)[0]

    def stalled_job(self):
        processes = self.start("a" * 12 + "ps")
        mesh = self.mesh_with(usually_last=2, chain=[0, 1, 2])
        return processes, mesh

    def test_a_stalled_rank(self):
        processes, mesh = self.stalled_job()
        first, second, stalled = mesh["ranks"]
        self.assertTrue(mesh["job"].endswith(AWKWARD_NAME_READ))
        self.assertEqual([rank["process"] for rank in mesh["ranks"]], [p.pid for p in processes])
        self.assertEqual([r["state"] for r in mesh["ranks"]], ["waiting", "waiting", "outside"])
        self.assertEqual(second["waits"][0]["at"], "barrier, call 1 of group {1,2}")
        self.assertGreater(first["waits"][0]["seconds"], 0)
        self.assertTrue(first["calls"][0]["running"])
        self.assertEqual(
            [(call["call"], call["number"]) for call in stalled["calls"][:3]],
            [
                ("send of 1 i32 to rank 0", None),
                ("receive of 1 i32 from rank 1", None),
                ("all-reduce (sum) of 8 f32", 12),
            ],
        )
        table = self.meshfold("status", "--calls", errors="replace").stdout
        self.assertIn("The hold-up is rank 2: rank 0 waits for rank 1, which", table)
        self.assertIn(f"Rank 2 is process {stalled['process']} (number 2 of 3).", table)
        self.assertIn("Rank 2 is usually last to arrive.", table)
        self.assertIn('- all-reduce (sum) of 8 f32, call 12 of group "x"', table)
        self.assertNotIn("\x1b", table)

    def test_a_rank_that_is_late_once_in_a_step(self):
        self.start("ao" * 30 + "ps")
        mesh = self.mesh_with(chain=[0, 1, 2])
        self.assertEqual(mesh["pacemaker"], 2)
        table = self.meshfold("status", os.getpid(), errors="replace").stdout
        waited = [float(seconds) for seconds in re.findall(r"% +(\d+\.\d) s ", table)]
        for shown, rank in zip(waited, mesh["ranks"], strict=True):
            self.assertAlmostEqual(shown, rank["seconds_waited"], delta=0.06)
        self.assertEqual("Rank 2 sets the pace" in table, mesh["usually_last"] != 2)

    def test_time_that_two_threads_wait_counts_once(self):
        start = time.monotonic()
        self.start("ts")
        waited = self.mesh_with(chain=[0, 1, 2])["ranks"][1]["seconds_waited"]
        self.assertTrue(0 < waited < time.monotonic() - start, waited)

    def test_stopped_and_killed_ranks(self):
        processes, _ = self.stalled_job()
        processes[1].send_signal(signal.SIGSTOP)
        self.mesh_with(chain=[0, 1])
        processes[0].send_signal(signal.SIGSTOP)
        processes[2].kill()
        self.eventually(
            lambda: [rank["state"] for rank in self.meshes()[0]["ranks"]],
            lambda states: states == ["stopped", "stopped", "dead"],
        )
        for process in processes:
            process.kill()
            process.wait()
        self.assertEqual(self.meshfold("status", os.getpid()).stdout, "No mesh is running.\n")

    def test_its_own_lack_of_descriptors_is_not_taken_for_silence(self):
        processes, _ = self.stalled_job()
        if os.environ.get("TEST_EMULATED"):
            self.skipTest("an emulator needs descriptors of its own")
        command = ["sh", "-c", 'ulimit -n 5; exec "$@"', "sh", MESHFOLD, "status"]
        result = subprocess.run([*command, str(processes[0].pid)], capture_output=True, text=True)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("Too many open files", result.stderr)

    def test_a_cycle(self):
        self.start("c")
        mesh = self.mesh_with(cycle=True)
        self.assertIn(mesh["chain"], ([0, 1, 0], [1, 0, 1]))
        self.assertIsNone(mesh["pacemaker"])

    def test_waits_are_followed_into_other_meshes(self):
        self.start("m")
        meshes = self.eventually(self.meshes, lambda all: [m["cycle"] for m in all] == [True] * 2)
        for mesh in meshes:
            waits = [rank["waits"][0]["at"] for rank in mesh["ranks"][:2]]
            self.assertEqual(sum(at.endswith(" in another mesh") for at in waits), 1)

    def summary(self):
        report = self.meshfold("status", os.getpid(), errors="replace").stdout
        return re.sub(r"[\d.]+ s$", "T", report.partition("\nOf these ")[2], flags=re.M)

    def test_a_cycle_through_two_meshes_is_summed_up_once(self):
        first = min(self.start("m")[:2], key=lambda process: process.pid)
        wanted = rf"2 meshes:\n +2 held up by a cycle through process {first.pid} .*, for up to T\n"
        self.eventually(self.summary, lambda text: re.fullmatch(wanted, text))

    def test_each_hold_up_is_summed_up(self):
        late = self.start("s")[2]
        self.eventually(self.meshes, lambda meshes: meshes and meshes[0]["chain"])
        self.assertEqual(self.summary(), "")
        self.start("", ranks=(0, 1), MESHFOLD_JOB=f"{os.getpid()} never whole")
        wanted = (
            "2 meshes:\n"
            f"   1 held up by process {late.pid} (number 2 of 3), for up to T\n"
            "   1 held up by a rank that is absent, for up to T\n"
        )
        self.eventually(self.summary, lambda text: text == wanted)

    def test_a_rank_that_never_joins(self):
        self.start("", ranks=(0, 1))
        self.eventually(
            lambda: [rank["state"] for mesh in self.meshes() for rank in mesh["ranks"]],
            lambda states: states == ["waiting", "waiting", "absent"],
        )

    def test_a_launcher_selects_its_job(self):
        self.start("s")
        command = [MESHFOLD, "launch", "-n", "3", "--", PATIENT, "nc"]
        launcher = subprocess.Popen(command, env=environment(), stderr=subprocess.DEVNULL)
        self.addCleanup(launcher.wait)
        self.addCleanup(launcher.terminate)
        self.eventually(self.meshes, lambda meshes: len(meshes) == 3)
        self.assertEqual(len(self.meshes(launcher.pid)), 2)

    def test_bad_usage(self):
        self.assertIn("PID", self.meshfold("status", "soon", status=2).stderr)
        self.assertIn("no process", self.meshfold("status", 2**31 - 1, status=2).stderr)


class Trace(JobTest):
    def setUp(self):
        self.path = self.folder() / "trace.json"

    def run_job(self, actions, **variables):
        processes = self.start(actions, MESHFOLD_TRACE=str(self.path), **variables)
        self.assertEqual([process.wait(60) for process in processes], [0, 0, 0])
        return json.loads(self.path.read_text())

    def read_open_array(self):
        try:
            return json.loads(self.path.read_text().removesuffix("]\n") + "]")
        except (OSError, ValueError):  # not yet there, or being written
            return []

    def calls(self, events):
        """Each rank's calls, with what their ends add and the waits within them."""
        names = {e["pid"]: e["args"]["name"] for e in events if e.get("name") == "process_name"}
        calls, current = defaultdict(list), {}
        for event in events:
            track = event["pid"], event["tid"]
            if event["ph"] == "B":
                self.assertNotIn(track, current)
                current[track] = event["args"] | {"name": event["name"], "waits": 0}
                calls[names[event["pid"]]].append(current[track])
            elif event["ph"] == "X" and track in current:
                current[track]["waits"] += event["dur"]
            elif event["ph"] == "E":
                current.pop(track).update(event["args"])
        return calls

    def test_waiting_is_apart_from_transfer(self):
        self.path.write_text("an earlier run")
        events = self.run_job("a" * 10 + "p")
        calls = self.calls(events)
        self.assertEqual([call.get("number") for call in calls["rank 1"]], [*range(1, 11), None])
        self.assertEqual(calls["rank 1"][-1]["call"], "send of 1 i32 to rank 2")
        waited = {rank: sum(call["waits"] for call in its) for rank, its in calls.items()}
        self.assertGreater(waited["rank 0"], waited["rank 2"])
        for call in calls["rank 0"]:
            self.assertGreaterEqual(call["waiting_us"] + 0.01, call["waits"])
            self.assertGreater(call["transfer_us"], 0)
        phases = Counter(event["ph"] for event in events)
        self.assertEqual((phases["b"], phases["e"]), (3, 3))
        tracks = [e["args"]["name"] for e in events if e.get("name") == "thread_name"]
        self.assertEqual({name.endswith(AWKWARD_NAME_READ) for name in tracks}, {True})

    def test_several_meshes_and_more_than_a_buffer(self):
        calls = self.calls(self.run_job("adlnae"))
        for rank in range(3):
            names = Counter(call["name"] for call in calls[f"rank {rank}"])
            self.assertEqual(names, {"all-reduce": 2, "barrier": 2000})

    def test_a_killed_job_shows_where_it_hung(self):
        processes = self.start("as", MESHFOLD_TRACE=str(self.path))
        self.eventually(self.read_open_array, lambda all: sum(e["ph"] == "B" for e in all) == 5)
        processes[2].kill()
        self.assertEqual([process.wait(60) for process in processes[:2]], [1, 1])
        events = self.read_open_array()
        calls = self.calls(events)
        self.assertEqual([call["name"] for call in calls["rank 2"]], ["all-reduce"])
        self.assertEqual(calls["rank 1"][-1]["status"], "MFL_PEER_LOST")
        failure = next(event for event in events if event["ph"] == "i")
        self.assertIn("rank 2", failure["args"]["message"])

    def test_a_file_that_cannot_be_written(self):
        variables = environment(MESHFOLD_TRACE=str(self.path / "below"))
        done = self.meshfold("launch", "-n", 3, "--", PATIENT, env=variables, status=1)
        self.assertIn(f'MESHFOLD_TRACE: writing the file "{self.path}/below"', done.stderr)


if __name__ == "__main__":
    unittest.main()
