"""The thread pool, and the cutting of work into blocks.

Costs are in rough units of one arithmetic operation on one number in a pack, about 0.01 ns.
"""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from rcluster._runtime.options import settings

WORTH_THREADS = 20_000_000  # below this, waking a thread takes about as long as the work
LONGEST_BLOCK = 2_000_000_000  # keeps Ctrl-C and progress bars responsive
_BLOCKS_PER_THREAD = 2
_LONG_WORK = 300_000_000  # the interpreter would take longer over this than the compiler


class _Membership(threading.local):
    abandoned: threading.Event | None = None  # of the parallel work that this thread is part of
    cost = 0.0  # of the largest work that it is part of


_membership = _Membership()


def seconds_for(cost: float) -> float:
    """Guess how long work of this `cost` takes on all the threads."""
    return cost * 1e-11 / settings.thread_count


def stop_if_abandoned() -> None:
    """End a long task whose work is no longer wanted, as after Ctrl-C on the calling thread."""
    if _membership.abandoned is not None and _membership.abandoned.is_set():
        raise CancelledError


def is_in_long_work() -> bool:
    """Tell whether this thread is doing a block of work that is known to be long."""
    return _membership.cost >= _LONG_WORK


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Keep all work on the calling thread, when something else already uses the cores."""
    previous, _membership.abandoned = _membership.abandoned, threading.Event()
    try:
        yield
    finally:
        _membership.abandoned = previous


@functools.lru_cache(maxsize=1)
def _pool(threads: int) -> ThreadPoolExecutor:
    """Return the pool of helpers. One that is replaced lets its threads end."""
    return ThreadPoolExecutor(threads, thread_name_prefix="rcluster")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_blocks(
    task: Callable[[int, int], object],
    size: int,
    cost: float,
    *,
    multiple: int = 1,
    advance: Callable[[int], None] | None = None,
    reading: bool = False,
    uneven: bool = False,
) -> None:
    """Call ``task(start, stop)`` on blocks that cover ``range(size)``, on several threads.

    Blocks start at multiples of `multiple`, and `cost` is that of the whole range. A task must
    write only what belongs to its own items, so that the cut cannot affect any result.
    `advance` hears how many more items are finished, always on the calling thread. With `reading`,
    tasks wait for files, so each item is a block and one more thread keeps the cores busy.
    With `uneven`, each item is a block because their costs differ.
    """
    if cost < WORTH_THREADS:
        task(0, size)
        if advance is not None:
            advance(size)
        return

    outer, outer_cost = _membership.abandoned, _membership.cost
    threads = 1 if outer else min(settings.thread_count, int(2 * cost / WORTH_THREADS)) + reading
    count = (
        size if reading or uneven else max(threads * _BLOCKS_PER_THREAD, int(cost / LONGEST_BLOCK))
    )
    length = -(-size // (count * multiple)) * multiple
    waiting = deque(range(0, size, length))
    finished: deque[int] = deque()
    n_helpers = min(threads, len(waiting)) - 1
    abandoned = threading.Event() if n_helpers else outer

    def report() -> None:
        while advance is not None and finished:
            advance(finished.popleft())

    def drain(after_each: Callable[[], None] = lambda: None) -> None:
        _membership.abandoned, _membership.cost = abandoned, max(cost, outer_cost)
        while True:
            stop_if_abandoned()
            try:
                start = waiting.popleft()
            except IndexError:
                return
            stop = min(start + length, size)
            task(start, stop)
            finished.append(stop - start)
            after_each()

    # The caller works too and never waits for a helper that has not started, so concurrent calls
    # cannot deadlock. Work nested in parallel work stays on its thread.
    helpers: list[Future[None]] = []
    try:
        helpers.extend(_helpers(drain, n_helpers))
        drain(report)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    except BaseException:
        if abandoned is not None:
            abandoned.set()
        wait([helper for helper in helpers if not helper.cancel()])
        raise
    finally:
        _membership.abandoned, _membership.cost = outer, outer_cost
    report()


def _helpers(work: Callable[[], None], count: int) -> Iterator[Future[None]]:
    """Start up to `count` helpers. Python allows none once the main thread has ended."""
    try:
        for _ in range(count):
            yield _pool(settings.thread_count).submit(work)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
