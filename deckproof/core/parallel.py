"""Distributes independent jobs over worker processes and yields their results in order."""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import ceil
lazy import multiprocessing
lazy from concurrent.futures import Future

lazy from loky import BrokenProcessPool, ProcessPoolExecutor

from deckproof.core.diagnostics import InputError

# With more workers, the process that collects the results is the bottleneck.
_MAX_WORKER_COUNT = 8


def get_worker_count() -> int:
    """Return `DECKPROOF_JOBS` if it is set, else the number of usable CPUs."""
    if (requested_count := os.environ.get("DECKPROOF_JOBS", "")).isdecimal():
        return int(requested_count)
    return min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)


def map_jobs[Job, Result](
    function: Callable[[Job], Result], jobs: Sequence[Job], *, parallel: bool
) -> Iterator[Result]:
    """Yield `function(job)` for each of `jobs`, in worker processes if `parallel` is true."""
    pool = None
    futures: deque[Future[Result]] = deque()
    try:
        if parallel and get_worker_count() > 1:
            with _mask_sigint():
                if pool := _create_pool():
                    futures.extend(pool.submit(_run_job, function, job) for job in jobs)
        if pool is None:
            yield from map(function, jobs)
        while futures:
            yield futures.popleft().result()
    except BrokenProcessPool:
        message = "a worker process terminated unexpectedly, possibly for lack of memory"
        raise InputError("worker-died", message, "try again with DECKPROOF_JOBS=1") from None
    finally:
        for future in futures:
            future.cancel()
        # This waits only for the dispatched jobs. With `kill_workers`, loky crashes on cancelled
        # jobs and leaks semaphores.
        if pool:
            pool.shutdown()


def map_batches[Job, Result](
    function: Callable[[Sequence[Job]], Result],
    jobs: Sequence[Job],
    batch_size: int,
    *,
    parallel: bool,
) -> Iterator[Result]:
    """Yield `function(batch)` for each batch of at most `batch_size` consecutive `jobs`.

    In parallel, the last batches are smaller, so that the workers finish at about the same time.
    """
    batches, start = [], 0
    divisor = 2 * max(get_worker_count(), 1) if parallel else 1
    while start < len(jobs):
        size = min(batch_size, ceil((len(jobs) - start) / divisor))
        batches.append(jobs[start : start + size])
        start += size
    return map_jobs(function, batches, parallel=parallel)


@contextmanager
def _mask_sigint() -> Iterator[None]:
    """Postpone SIGINT to the end of the block, and block it in the processes that start there.

    A worker prints a traceback if it, or the parent that sends its state, is interrupted before
    `_initialize_worker` runs.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    # The mask is inherited by a child, but another thread can still receive the signal.
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if received:
            signal.raise_signal(signal.SIGINT)


def _create_pool() -> ProcessPoolExecutor | None:
    """Return a process pool, or None if this process cannot have one.

    loky starts new interpreters, because forking is unsafe once V8 or the caller has threads.
    Unlike the standard library's spawn method, it does not run the caller's script again.
    """
    if multiprocessing.current_process().daemon:
        return None
    try:
        return ProcessPoolExecutor(get_worker_count(), initializer=_initialize_worker)
    except OSError, NotImplementedError:
        return None


def _initialize_worker() -> None:
    # Ctrl-C reaches the whole process group, and only the parent should handle it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()


def _run_job[Job, Result](function: Callable[[Job], Result], job: Job) -> Result:
    """Return `function(job)` in a worker, with one garbage collection of only the new objects."""
    gc.disable()
    try:
        return function(job)
    finally:
        gc.collect()
        # The survivors are mostly modules and caches, which loky would trace every second.
        gc.freeze()


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(0.2)
    os._exit(1)
