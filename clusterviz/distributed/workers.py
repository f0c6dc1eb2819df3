"""A connection to a Dask cluster, whose failures are told in the user's words."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

from clusterviz import progress
from clusterviz.errors import InputError

CONNECT_SECONDS = 4
JOIN_SECONDS = 30  # a cluster that was only just started may have no worker yet

_LOCAL_SETTINGS: dict[str, Any] = {
    # Dask always listens for HTTP. It gets a free port on loopback, and nothing to serve there.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Handing every freed block back to the system, as Dask would, slows the reading of CSV by a fifth.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


@dataclass(frozen=True)
class Workers:
    client: Any

    def start(self, task: Callable[..., Any], *each: Sequence[Any], **shared: Any) -> list[Any]:
        """A future for each item. Results stay on the workers, and Dask makes them again if one dies."""
        return self.client.map(partial(task, **shared), *each, pure=False)

    def gather(self, doing: str, task: Callable[..., Any], *each: Sequence[Any], **shared: Any) -> list[Any]:
        """The results in the order of the items, so that sums do not depend on which worker was first."""
        results: list[Any] = []
        for future in (futures := self.start(task, *each, **shared)):
            progress.report(len(results) / len(futures), doing)
            results.append(future.result())
        return results


@contextmanager
def connected(address: str, parts: int) -> Iterator[Workers]:
    """The workers of the scheduler at `address`, or for "local" new processes that end with the block."""
    try:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError(
            'Dask is not installed. Run pip install "dask[distributed]", '
            'or pip install ".[dask]" in a clone of clusterviz.'
        ) from None
    with _quiet(), ExitStack() as stack:
        client = _local(stack, parts) if address == "local" else _remote(stack, address)
        try:
            yield Workers(client)
        except KilledWorker:
            raise InputError(
                "Workers died again and again on one part, most likely for lack of memory. "
                "Give them more, or save the data in smaller files or row groups."
            ) from None
        except (CancelledError, CommClosedError):
            raise InputError(
                "The Dask scheduler went away. Start it again, then repeat the command."
            ) from None


@contextmanager
def _quiet() -> Iterator[None]:
    from distributed.utils import silence_logging_cmgr

    with warnings.catch_warnings(), silence_logging_cmgr(logging.CRITICAL + 1):
        warnings.filterwarnings("ignore", module="distributed|dask")
        yield


def _local(stack: ExitStack, parts: int) -> Any:
    import dask
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster

    stack.enter_context(dask.config.set(_LOCAL_SETTINGS))
    count = min(CPU_COUNT, parts)
    cluster = LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL + 1,
        env={"NUMBA_NUM_THREADS": str(CPU_COUNT // count)},
    )
    return stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))


def _remote(stack: ExitStack, address: str) -> Any:
    from distributed import Client
    from distributed.comm import get_address_host_port

    try:
        get_address_host_port(address)  # a mistyped address fails here, without the wait
        client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, TypeError, RuntimeError, OverflowError):
        raise InputError(
            f"No Dask scheduler answers at “{address}”. Give one as tcp://host:port, or use --dask local."
        ) from None
    try:
        client.wait_for_workers(1, timeout=JOIN_SECONDS)
    except TimeoutError:
        raise InputError(f"The scheduler has no workers. Start one with: dask worker {address}") from None
    found = [client.run_on_scheduler(find_spec, "clusterviz"), *client.run(find_spec, "clusterviz").values()]
    if not all(found):
        raise InputError("The cluster lacks clusterviz. Install it for the scheduler and for every worker.")
    return client
