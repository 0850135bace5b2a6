"""The lane for CPU tensors."""

import atexit
import contextlib
import math
import os
import queue
import threading
import time
import weakref
from datetime import timedelta

import torch

from meshfold import _core
from meshfold._errors import Error
from meshfold.torch._call import Call
from meshfold.torch._lane import Lane
from meshfold.torch._roster import Roster
from meshfold.torch._work import Future, Work, out_of_time

# How long closing waits for a receive. Its send may never come: it cannot be cancelled, so programs
# simply leave one that they no longer need.
_GRACE_SECONDS = 1.0

_lanes: "weakref.WeakSet[HostLane]" = weakref.WeakSet()
os.register_at_fork(after_in_child=_lanes.clear)


class HostWork(Work):
    def __init__(self, lane: "HostLane", call: Call, requests: list[_core.Request]) -> None:
        super().__init__(call.results)
        self.lane = lane
        self.call = call
        self.requests = requests
        self.is_message = False
        self._concluding = threading.Lock()
        self._future: Future | None = None

    def ends_within(self, seconds: float) -> bool:
        """Requests end in order."""
        return not self.requests or self.requests[-1].wait_for(seconds)

    def wait(self, timeout: timedelta | None = None) -> bool:
        if timeout and not self.ends_within(timeout.total_seconds()):
            raise out_of_time(timeout)
        try:
            for request in self.requests:
                request.finish()
        except Error as error:
            raise self.lane.roster.translate(error) from None
        with self._concluding:
            self.call.conclude()
        self.lane.pending.pop(self, None)
        return True

    def is_completed(self) -> bool:
        if not all(request.is_done() for request in self.requests):
            return False
        with contextlib.suppress(Error):  # the next wait raises it again
            self.wait()
        return True

    def get_future(self) -> Future:
        if self._future is None:
            # Only an exception in a callback gives a future an error that C++ can see.
            gate = Future()
            self._future = gate.then(lambda _: self.result())
            self.lane.open_when_done(self, gate)
        return self._future


class HostLane(Lane):
    def __init__(self, roster: Roster) -> None:
        super().__init__(roster, torch.device("cpu"))
        # Calls that nobody has waited for. They keep their buffers alive if the Work is dropped.
        self.pending: dict[HostWork, None] = {}
        self._sweep_above = 0
        self._gates: queue.SimpleQueue[tuple[HostWork, Future] | None] = queue.SimpleQueue()
        self._porter: threading.Thread | None = None
        self._is_settled = False  # and so without a porter for good
        self._lock = threading.Lock()  # for the last two
        _lanes.add(self)

    def current_stream(self) -> None:
        return None

    def start(self, call: Call) -> HostWork:
        if len(self.pending) > self._sweep_above:
            self.sweep()
        work = HostWork(self, call, [])
        try:
            for step in call.steps:
                request = _core.Request(self.mesh)
                request.keep = call  # the collector may take the work apart in any order
                self.issue(step, request)
                work.requests.append(request)
        except Error:
            call.epilogue.clear()
            raise
        finally:
            self.pending[work] = None
        return work

    def sweep(self) -> None:
        """Concludes the calls that have ended."""
        for work in list(self.pending):
            if work.is_completed():
                self.pending.pop(work, None)
        self._sweep_above = 2 * len(self.pending)

    def open_when_done(self, work: HostWork, gate: Future) -> None:
        """Completes `gate`, which runs the callbacks of the work's future.

        One thread does so for collectives, in their order. A callback that starts a collective may
        wait for it, so that one cannot queue. Neither can a message, which may take any time.
        """
        if threading.current_thread() is self._porter and not work.is_message:
            _open(work, gate)
            return
        with self._lock:
            if work.is_message or self._is_settled:
                threading.Thread(target=_open, args=(work, gate), daemon=True).start()
                return
            if self._porter is None:
                self._porter = threading.Thread(target=self._serve, name="meshfold", daemon=True)
                self._porter.start()
            self._gates.put((work, gate))

    def _serve(self) -> None:
        while entry := self._gates.get():
            _open(*entry)
            del entry

    def close(self) -> None:
        self._settle([work for work in list(self.pending) if work.source >= 0])
        super().close()

    def _settle(self, works: list[HostWork]) -> None:
        """Ends these calls, by force if need be, and then the thread that waits for calls."""
        deadline = time.monotonic() + _GRACE_SECONDS
        if not all(work.ends_within(max(deadline - time.monotonic(), 0)) for work in works):
            self.mesh.abort("it left with calls under way")
        with self._lock:
            self._is_settled = True
            self._gates.put(None)
        if self._porter and self._porter is not threading.current_thread():
            self._porter.join()


def _open(work: HostWork, gate: Future) -> None:
    work.ends_within(math.inf)
    gate.set_result(None)


@atexit.register
def _leave() -> None:
    """A process that exits, perhaps with an exception, must not wait out a deadline first."""
    for lane in list(_lanes):
        lane._settle(list(lane.pending))
