"""One visitor's results and running work, so that a redraw repeats nothing. Nothing here is shared."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from clusterviz.errors import InputError
from clusterviz.jobs import Job

T = TypeVar("T")


class Memory:
    """Results by slot and key. A slot keeps only its last few."""

    def __init__(self) -> None:
        self._results: defaultdict[str, dict[Hashable, Any]] = defaultdict(dict)
        self._jobs: defaultdict[str, dict[Hashable, Job]] = defaultdict(dict)
        # A redraw starts while the one that it replaces may still be computing the same thing.
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

    def recall(self, slot: str, key: Hashable, compute: Callable[[], T], keep: int = 1) -> T:
        with self._locks[slot]:
            results = self._results[slot]
            if key not in results:
                _make_room(results, keep)
                try:
                    results[key] = compute()
                except InputError as error:
                    results[key] = InputError(str(error))  # without the traceback, which holds the data
            results[key] = result = results.pop(key)
        if isinstance(result, InputError):
            raise InputError(str(result))
        return result

    def job(
        self, slot: str, key: Hashable, start: Callable[[], Job], keep: int = 1, retry: bool = True
    ) -> Job:
        """The job for `key`, started if need be. The slot's other unfinished work is cancelled.

        A job whose worker died starts again when next asked for or, without `retry`, once settings change.
        """
        with self._locks[slot]:
            jobs = self._jobs[slot]
            _drop_unfinished(jobs, but=key)
            if key not in jobs or (retry and jobs[key].wait(0) and jobs[key].interrupted):
                jobs.pop(key, None)
                _make_room(jobs, keep)
                jobs[key] = start()
            jobs[key] = job = jobs.pop(key)
            return job

    def cancel(self, prefix: str = "", spare: tuple[str, ...] = ()) -> None:
        """Stop the unfinished work of every slot whose name starts with `prefix`."""
        for slot, jobs in list(self._jobs.items()):
            if slot.startswith(prefix) and slot not in spare:
                _drop_unfinished(jobs)
                if prefix:
                    jobs.clear()


def _make_room(entries: dict[Hashable, Any], keep: int) -> None:
    while len(entries) >= keep:
        del entries[next(iter(entries))]


def _drop_unfinished(jobs: dict[Hashable, Job], but: Hashable = None) -> None:
    for key, job in list(jobs.items()):
        if key != but and (not job.wait(0) or job.interrupted):
            job.cancel()
            jobs.pop(key, None)
