"""The handles that PyTorch waits on, as far as they do not depend on a device."""

import concurrent.futures
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from meshfold._errors import TimedOutError

Future = torch.futures.Future[Any]


class Work(dist.Work):
    """A call that has ended, with these results. Subclasses are calls that may not have."""

    def __init__(self, results: list[Tensor]) -> None:
        super().__init__()
        self.results = results
        self.source = -1

    def wait(self, timeout: timedelta | None = None) -> bool:
        return True

    def is_completed(self) -> bool:
        return True

    def get_future(self) -> Future:
        future = Future()
        future.set_result(self.results)
        return future

    def exception(self) -> Exception | None:
        try:
            if self.is_completed():
                self.wait()
        except Exception as error:
            return error
        return None

    def is_success(self) -> bool:
        return self.is_completed() and self.exception() is None

    def result(self) -> list[Tensor]:
        self.wait()
        return self.results

    def synchronize(self) -> None:
        self.wait()

    block_current_stream = synchronize

    def source_rank(self) -> int:
        return self.source

    _source_rank = source_rank


DONE = Work([])


def out_of_time(timeout: timedelta) -> TimedOutError:
    return TimedOutError(f"the call is still under way after {timeout.total_seconds():g} s")


class Deferred(Work):
    """Stands for the calls that `started` will give, once they have been started."""

    def __init__(self) -> None:
        super().__init__([])
        self.started: concurrent.futures.Future[list[dist.Work]] = concurrent.futures.Future()

    def wait(self, timeout: timedelta | None = None) -> bool:
        if timeout and concurrent.futures.wait([self.started], timeout.total_seconds()).not_done:
            raise out_of_time(timeout)
        for work in self.started.result():
            work.wait(timeout or timedelta())
        return True

    def is_completed(self) -> bool:
        return self.started.done() and (
            self.started.exception() is not None
            or all(work.is_completed() for work in self.started.result())
        )

    def get_future(self) -> Future:
        futures = [work.get_future() for work in self.started.result()]
        return futures[0] if len(futures) == 1 else torch.futures.collect_all(futures)
