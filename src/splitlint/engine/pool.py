"""Maps a function over files, in worker processes where that pays.

`concurrent.futures` gives up on all pending work when one worker dies, and cannot say on what.
"""

from __future__ import annotations

import gc
import itertools
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from splitlint.engine.stack import on_deep_stack

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# Windows cannot wait on more handles than about this.
_MOST_WORKERS = 60
# Starting a worker costs about as much as analysing this many ordinary files.
_ITEMS_PER_WORKER = 3 if sys.platform == "linux" else 20
_CHARACTERS_OF_ORDINARY_FILE = 5000
_ITEMS_PER_FULL_COLLECTION = 500


class Failure(NamedTuple):
    """The function raised, or its process died."""

    message: str


def worker_count(jobs: int | None, items: int, characters: int = 0) -> int:
    """`jobs` is what the user asked for, if anything. One means no worker at all."""
    if not jobs:
        usable = os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1)
        work = max(items, characters // _CHARACTERS_OF_ORDINARY_FILE)
        jobs = min(len(usable), work // _ITEMS_PER_WORKER)
    return max(min(jobs, items, _MOST_WORKERS), 1)


def attempt(function: Callable[[_Item], _Result], item: _Item) -> _Result | Failure:
    try:
        return function(item)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in LibCST's parser is no `Exception`.
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        source = os.path.basename(frame.filename)  # noqa: PTH119
        return Failure(f"{type(error).__name__}: {error} ({source}:{frame.lineno})")


def map_files(
    function: Callable[[_Item], _Result], items: Sequence[_Item], jobs: int | None
) -> Generator[tuple[_Item, _Result | Failure], None, None]:
    """Yields each item with its result, in the order in which they finish.

    The function, items and results must be picklable; each worker keeps its own copy of the
    function. On Linux workers inherit what is already imported. Use `contextlib.closing`: closing
    the generator ends the workers.
    """
    return map_groups(function, [[item] for item in items], jobs)


def map_groups(
    function: Callable[[_Item], _Result], groups: Sequence[Sequence[_Item]], jobs: int | None
) -> Generator[tuple[_Item, _Result | Failure], None, None]:
    """As `map_files`. The items of a group go to one worker, until another has nothing to do."""
    pending = _Pending(groups)
    if (count := worker_count(jobs, len(pending))) > 1:
        pool: _Pool[_Item, _Result] = _Pool(function)
        try:
            yield from pool.drain(pending, count)
        finally:
            pool.close()
    # Whatever is left found no worker, as in a sandbox that allows no new process.
    with _sweeping() as sweep:
        while pending:
            item = pending.take(None)
            yield item, attempt(function, item)
            if pending:
                sweep()


@contextmanager
def _sweeping() -> Iterator[Callable[[], object]]:
    """Gives a function that frees what one item left behind, in place of the garbage collector.

    That costs half while it is in the processor's cache, and the trees that stay are walked once.
    """
    was_collecting, done = gc.isenabled(), itertools.count(1)
    gc.disable()
    gc.freeze()
    try:
        yield lambda: gc.collect(0 if next(done) % _ITEMS_PER_FULL_COLLECTION else 2)
    finally:
        gc.unfreeze()
        if was_collecting:
            gc.enable()


class _Pending(Generic[_Item]):
    def __init__(self, groups: Sequence[Sequence[_Item]]) -> None:
        self._unclaimed = deque(deque(group) for group in groups if group)
        self._claimed: dict[object, deque[_Item]] = {}
        self._count = sum(map(len, groups))

    def __len__(self) -> int:
        return self._count

    def take(self, worker: object) -> _Item:
        if not self._claimed.get(worker):
            longest = None if self._unclaimed else max(self._claimed.values(), key=len)
            self._claimed[worker] = longest or self._unclaimed.popleft()
        self._count -= 1
        return self._claimed[worker].popleft()


class _Pool(Generic[_Item, _Result]):
    def __init__(self, function: Callable[[_Item], _Result]) -> None:
        import multiprocessing

        self._function = function
        self._forks = sys.platform == "linux"
        self._context: Any = multiprocessing.get_context("fork" if self._forks else "spawn")
        self._processes: dict[Any, Any] = {}
        self._busy: dict[Any, _Item] = {}

    def drain(
        self, pending: _Pending[_Item], count: int
    ) -> Generator[tuple[_Item, _Result | Failure], None, None]:
        from multiprocessing.connection import wait

        while True:
            with suppress(OSError):
                while pending and len(self._processes) < count:
                    self._assign(self._start(), pending)
            if not self._busy:
                return
            ready: list[Any] = wait(list(self._busy))
            for connection in ready:
                item = self._busy.pop(connection)
                try:
                    result = connection.recv()
                except (EOFError, OSError):
                    status = self._stop(connection)
                    result = Failure(f"the worker process ended with status {status}")
                else:
                    self._assign(connection, pending)
                yield item, result

    def close(self) -> None:
        for process in self._processes.values():  # So that they free their memory side by side.
            process.kill()
        for connection in list(self._processes):
            self._stop(connection)

    def _start(self) -> Any:
        ours, theirs = self._context.Pipe()
        inherited = [ours, *self._processes] if self._forks else []
        process = self._context.Process(
            target=_serve, args=(self._function, theirs, inherited), daemon=True
        )
        # A Ctrl-C must not reach the new process before it has begun to ignore them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT}) if self._forks else None
        try:
            process.start()
            self._processes[ours] = process
        finally:
            theirs.close()
            if mask is not None:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return ours

    def _assign(self, connection: Any, pending: _Pending[_Item]) -> None:
        if pending:
            self._busy[connection] = pending.take(connection)
            with suppress(OSError):  # A dead worker shows when its answer is awaited.
                connection.send(self._busy[connection])

    def _stop(self, connection: Any) -> int:
        process = self._processes.pop(connection)
        process.kill()
        process.join()
        connection.close()
        return int(process.exitcode)


def _serve(
    function: Callable[[_Item], _Result], connection: Connection, inherited: list[Connection]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # With the parent's ends closed here, its death reads as the end of the pipe.
    for end in inherited:
        end.close()
    with suppress(EOFError, OSError):
        on_deep_stack(partial(_answer, function, connection))  # One thread serves every item.


def _answer(function: Callable[[_Item], _Result], connection: Connection) -> None:
    with _sweeping() as sweep:
        while True:
            connection.send(attempt(function, connection.recv()))
            sweep()
