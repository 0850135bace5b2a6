"""The mesh and the stream of one sender and receiver on GPUs."""

import threading
from collections.abc import Callable

import torch
from torch import Tensor

from meshfold import _core
from meshfold._errors import InvalidError
from meshfold.torch._call import Call
from meshfold.torch._device import DeviceLane, forbid_capture
from meshfold.torch._lane import Lane
from meshfold.torch._roster import Roster
from meshfold.torch._transfers import send_recv, transfer_of
from meshfold.torch._work import DONE, Deferred, Work

# Many channels' kernels may be waiting at once, and they must all fit on the GPU.
_BLOCKS = 8


class Channel:
    """Carries CUDA tensors from one rank to another, outside batches.

    A GPU mesh runs its calls in order, so each such pair has its own. Making it takes both ranks,
    and in a ring each begins with another pair; so a thread makes it, and messages queue meanwhile.
    """

    def __init__(
        self, roster: Roster, sender: int, receiver: int, device: torch.device, host: Lane
    ) -> None:
        if sender == receiver:
            raise InvalidError("on a GPU, a rank can send to itself only in batch_isend_irecv")
        forbid_capture("the first message between two ranks")
        self.lane: DeviceLane | None = None
        self._roster = roster.part(f"{sender}>{receiver}", (sender, receiver))
        self._device = device
        self._host = host
        self._failure: Exception | None = None
        self._backlog: list[tuple[Callable[[DeviceLane], Work], Deferred]] = []
        self._lock = threading.Lock()
        self._opener = threading.Thread(target=self._open, name="meshfold channel", daemon=True)
        self._opener.start()

    def post(self, tensor: Tensor) -> Work:
        rank = self._roster.rank
        call = Call(self._device, rank, 2)
        peer, direction = 1 - rank, _core.SEND if rank == 0 else _core.RECV

        def refuse(lane: DeviceLane) -> Work:
            lane.refuse_messages([(peer, direction)])
            return DONE

        try:
            call.add(send_recv, [transfer_of(call, tensor, peer, direction)])
        except Exception:
            self._once_open(refuse)
            raise
        origin = torch.cuda.current_stream(self._device)
        ready = origin.record_event()
        return self._once_open(lambda lane: lane.launch(call, origin, ready))

    def _once_open(self, start: Callable[[DeviceLane], Work]) -> Work:
        with self._lock:
            if self._failure:
                raise self._failure
            if self.lane:
                return start(self.lane)
            work = Deferred()
            self._backlog.append((start, work))
            return work

    def close(self) -> None:
        self._opener.join()
        if self.lane:
            self.lane.close()

    def _open(self) -> None:
        try:
            torch.cuda.set_device(self._device)
            # A mesh that is being made cannot tell a dead rank from a late one.
            self._roster.meet("the first message between two ranks")
            lane = DeviceLane(self._roster, self._device, self._host, _BLOCKS)
            with self._lock:
                self.lane = lane
                while self._backlog:
                    start, work = self._backlog[0]
                    work.started.set_result([start(lane)])
                    del self._backlog[0]
        except Exception as error:
            with self._lock:
                self._failure = error
                for _, work in self._backlog:
                    work.started.set_exception(error)
                self._backlog.clear()
