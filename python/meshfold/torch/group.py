"""The process group that `init_process_group("meshfold")` and `new_group` make."""

import contextlib
import threading
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch._C._distributed_c10d import Store

from meshfold import _core
from meshfold._errors import AbortedError, Error, InvalidError, TimedOutError, UnsupportedError
from meshfold.torch import _rejections
from meshfold.torch._base import NAME, ProcessGroup, PythonGroup
from meshfold.torch._call import Call, device_of, find_device
from meshfold.torch._collectives import only
from meshfold.torch._device import DeviceLane, forbid_capture
from meshfold.torch._elements import DTYPES, OPS
from meshfold.torch._entries import ENTRIES, Entry
from meshfold.torch._foreign import backend_for, open_foreign
from meshfold.torch._host import HostLane
from meshfold.torch._lane import Lane
from meshfold.torch._messages import Batch, DeviceMessages, post_on_foreign, post_on_host
from meshfold.torch._roster import Roster
from meshfold.torch._work import DONE, Work


class ProcessGroupMeshfold(PythonGroup):
    """Has a CPU mesh from the start, and a CUDA mesh from its first CUDA tensor on."""

    def __init__(self, store: Store, roster: Roster) -> None:
        super().__init__(store, roster.rank, roster.size)
        self._roster = roster
        self._host = HostLane(roster)
        self._device: DeviceLane | None = None
        self._messages = DeviceMessages(roster, self.lane, self._foreign_group)
        # By device type, once it has been used: the other backend's group, if there is one.
        self._foreign: dict[str, dist.ProcessGroup | None] = {}
        # By CUDA ordinal, or -1 for the CPU: the lanes that have taken a collective.
        self._proven: dict[int, Lane] = {}
        self._opening = threading.Lock()

    def lane(self, device: torch.device) -> Lane:
        """Collective the first time for a GPU. It stays that one, and refuses others' tensors."""
        if device.type != "cuda":
            return self._host
        if self._device is None:
            with self._opening:
                if self._device is None:
                    self._host.run(False, _meet_for_the_gpu)
                    self._device = DeviceLane(self._roster.part("cuda"), device, self._host)
        return self._device

    def _foreign_group(self, device: torch.device) -> dist.ProcessGroup | None:
        kind = device.type
        if kind not in self._foreign:
            name = backend_for(self, kind)
            self._foreign[kind] = None if name == NAME else open_foreign(self._roster, kind, name)
        return self._foreign[kind]

    # ---- Collectives; the rest are added from ENTRIES ----

    def collective(self, name: str, entry: Entry, *arguments: Any, **keywords: Any) -> Any:
        if "opts" in keywords:
            arguments = (*arguments, keywords.pop("opts"))
        if keywords or not entry.accepts(arguments):
            try:
                return getattr(ProcessGroup, name)(self, *arguments, **keywords)
            except TypeError as error:  # from PyTorch's overloads, which call the main form
                if not _rejections.has_reached_backend(error):
                    self.refuse(find_device(arguments, list(keywords.values())))
                raise
        if len(arguments) == len(entry.signature):
            arguments = (*arguments, entry.options())
        device = device_of(*arguments[:2])
        if foreign := self._foreign_group(device):
            work = getattr(foreign, name)(*arguments) or DONE
        else:
            lane = self.lane(device)
            self._proven[-1 if lane is self._host else lane.device.index] = lane
            work = lane.run(arguments[-1].asyncOp, entry.describe, *arguments)
        return self._note(work)

    def refuse(self, device: torch.device | None) -> None:
        """Takes the turn of a collective that PyTorch has rejected, on its device if it had one."""
        device = device or (self._device or self._host).device
        if backend_for(self, device.type) == NAME:
            with contextlib.suppress(Error):  # the caller is to get PyTorch's error
                self.lane(device).refuse()

    def allreduce(self, tensors: Any, opts: Any = None, *others: Any, **keywords: Any) -> Any:
        """Tensor parallelism makes many small blocking calls, so those take a short cut."""
        try:
            (tensor,) = tensors
            lane = self._proven[tensor.get_device()]
            dtype, op = DTYPES[tensor.dtype], OPS[hash(opts.reduceOp)]
            is_direct = type(tensor) is Tensor and tensor.is_contiguous() and not tensor.is_neg()
        except Exception:  # the long way takes every call, and has the words for a bad one
            is_direct = False
        if is_direct and not opts.asyncOp:
            address, stream = tensor.data_ptr(), lane.current_stream()
            try:
                lane.group.all_reduce(address, address, tensor.numel(), dtype, op, stream)
            except Error as error:
                raise self._roster.translate(error) from None
            return DONE
        arguments = (tensors,) if opts is None else (tensors, opts, *others)
        return self.collective("allreduce", ENTRIES["allreduce"], *arguments, **keywords)

    def barrier(self, opts: Any = None, timeout: timedelta | None = None) -> dist.Work:
        """As with NCCL, a rank arrives once its GPU has done what it was given."""
        lanes = self._device_lanes()
        if lanes and not torch.cuda.is_current_stream_capturing():
            self._drain(lanes)
        elif self._device:
            return self._device.run(False, _barrier)
        timeout = opts if isinstance(opts, timedelta) else getattr(opts, "timeout", timeout)
        if getattr(opts, "asyncOp", True):
            return self._host.run(True, _barrier)
        if timeout and timeout > timedelta():
            self._call_roll("barrier", timeout)
        try:
            self._host.run(False, _barrier)
        except AbortedError:  # perhaps for a failure on the GPU, which then says more
            for lane in lanes:
                lane.check()
            raise
        self._host.sweep()
        return DONE

    def monitored_barrier(self, timeout: timedelta, wait_all_ranks: bool = False) -> None:
        self._call_roll("monitored_barrier", timeout)
        self.barrier().wait()  # or the rank that serves the store might leave too soon

    def _call_roll(self, occasion: str, timeout: timedelta) -> None:
        try:
            self._roster.meet(occasion, timeout)
        except TimedOutError:  # the late rank must not take our next call for this one
            self._host.mesh.abort(f"it gave up waiting at {occasion}")
            raise

    def _drain(self, lanes: list[DeviceLane]) -> None:
        """Waits for the GPU, and raises the cause if a call has failed there."""
        try:
            try:
                torch.cuda.current_stream(lanes[0].device).synchronize()
                if self._device:  # but a single message may be meant to outlast the barrier
                    self._device.stream.synchronize()
            finally:  # the cause says more than CUDA's word for a trap
                for lane in lanes:
                    lane.check()
        except RuntimeError as error:
            lanes[0].spread(error)
            raise

    def _device_lanes(self) -> list[DeviceLane]:
        channels = (channel.lane for channel in self._messages.channels.values())
        return [lane for lane in (self._device, *channels) if lane]

    # ---- Sends and receives ----

    def send(self, tensors: list[Tensor], dstRank: int, tag: int = 0) -> dist.Work:
        return self._post(only(tensors), dstRank, _core.SEND, tag)

    def recv(self, tensors: list[Tensor], srcRank: int, tag: int = 0) -> dist.Work:
        return self._post(only(tensors), srcRank, _core.RECV, tag)

    def recv_anysource(self, tensors: list[Tensor], tag: int = 0) -> dist.Work:
        if self._roster.size != 2:
            raise UnsupportedError("a receive must name its source in a group of more than two")
        return self.recv(tensors, 1 - self._roster.rank, tag)

    def refuse_message(self, device: torch.device | None, direction: int) -> None:
        """For a send or receive whose peer is not known. On GPUs, that leaves no mesh to tell."""
        if (device or (self._device or self._host).device).type != "cuda":
            self._host.refuse_messages([(-1, direction)])

    def _post(self, tensor: Tensor, peer: int, direction: int, tag: int) -> dist.Work:
        if not 0 <= peer < self._roster.size:
            self.refuse_message(find_device(tensor), direction)
            raise InvalidError(f"the peer is {peer}; need 0 to {self._roster.size - 1}")
        if tensor.is_cuda:
            work = self._messages.post(tensor, peer, direction)
        elif foreign := self._foreign_group(tensor.device):
            work = self._note(post_on_foreign(foreign, tensor, peer, direction, tag))
        else:
            work = self._note(post_on_host(self._host, tensor, peer, direction, tag))
        if direction == _core.RECV and isinstance(work, Work) and work is not DONE:
            work.source = peer
        return work

    def _start_coalescing(self, device: torch.device) -> None:
        self._messages.batch = Batch(None)

    def _end_coalescing(self, device: torch.device) -> Work:
        return self._messages.end_batch()

    start_coalescing, end_coalescing = _start_coalescing, _end_coalescing

    def _note(self, work: dist.Work) -> dist.Work:
        """The work of _coalescing_manager covers every call that was made under it."""
        if (batch := self._messages.batch) and not batch.frame:
            batch.works.append(work)
        return work

    # ---- Leaving ----

    def abort(self) -> None:
        """Frees nothing: on a GPU that would wait for other groups, which may be stuck too."""
        for part in (self._host, *self._device_lanes(), *self._foreign.values()):
            if part:
                part.abort()

    def shutdown(self) -> None:
        for foreign in self._foreign.values():
            if foreign:
                foreign.shutdown()
        for part in (*self._messages.channels.values(), self._device, self._host):
            if part:
                part.close()


def _barrier(call: Call) -> None:
    call.add(_core.Group.barrier)


def _meet_for_the_gpu(call: Call) -> None:
    """Notices a dead rank at once, which the making of a mesh cannot."""
    forbid_capture("a group's first call on the GPU")
    _barrier(call)


def _method(name: str, entry: Entry) -> Callable[..., Any]:
    def method(self: ProcessGroupMeshfold, *arguments: Any, **keywords: Any) -> Any:
        return self.collective(name, entry, *arguments, **keywords)

    return method


for _name, _entry in ENTRIES.items():
    if _name not in vars(ProcessGroupMeshfold):
        setattr(ProcessGroupMeshfold, _name, _method(_name, _entry))


def resolve(group: dist.ProcessGroup | None) -> ProcessGroupMeshfold:
    """The given group or the default one, which must be Meshfold's."""
    group = group or dist.distributed_c10d._get_default_group()
    if isinstance(group, int):  # GroupMember.NON_GROUP_MEMBER
        raise InvalidError("this rank is not a member of the group")
    if not isinstance(group, ProcessGroupMeshfold):
        raise InvalidError(f'the group\'s backend is "{dist.get_backend(group)}"; need "{NAME}"')
    return group
