"""Running the same task on many items: on this computer's cores, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from demeanor.core.errors import DemeanorError
from demeanor.core.extras import require
from demeanor.core.progress import watching

Item = TypeVar("Item")
Result = TypeVar("Result")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# A worker whose parent was killed leaves after this many idle seconds.
_IDLE_SECONDS = 10
# loky would take a large network, once loaded, for a leak.
_ENVIRONMENT = dict.fromkeys(THREAD_VARIABLES, "1") | {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_task: Callable[[Any], Any]


@dataclass(frozen=True)
class Workers:
    """`jobs` caps the cores in use, threads included; by default all are used. `scheduler` is Dask's address."""

    jobs: int | None = None
    scheduler: str | None = None

    def map(
        self,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        crashed: Callable[[Item], Result] | None = None,
        *,
        of: int | None = None,
    ) -> Iterator[Result]:
        """Results in order. An item that kills its worker gives `crashed(item)`, and the others go on.

        `items` may be what is left `of` a larger batch. A batch of one has no others, so it needs no worker.
        """
        if self.scheduler and items:
            return _on_cluster(self.scheduler, task, items, crashed)
        if not items or (of or len(items)) == 1:
            return map(task, items)
        return _in_processes(self.jobs, task, items, crashed)

    def folds(self, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """On one computer folds take turns, as each already spreads its sums over the cores."""
        return self.map(task, items) if self.scheduler else map(task, items)


def _in_processes(
    jobs: int | None,
    task: Callable[[Item], Result],
    items: Sequence[Item],
    crashed: Callable[[Item], Result] | None,
) -> Iterator[Result]:
    # Unlike multiprocessing, loky does not rerun the user's script, so that needs no main guard.
    import loky

    # A pool of one process for each thread, so that a crash is pinned on the item that caused it.
    pools: dict[int, Any] = {}

    def run(item: Item) -> Result:
        thread = threading.get_ident()
        if thread not in pools:
            pools[thread] = loky.ProcessPoolExecutor(
                1, timeout=_IDLE_SECONDS, env=_ENVIRONMENT, initializer=_take, initargs=(task,)
            )
        try:
            return pools[thread].submit(_work_on, item).result()  # type: ignore[no-any-return]
        except BrokenExecutor:
            pools.pop(thread, None)
            if crashed is None:
                raise
            return crashed(item)

    threads = ThreadPoolExecutor(jobs or loky.cpu_count())
    try:
        yield from threads.map(run, items)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for pool in list(pools.values()):
            pool.shutdown(kill_workers=True)


def _take(task: Callable[[Any], Any]) -> None:
    """The task holds the networks, so each worker is sent it once."""
    global _task
    _task = task


def _work_on(item: Any) -> Any:
    return _call(_task, item)


def _on_cluster(
    address: str,
    task: Callable[[Item], Result],
    items: Sequence[Item],
    crashed: Callable[[Item], Result] | None,
) -> Iterator[Result]:
    distributed = require("distributed", extra="cluster")

    try:
        client = distributed.Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DemeanorError(
            f"No Dask scheduler answers at {address}.", "Check the address and port."
        ) from error
    with client:
        # The task holds the networks or the study, so it is sent once, and in a form that outlives a lost worker.
        shared = client.submit(_same, task, pure=False)
        futures = [client.submit(_call, shared, item, pure=False) for item in items]
        for item, future in zip(items, futures, strict=True):
            try:
                yield future.result()
            except distributed.KilledWorker:
                if crashed is None:
                    raise
                yield crashed(item)


def _same(value: Item) -> Item:
    return value


def _call(task: Callable[[Item], Result], item: Item) -> Result:
    """A worker shares the terminal with the batch's bar, so it draws none."""
    with watching(lambda _: None):
        return task(item)
