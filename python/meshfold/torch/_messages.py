"""Sends and receives. None of them blocks, since the peer may be sending too."""

import inspect
import sys
from array import array
from collections.abc import Callable
from types import FrameType

import torch
import torch.distributed as dist
from torch import Tensor

from meshfold import _core
from meshfold._errors import MismatchError
from meshfold.torch._call import Call
from meshfold.torch._channel import Channel
from meshfold.torch._elements import DTYPES
from meshfold.torch._host import HostLane
from meshfold.torch._lane import Lane
from meshfold.torch._roster import Roster
from meshfold.torch._transfers import send_recv, transfer_of
from meshfold.torch._work import DONE, Deferred, Work

_BATCH_CODE = inspect.unwrap(dist.batch_isend_irecv).__code__


def post_on_host(lane: HostLane, tensor: Tensor, peer: int, direction: int, tag: int) -> Work:
    """Messages match by their order. The tag travels too, lest a program count on it instead."""
    rank, ranks = lane.roster.rank, lane.roster.global_ranks
    call = Call(lane.device, rank, len(ranks))
    label = array("q", [tag])

    def check_tag() -> None:
        if label[0] != tag:
            raise MismatchError(
                f"rank {ranks[rank]} receives tag {tag}, but the next message from rank "
                f"{ranks[peer]} has tag {label[0]}; messages arrive in the order sent"
            )

    call.epilogue.append(check_tag)  # which also keeps the label alive
    # It comes second, so that an error describes the caller's tensor.
    trailer = (label.buffer_info()[0], 1, DTYPES[torch.int64], peer, direction)
    try:
        call.add(send_recv, [transfer_of(call, tensor, peer, direction), trailer])
    except Exception:
        lane.refuse_messages([(peer, direction)])
        raise
    work = lane.start(call)
    work.is_message = True
    return work


def post_on_foreign(
    group: dist.ProcessGroup, tensor: Tensor, peer: int, direction: int, tag: int = 0
) -> dist.Work:
    return (group.send if direction == _core.SEND else group.recv)([tensor], peer, tag)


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
            host = self._lane(torch.device("cpu"))
            self.channels[pair] = Channel(self._roster, *pair, tensor.device, host)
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
        try:
            call.add(send_recv, [transfer_of(call, *message) for message in messages])
        except Exception:
            lane.refuse_messages([(peer, direction) for _, peer, direction in messages])
            raise
        return lane.start(call)


def _batching_frame() -> FrameType | None:
    """The call of batch_isend_irecv that this thread is in.

    That hands a Python backend its messages one by one, with no other sign of where they end.
    """
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not _BATCH_CODE:
        frame = frame.f_back
    return frame
