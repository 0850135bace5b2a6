"""Who is in a process group, as its members learn through PyTorch's store."""

import os
import re
import secrets
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from torch._C._distributed_c10d import PrefixStore, Store
from torch.distributed.constants import default_pg_timeout

from meshfold._errors import Error, InvalidError, TimedOutError


@dataclass(frozen=True)
class Roster:
    name: str  # for messages
    job: str  # no other group, of any job, has the same
    rank: int
    global_ranks: tuple[int, ...]
    nodes: tuple[str, ...]
    store: Store  # with keys of its own
    timeout: timedelta

    @property
    def size(self) -> int:
        return len(self.global_ranks)

    def part(self, name: str, ranks: tuple[int, ...] | None = None) -> "Roster":
        """A roster for some of these ranks, or all. Each name is for one use."""
        ranks = ranks or tuple(range(self.size))
        return Roster(
            name=self.name,
            job=f"{self.job}/{name}",
            rank=ranks.index(self.rank),
            global_ranks=tuple(self.global_ranks[rank] for rank in ranks),
            nodes=tuple(self.nodes[rank] for rank in ranks),
            store=PrefixStore(name, self.store),
            timeout=self.timeout,
        )

    def translate(self, error: Error) -> Error:
        """Makes a mesh's error name global ranks, which is how users know their processes."""

        def replace(match: re.Match[str]) -> str:
            rank = int(match[1])
            return f"rank {self.global_ranks[rank]}" if rank < self.size else match[0]

        error.args = (re.sub(r"\brank (\d+)", replace, str(error)),)
        return error


def machine() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def _node() -> str:
    """Ranks meet through sockets, which reach only their own network namespace."""
    network = os.stat("/proc/self/ns/net").st_ino
    return f"{machine()}/{network}/{os.environ.get('GROUP_RANK', '')}"


def call_roll(
    store: Store,
    occasion: str,
    rank: int,
    global_ranks: tuple[int, ...],
    answer: str,
    timeout: timedelta,
) -> list[str]:
    """Every rank's answer. Raises TimedOutError, naming those that gave none."""
    # A store outlives groups, and under torchrun even the workers.
    prefix = f"{occasion}/{os.environ.get('TORCHELASTIC_RESTART_COUNT', '')}"
    turn = store.add(f"{prefix}/turns/{rank}", 1)
    keys = [f"{prefix}/{turn}/{member}" for member in range(len(global_ranks))]
    store.set(keys[rank], answer)
    try:
        store.wait(keys, timeout)
    except RuntimeError:
        absent = [
            who for who, key in zip(global_ranks, keys, strict=True) if not store.check([key])
        ]
        if absent:
            raise TimedOutError(
                f"{', '.join(f'rank {who}' for who in absent)} did not arrive within "
                f"{timeout.total_seconds():g} s at {occasion} (seen by rank {global_ranks[rank]})"
            ) from None
    return [value.decode() for value in store.multi_get(keys)]


def _choose_timeout(given: timedelta) -> timedelta:
    """MESHFOLD_TIMEOUT replaces PyTorch's default. A store takes no timeout of 0 for none."""
    setting = os.environ.get("MESHFOLD_TIMEOUT")
    if setting and given == default_pg_timeout:
        try:
            given = timedelta(seconds=float(setting))
        except (ValueError, OverflowError):
            raise InvalidError(f'MESHFOLD_TIMEOUT is "{setting}"; need seconds') from None
    if given < timedelta():
        raise InvalidError(f"the timeout is {given.total_seconds():g} s; need at least 0")
    return given or timedelta(days=36500)


def assemble(
    store: Store, name: str, rank: int, global_ranks: tuple[int, ...], timeout: timedelta
) -> Roster:
    """Collective."""
    timeout = _choose_timeout(timeout)
    answer = f"{secrets.token_hex(8)} {_node()}"
    answers = call_roll(store, f'the making of group "{name}"', rank, global_ranks, answer, timeout)
    tokens, nodes = zip(*(answer.split(" ", 1) for answer in answers), strict=True)
    job = f"torch-{tokens[0]}"
    return Roster(name, job, rank, global_ranks, nodes, PrefixStore(job, store), timeout)
