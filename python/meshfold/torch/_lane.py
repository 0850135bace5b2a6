"""A lane is a process group's mesh on one kind of device."""

import contextlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist

from meshfold import _core
from meshfold._errors import AbortedError, Error, MismatchError, PeerLostError, TimedOutError
from meshfold.torch._call import Call
from meshfold.torch._network import GlooNetwork
from meshfold.torch._roster import Roster
from meshfold.torch._work import DONE

_NO_TYPE = -1


class Lane(ABC):
    def __init__(self, roster: Roster, device: torch.device, **options: Any) -> None:
        """Collective."""
        self.roster = roster
        self.device = device
        settings = _core.Options(
            rank=roster.rank,
            size=roster.size,
            job=roster.job,
            timeout=roster.timeout.total_seconds(),
            **options,
        )
        self.network = GlooNetwork(roster, settings) if len(set(roster.nodes)) > 1 else None
        try:
            self.mesh = _core.create_mesh(f"{roster.name}={roster.size}", settings)
            self.group = self.mesh.group(None)
        except Error as error:
            self._close_network()
            raise roster.translate(error) from None

    def run(self, asynchronous: bool, describe: Callable[..., None], *arguments: Any) -> dist.Work:
        """Makes the collective that `describe(call, *arguments)` builds."""
        call = Call(self.device, self.roster.rank, self.roster.size)
        try:
            describe(call, *arguments)
        except Exception:
            self.refuse()
            raise
        if asynchronous:
            return self.start(call)
        stream = self.current_stream()
        for step in call.steps:
            self.issue(step, stream)
        call.conclude()
        return DONE

    def issue(self, step: tuple[Callable[..., None], tuple[Any, ...]], stream: Any) -> None:
        try:
            step[0](self.group, *step[1], stream)
        except Error as error:
            raise self.roster.translate(error) from None

    def check(self) -> None:
        try:
            if not self.mesh.closed:
                self.mesh.check()
        except Error as error:
            raise self.roster.translate(error) from None

    def refuse(self) -> None:
        """Takes the turn of a collective that this rank cannot make, which tells its peers."""
        if not self.mesh.closed:
            self.group.refuse(self.current_stream())

    def refuse_messages(self, messages: list[tuple[int, int]]) -> None:
        """Has the library refuse each (peer, direction) too, lest peers wait for better ones."""
        with contextlib.suppress(Error):  # the caller is to get its own
            _core.send_recv([(self.group, None, 0, _NO_TYPE, *each) for each in messages], None)

    def pass_on(self, error: BaseException | None) -> None:
        """A rank that leaves because another group has failed would be blamed by this one."""
        if isinstance(error, TimedOutError | PeerLostError | MismatchError | AbortedError):
            self.mesh.abort(f"it is leaving after this error: {error}")

    def abort(self) -> None:
        self.mesh.abort("its process group was aborted")
        self._close_network()

    def close(self) -> None:
        """Lets the calls that are under way end, and frees the mesh."""
        self.pass_on(sys.exc_info()[1])
        try:
            self.check()
        except Error:  # Gloo must let go of what it will never move, or the mesh cannot free that
            self._close_network()
        self.mesh.close()
        self._close_network()

    def _close_network(self) -> None:
        if self.network:
            self.network.close()

    @abstractmethod
    def current_stream(self) -> int | None:
        """The `stream` of a call that is not asynchronous."""

    @abstractmethod
    def start(self, call: Call) -> dist.Work:
        """Lets the call run beside the caller's work."""
