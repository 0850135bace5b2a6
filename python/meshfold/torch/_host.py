"""The lane for CPU tensors."""

import atexit
import contextlib
import math
import os
import sys
import threading
import time
import weakref
from datetime import timedelta

import torch

from meshfold import _core
from meshfold._errors import Error
from meshfold.torch import _backward, _watchdog
from meshfold.torch._call import Call
from meshfold.torch._lane import Lane
from meshfold.torch._porter import Errand, Porter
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
            errand = Errand(self.ends_within, self.result)
            self._future = errand.future
            if self.is_message:  # which may take any time
                errand.run_apart()
            else:
                self.lane.porter.take(errand)
                if _backward.is_in_ddp(sys._getframe().f_back):
                    _backward.before_it_ends(lambda: self.ends_within(math.inf))
        return self._future


class HostLane(Lane):
    def __init__(self, roster: Roster) -> None:
        super().__init__(roster, torch.device("cpu"))
        # Calls that nobody has waited for. They keep their buffers alive if the Work is dropped.
        self.pending: dict[HostWork, None] = {}
        self._sweep_above = 0
        self.porter = Porter(roster.timeout.total_seconds(), self.mesh.abort)
        _lanes.add(self)
        if self.network:
            _watchdog.attend(self)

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

    def close(self) -> None:
        self._settle([work for work in list(self.pending) if work.source >= 0])
        super().close()

    def _settle(self, works: list[HostWork]) -> None:
        """Ends these calls, by force if need be, and then the thread that waits for calls."""
        deadline = time.monotonic() + _GRACE_SECONDS
        if not all(work.ends_within(max(deadline - time.monotonic(), 0)) for work in works):
            self.mesh.abort("it left with calls under way")
        self.porter.dismiss()


@atexit.register
def _leave() -> None:
    """A process that exits, perhaps with an exception, must not wait out a deadline first."""
    for lane in list(_lanes):
        lane.pass_on(getattr(sys, "last_value", None))
        lane._settle(list(lane.pending))
