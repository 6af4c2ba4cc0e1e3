"""Hands the blocks of a stage to local threads or to a Dask cluster."""

import contextlib
import functools
import itertools
import math
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from .._arrays.view import DType, Shape
from .._devices import devices
from .._errors import OutOfMemoryError
from ._messages import say
from ._record import Record
from ._stage import Stage

T = TypeVar("T")
Note = Callable[[int, T], None]

# The most blocks that run at once locally. Each takes memory, and the library's own threads can use
# the remaining cores.
MOST_LOCAL_BLOCKS = 8
# A block of this size already shares few chunks with its neighbours, so larger ones gain little.
MOST_TASK_BYTES = 4e9


@dataclass
class Workers:
    executor: Executor
    # How many blocks to keep submitted. It is a function because a cluster may grow.
    appetite: Callable[[], int]
    # The memory that the workers can spare for each block.
    task_bytes: float

    def run(
        self, task: Callable[[int], T], numbers: Iterator[int], note: Note[T], bar: Any
    ) -> None:
        """Calls `note` with the number and the result of each task that succeeds."""
        running: dict[Future[T], int] = {}
        try:
            while True:
                for number in itertools.islice(numbers, max(self.appetite() - len(running), 0)):
                    running[self.executor.submit(task, number)] = number
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    note(running.pop(future), future.result())
                    bar.update()
        finally:
            # After an error or an interrupt, let running tasks finish and record them, so that a
            # resumed run skips them.
            for future in [future for future in running if not future.cancel()]:
                if future.exception() is None:
                    note(running[future], future.result())

    def complete(self, stage: Stage, record: Record, progress: Callable[..., Any]) -> None:
        """Writes the blocks that are unfinished, or whose input or output has changed since they
        were written. `progress` makes a tqdm bar."""
        if earlier := record.done:
            with progress(total=earlier, postfix="checking") as bar:
                self.run(stage.checksum, record.finished(), record.confirm, bar)
            if record.done < earlier:
                say("note", f"{earlier - record.done} block(s) have changed, and are done again")
        with progress(total=stage.blocks, initial=record.done) as bar:
            self.run(stage.write, record.left(), record.mark, bar)


def check_chunk(store: str, shape: Shape, dtype: DType) -> None:
    """Refuses a chunk or shard that is larger than memory, since a thread must hold a whole one."""
    size, memory = math.prod(shape) * dtype.itemsize, devices()[0].memory_bytes
    if size > memory:
        raise OutOfMemoryError(
            f"a chunk of {store} has the shape {shape} and would need {size} bytes, "
            f"but the machine has {memory}"
        )


def local_blocks(threads: int) -> int:
    return min(threads or len(os.sched_getaffinity(0)), MOST_LOCAL_BLOCKS)


@contextlib.contextmanager
def workers_at(scheduler: str | None, threads: int) -> Iterator[Workers]:
    if scheduler is None:
        with ThreadPoolExecutor(local_blocks(threads)) as executor:
            share = devices()[0].memory_bytes / 4 / local_blocks(threads)
            yield Workers(executor, lambda: 2 * local_blocks(threads), min(share, MOST_TASK_BYTES))
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install 'texwarp[dask]'") from error
    with Client(scheduler, set_as_default=False) as client:

        @functools.lru_cache(1)
        def threads_at(_second: int) -> int:
            return sum(client.nthreads().values())

        def appetite() -> int:
            return 2 * max(threads_at(int(time.monotonic())), 8)

        if not client.nthreads():
            say("note", f"waiting for a worker to join {scheduler}")
            client.wait_for_workers(1)
        shares = [
            (worker["memory_limit"] or MOST_TASK_BYTES) / 3 / worker["nthreads"]
            for worker in client.scheduler_info()["workers"].values()
        ]
        yield Workers(client.get_executor(pure=False), appetite, min([*shares, MOST_TASK_BYTES]))
