"""The lane for CUDA tensors."""

import time
from datetime import timedelta

import torch

from meshfold._errors import Error, InvalidError
from meshfold.torch import _watchdog
from meshfold.torch._call import Call
from meshfold.torch._lane import Lane
from meshfold.torch._roster import Roster
from meshfold.torch._work import Future, Work, out_of_time

_POLL_SECONDS = 1e-3


def forbid_capture(what: str) -> None:
    if torch.cuda.is_current_stream_capturing():
        raise InvalidError(f"{what} allocates, so it cannot be captured; make one before capturing")


class DeviceWork(Work):
    """Waiting holds up the current stream, and the host only if there is a timeout."""

    def __init__(self, lane: "DeviceLane", call: Call) -> None:
        super().__init__(call.results)
        self.lane = lane
        self.call: Call | None = call  # until it is concluded
        self.ended = lane.stream.record_event()

    def conclude(self) -> None:
        call, self.call = self.call, None
        if call and call.epilogue:
            with torch.cuda.stream(self.lane.stream):
                call.conclude()
                self.ended.record()

    def wait(self, timeout: timedelta | None = None) -> bool:
        self.conclude()
        if timeout:
            deadline = time.monotonic() + timeout.total_seconds()
            while not self.ended.query():
                if time.monotonic() > deadline:
                    raise out_of_time(timeout)
                time.sleep(_POLL_SECONDS)
        self.lane.check()
        torch.cuda.current_stream(self.lane.device).wait_event(self.ended)
        return True

    def is_completed(self) -> bool:
        if self.ended.query():
            self.conclude()
        return self.call is None and self.ended.query()

    def get_future(self) -> Future:
        self.conclude()
        future = Future(devices=[self.lane.device])
        with torch.cuda.stream(self.lane.stream):  # whoever uses the value waits for this stream
            future.set_result(self.results)
        return future


class DeviceLane(Lane):
    """A call runs on the caller's stream, or on the lane's own if it is asynchronous."""

    def __init__(self, roster: Roster, device: torch.device, blocks: int | None = None) -> None:
        super().__init__(roster, device, cuda=True, gpu=device.index, trap=True, max_blocks=blocks)
        # Peers wait for these kernels, so they should not queue behind the caller's.
        self.stream = torch.cuda.Stream(device, priority=-1)
        _watchdog.watch(self)

    def current_stream(self) -> int:
        return torch._C._cuda_getCurrentRawStream(self.device.index)

    def start(self, call: Call) -> DeviceWork:
        work = self.launch(call, torch.cuda.current_stream(self.device).record_event())
        work.conclude()
        return work

    def launch(self, call: Call, ready: torch.cuda.Event) -> DeviceWork:
        """Queues the steps behind `ready`. The rest is left for when the work is waited for."""
        self.stream.wait_event(ready)
        for tensor in call.buffers:
            tensor.record_stream(self.stream)
        for step in call.steps:
            self.issue(step, self.stream.cuda_stream)
        return DeviceWork(self, call)

    def check(self) -> None:
        try:
            if not self.mesh.closed:
                self.mesh.check()
        except Error as error:
            raise self.roster.translate(error) from None

    def abort(self) -> None:
        _watchdog.forget(self)
        super().abort()

    def close(self) -> None:
        _watchdog.forget(self)
        super().close()
