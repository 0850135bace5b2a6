"""Logs why a GPU call failed. The program itself sees only CUDA's word for a trapped kernel.

A mesh that is being checked also tells other nodes what this process is waiting for, in any group.
"""

import atexit
import logging
import os
import sys
import threading
import time
import weakref
from typing import Protocol

from meshfold import _core
from meshfold._errors import Error

_PERIOD_SECONDS = 0.02


class Ward(Protocol):
    def check(self) -> None: ...
    def spread(self, error: RuntimeError) -> None: ...
    def pass_on(self, error: BaseException | None) -> None: ...
    def abort(self) -> None: ...


class Witness(Protocol):
    mesh: _core.Mesh


_lock = threading.Lock()
_wards: set[Ward] = set()
_witnesses: "weakref.WeakSet[Witness]" = weakref.WeakSet()
_patrolling = False


def _forget_in_child() -> None:
    """The wards are the parent's, and the lock may be held by a thread that the child lacks."""
    global _lock, _wards, _patrolling
    _lock, _wards, _patrolling = threading.Lock(), set(), False
    _witnesses.clear()


os.register_at_fork(after_in_child=_forget_in_child)


def _ensure_patrol() -> None:
    global _patrolling
    if not _patrolling:
        threading.Thread(target=_patrol, name="meshfold watchdog", daemon=True).start()
        _patrolling = True


def watch(ward: Ward) -> None:
    with _lock:
        _wards.add(ward)
        _ensure_patrol()


def attend(witness: Witness) -> None:
    """Checks its mesh until that fails or is closed, and leaves the error to the program."""
    with _lock:
        _witnesses.add(witness)
        _ensure_patrol()


def forget(ward: Ward) -> None:
    with _lock:
        if ward in _wards:
            _inspect(ward)
            _wards.discard(ward)


def _inspect(ward: Ward) -> None:
    try:
        ward.check()
    except Error as error:
        _wards.discard(ward)
        logging.getLogger("meshfold").error("meshfold: a call on the GPU failed: %s", error)
        ward.spread(error)


def _inspect_all() -> None:
    with _lock:
        for ward in list(_wards):
            _inspect(ward)
        for witness in list(_witnesses):
            try:
                witness.mesh.check()
            except Error:
                _witnesses.discard(witness)


@atexit.register
def _leave() -> None:
    _inspect_all()  # exiting on the first CUDA error can be quicker than the next round
    if hasattr(sys, "last_value"):  # after an exception, its kernels may never find their partners
        for ward in list(_wards):
            ward.pass_on(sys.last_value)
            ward.abort()


def _patrol() -> None:
    global _patrolling
    while True:
        time.sleep(_PERIOD_SECONDS)
        _inspect_all()
        with _lock:
            if not _wards and not _witnesses:
                _patrolling = False
                return
