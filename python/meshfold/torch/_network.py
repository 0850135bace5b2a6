"""Gloo as the network between nodes. It only moves bytes; the mesh keeps its own deadlines."""

import atexit
import contextlib
import os
import threading
import time
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist

from meshfold import _core
from meshfold.torch._roster import Roster

_FOREVER = timedelta(days=36500)

# Gloo drops what it has yet to deliver when it closes, so a rank waits for its peers until this
# long after its last traffic. Groups that are closed one after another thus share the wait.
_LINGER_SECONDS = 1.0

# A burst of transfers hires threads, which go once they have had no work for this long.
_SPARE_SECONDS = 2.0

# Above the tags that a mesh uses.
_FAREWELL_TAG = 1 << 15
_UNANSWERED_TAG = _FAREWELL_TAG + 1

_networks: set["GlooNetwork"] = set()
os.register_at_fork(after_in_child=_networks.clear)  # a child shares their sockets


class GlooNetwork:
    """A Gloo transfer can only be waited for, not polled, so each one under way takes a thread."""

    def __init__(self, roster: Roster, options: _core.Options) -> None:
        """Collective. Makes this the network of the one mesh that `options` are for."""
        roster = roster.part("network")
        # Peers may have given up before this rank came, and Gloo would not say which.
        roster.meet(f'the connecting of group "{roster.name}"')
        store = roster.store
        self._gloo: Any = dist.ProcessGroupGloo(store, roster.rank, roster.size, roster.timeout)
        self._peers = [rank for rank in range(roster.size) if rank != roster.rank]
        self._relay = _core.Relay(options, roster.nodes.index(roster.nodes[roster.rank]))
        self._turn = threading.Lock()  # to take a transfer and start it, which keeps their order
        self._lock = threading.Lock()  # for the next two
        self._carriers: set[threading.Thread] = set()
        self._idle = 0
        self._last_traffic = time.monotonic()
        self._has_started_all = threading.Event()  # once the relay is closed
        self._hire()
        _networks.add(self)

    def _hire(self) -> None:
        carrier = threading.Thread(target=self._carry, name="meshfold network", daemon=True)
        self._carriers.add(carrier)
        self._idle += 1
        carrier.start()

    def _start(self, tensor: torch.Tensor, peer: int, tag: int, direction: int) -> Any:
        start = self._gloo.send if direction == _core.SEND else self._gloo.recv
        return start([tensor], peer, tag)

    def _await_turn(self) -> bool:
        """False if this carrier is not needed any more."""
        while not self._turn.acquire(timeout=_SPARE_SECONDS):
            with self._lock:
                if self._idle > 1:
                    self._idle -= 1
                    self._carriers.remove(threading.current_thread())
                    return False
        return True

    def _carry(self) -> None:
        while self._await_turn():
            ticket, error = 0, None
            try:
                try:
                    if (transfer := self._relay.take()) is None:
                        self._has_started_all.set()
                        return
                    self._last_traffic = time.monotonic()
                    ticket, buffer, *route = transfer
                    with self._lock:
                        self._idle -= 1
                        if self._idle == 0:
                            self._hire()
                    work = self._start(torch.frombuffer(buffer, dtype=torch.uint8), *route)
                finally:
                    self._turn.release()
                work.wait(_FOREVER)
                self._last_traffic = time.monotonic()
            except RuntimeError as cause:
                error = f"Gloo: {cause}"
            with self._lock:
                self._idle += 1
            self._relay.finish(ticket, error)

    def _list_live_carriers(self) -> list[threading.Thread]:
        with self._lock:
            return [carrier for carrier in self._carriers if carrier.is_alive()]

    def close(self) -> None:
        if self not in _networks:
            return
        _networks.remove(self)
        self._relay.close()
        self._has_started_all.wait(_LINGER_SECONDS)
        farewells = []
        for peer in self._peers:
            for direction in (_core.RECV, _core.SEND):
                with contextlib.suppress(RuntimeError):  # the peer has gone
                    farewells.append(self._start(torch.empty(1), peer, _FAREWELL_TAG, direction))
        deadline = self._last_traffic + _LINGER_SECONDS
        for work in farewells:
            with contextlib.suppress(RuntimeError):
                work.wait(timedelta(seconds=max(deadline - time.monotonic(), 0.001)))

        # Gloo cancels nothing, but a wait that times out fails every transfer of the group.
        for peer in self._peers:
            with contextlib.suppress(RuntimeError):
                work = self._start(torch.empty(1), peer, _UNANSWERED_TAG, _core.RECV)
                work.wait(timedelta(milliseconds=1))
        while carriers := self._list_live_carriers():  # one of them may still hire another
            carriers[0].join()
        del self._gloo


@atexit.register
def _close_all() -> None:
    """A thread that came back from Gloo while Python is finalizing would abort the process."""
    for network in list(_networks):
        network.close()
