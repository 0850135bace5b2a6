"""Sends and receives. None of them blocks, since the peer may be sending too."""

import inspect
import sys
import threading
from array import array
from collections.abc import Callable
from types import FrameType

import torch
import torch.distributed as dist
from torch import Tensor

from meshfold import _core
from meshfold._errors import InvalidError, MismatchError
from meshfold.torch._call import Call
from meshfold.torch._device import DeviceLane, forbid_capture
from meshfold.torch._elements import DTYPES, extent
from meshfold.torch._host import HostLane
from meshfold.torch._lane import Lane
from meshfold.torch._roster import Roster
from meshfold.torch._work import DONE, Deferred, Work

# Many channels' kernels may be waiting at once, and they must all fit on the GPU.
_CHANNEL_BLOCKS = 8

_BATCH_CODE = inspect.unwrap(dist.batch_isend_irecv).__code__

# (address, count, dtype, peer, SEND or RECV)
_Transfer = tuple[int, int, int, int, int]


def _transfer(call: Call, tensor: Tensor, peer: int, direction: int) -> _Transfer:
    address = call.read(tensor) if direction == _core.SEND else call.write(tensor)
    return address, *extent(tensor), peer, direction


def _send_recv(group: _core.Group, transfers: list[_Transfer], stream: int) -> None:
    _core.send_recv([(group, *transfer) for transfer in transfers], stream)


def post_on_host(lane: HostLane, tensor: Tensor, peer: int, direction: int, tag: int) -> Work:
    """Messages match by their order. The tag travels too, lest a program count on it instead."""
    call = Call(lane.device, lane.roster.rank, lane.roster.size)
    label = array("q", [tag])

    def check_tag() -> None:
        if label[0] != tag:
            ranks = lane.roster.global_ranks
            raise MismatchError(
                f"rank {ranks[call.rank]} receives tag {tag}, but the next message from rank "
                f"{ranks[peer]} has tag {label[0]}; messages arrive in the order sent"
            )

    call.epilogue.append(check_tag)  # which also keeps the label alive
    header = (label.buffer_info()[0], 1, DTYPES[torch.int64], peer, direction)
    call.add(_send_recv, [header, _transfer(call, tensor, peer, direction)])
    work = lane.start(call)
    work.is_message = True
    return work


def post_on_foreign(
    group: dist.ProcessGroup, tensor: Tensor, peer: int, direction: int, tag: int = 0
) -> dist.Work:
    return (group.send if direction == _core.SEND else group.recv)([tensor], peer, tag)


class Channel:
    """Carries CUDA tensors from one rank to another, outside batches.

    A GPU mesh runs its calls in order, so each such pair has its own. Making it takes both ranks,
    and in a ring each begins with another pair; so a thread makes it, and messages queue meanwhile.
    """

    def __init__(self, roster: Roster, sender: int, receiver: int, device: torch.device) -> None:
        if sender == receiver:
            raise InvalidError("on a GPU, a rank can send to itself only in batch_isend_irecv")
        forbid_capture("the first message between two ranks")
        self.lane: DeviceLane | None = None
        self._roster = roster.part(f"{sender}>{receiver}", (sender, receiver))
        self._device = device
        self._failure: Exception | None = None
        self._backlog: list[tuple[Call, torch.cuda.Stream, torch.cuda.Event, Deferred]] = []
        self._lock = threading.Lock()
        self._opener = threading.Thread(target=self._open, name="meshfold channel", daemon=True)
        self._opener.start()

    def post(self, tensor: Tensor) -> Work:
        rank = self._roster.rank
        call = Call(self._device, rank, 2)
        direction = _core.SEND if rank == 0 else _core.RECV
        call.add(_send_recv, [_transfer(call, tensor, 1 - rank, direction)])
        origin = torch.cuda.current_stream(self._device)
        ready = origin.record_event()
        with self._lock:
            if self._failure:
                raise self._failure
            if self.lane:
                return self.lane.launch(call, origin, ready)
            work = Deferred()
            self._backlog.append((call, origin, ready, work))
            return work

    def close(self) -> None:
        self._opener.join()
        if self.lane:
            self.lane.close()

    def _open(self) -> None:
        try:
            torch.cuda.set_device(self._device)
            lane = DeviceLane(self._roster, self._device, _CHANNEL_BLOCKS)
            with self._lock:
                self.lane = lane
                while self._backlog:
                    call, origin, ready, work = self._backlog[0]
                    work.started.set_result([lane.launch(call, origin, ready)])
                    del self._backlog[0]
        except Exception as error:
            with self._lock:
                self._failure = error
                for *_, work in self._backlog:
                    work.started.set_exception(error)
                self._backlog.clear()


class Batch:
    """Messages that become one kernel, on the group's own lane.

    Kernels of their own could deadlock: a GPU has room and hardware queues for only so many.
    """

    def __init__(self, frame: FrameType | None) -> None:
        self.frame = frame  # of batch_isend_irecv; None under _coalescing_manager
        self.messages: list[tuple[Tensor, int, int]] = []
        self.works: list[dist.Work] = []  # of the calls that were started meanwhile
        self.work = Deferred()


class DeviceMessages:
    """A group's sends and receives of CUDA tensors. As with NCCL, a batch only meets batches."""

    def __init__(
        self,
        roster: Roster,
        lane: Callable[[torch.device], Lane],
        foreign: Callable[[torch.device], dist.ProcessGroup | None],
    ) -> None:
        self.channels: dict[tuple[int, int], Channel] = {}
        self.batch: Batch | None = None
        self._roster = roster
        self._lane = lane
        self._foreign = foreign

    def post(self, tensor: Tensor, peer: int, direction: int) -> dist.Work:
        if self.batch and not self.batch.frame:
            self.batch.messages.append((tensor, peer, direction))
            return DONE
        if frame := _batching_frame():
            if not self.batch or self.batch.frame is not frame:
                self.batch = Batch(frame)
            self.batch.messages.append((tensor, peer, direction))
            work = self.batch.work
            operations = frame.f_locals["p2p_op_list"]
            if len(self.batch.messages) == sum(each.tensor.is_cuda for each in operations):
                self.end_batch()
            return work
        if foreign := self._foreign(tensor.device):
            return post_on_foreign(foreign, tensor, peer, direction)
        rank = self._roster.rank
        pair = (rank, peer) if direction == _core.SEND else (peer, rank)
        if pair not in self.channels:
            self.channels[pair] = Channel(self._roster, *pair, tensor.device)
        return self.channels[pair].post(tensor)

    def end_batch(self) -> Work:
        batch, self.batch = self.batch, None
        if batch is None:
            return DONE
        if batch.messages:
            batch.works.append(self._launch(batch.messages))
        batch.work.started.set_result(batch.works)
        return batch.work

    def _launch(self, messages: list[tuple[Tensor, int, int]]) -> dist.Work:
        device = messages[0][0].device
        if foreign := self._foreign(device):
            foreign._start_coalescing(device)
            for message in messages:
                post_on_foreign(foreign, *message)
            return foreign._end_coalescing(device)
        lane = self._lane(device)
        call = Call(lane.device, self._roster.rank, self._roster.size)
        call.add(_send_recv, [_transfer(call, *message) for message in messages])
        return lane.start(call)


def _batching_frame() -> FrameType | None:
    """The call of batch_isend_irecv that this thread is in.

    That hands a Python backend its messages one by one, with no other sign of where they end.
    """
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not _BATCH_CODE:
        frame = frame.f_back
    return frame
