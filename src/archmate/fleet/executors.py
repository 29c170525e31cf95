"""Where tasks run. Both give each task's index and result as it finishes."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import import_module

from archmate.errors import UsageError
from archmate.fleet.isolation import examine_apart, stop_all
from archmate.fleet.records import RepositoryResult, Task

Finished = tuple[int, RepositoryResult | None]
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKER_SECONDS = 60


def on_this_machine(tasks: Sequence[Task], workers: int) -> Generator[Finished]:
    with ThreadPoolExecutor(workers) as pool:
        try:
            indexes = {pool.submit(examine_apart, task): index for index, task in enumerate(tasks)}
            for future in as_completed(indexes):
                yield indexes[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            stop_all()


def on_cluster(tasks: Sequence[Task], scheduler: str) -> Generator[Finished]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install Archmate with its `cluster` extra.") from None
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKER_SECONDS)
        except TimeoutError:
            raise UsageError(f"The scheduler has no worker. Start one with `dask worker {scheduler}`.") from None
        # In a wrapper with no repr, a task's URL and its credentials stay out of the cluster's logs and dashboard.
        futures = client.map(_examine_packed, [_Packed(task) for task in tasks], pure=False)
        indexes = {future.key: index for index, future in enumerate(futures)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except Exception as error:
                result = RepositoryResult(
                    "error", error=f"The cluster could not finish it: {type(error).__name__}: {error}"
                )
            yield indexes[future.key], result


class _Packed:
    def __init__(self, task: Task) -> None:
        self.task = task


def _examine_packed(packed: _Packed) -> RepositoryResult | None:
    return examine_apart(packed.task)
