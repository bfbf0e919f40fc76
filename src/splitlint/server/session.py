"""Keeps the open buffers, and decides when each is checked."""

from __future__ import annotations

import asyncio
import gc
import os
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path

from splitlint.server.analyst import Analyst
from splitlint.server.board import Board, Moment
from splitlint.server.buffers import Buffer
from splitlint.sources.project import CheckedPaths
from splitlint.syntax.workspace import Trees

_DEBOUNCE_SECONDS = 0.05
_PAUSE_SECONDS = 1.0
# Where indexing the project takes longer than this, it waits for a save instead of a pause.
_CHEAP_SECONDS = 0.5


class Session:
    """Lives on the event loop. `publish` is called whenever the board may have changed."""

    def __init__(self, publish: Callable[[], None]) -> None:
        self.buffers: Mapping[Path, Buffer] = {}  # Replaced, never changed: a check holds on to it.
        self.board = Board()
        self._publish = publish
        self._scope = CheckedPaths()
        self._trees = Trees(incremental=True)
        self.analyst = Analyst(self._trees)
        self._typed_in: Path | None = None
        self._queue: dict[Path, Moment] = {}
        self._unsettled: set[Path] = set()
        self._users: dict[Path, list[Path]] = {}  # The closed files that use each open one.
        self._unsearched: dict[Path, None] = {}  # Open files whose users may have changed.
        self._closed_queue: dict[Path, None] = {}
        self._one_check = asyncio.Lock()
        self._timers: dict[Callable[[], None], asyncio.TimerHandle] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def unchecked(self) -> Container[Path]:
        return self._queue.keys()

    def work_in(self, folders: Iterable[Path]) -> None:
        """The editor's folders, which are projects even without a marker."""
        self._scope = CheckedPaths.of(folders)
        self._forget_disk()

    def open(self, buffer: Buffer) -> None:
        self.board.forget(buffer.path)
        self._closed_queue.pop(buffer.path, None)
        self.buffers = {**self.buffers, buffer.path: buffer}
        self._forget_disk()
        if not os.path.exists(buffer.path):  # noqa: PTH110
            self.refresh()  # It may be the module that an import has been missing.
        self._enqueue([buffer.path, *self.board.readers_of(buffer.path)], Moment.QUIET)

    def edit(self, buffer: Buffer) -> None:
        path = buffer.path
        self.board.follow(self.buffers[path], buffer)
        self.buffers = {**self.buffers, path: buffer}
        if self._typed_in not in (None, path):
            self._forget_disk()
        self._typed_in = path
        affected = [path, *self.board.readers_of(path)]
        self._unsettled.update(affected)
        self._enqueue(affected, Moment.TYPING)
        self._after(_PAUSE_SECONDS, self._settle)

    def save(self, path: Path) -> None:
        self.refresh()
        self._enqueue([path], Moment.SAVED)

    def close(self, path: Path) -> None:
        self.buffers = {other: buffer for other, buffer in self.buffers.items() if other != path}
        self.board.forget(path)
        self._queue.pop(path, None)
        self._note_users(path, [])
        self._unsearched = dict.fromkeys(self.buffers)  # It may be a user of any of them.
        self._forget_disk()
        self._enqueue(self.board.readers_of(path), Moment.QUIET)
        self._publish()

    def refresh(self) -> None:
        """Checks every open file again, because something on disk may have changed."""
        self._forget_disk()
        self._queue = dict.fromkeys(self.buffers, Moment.QUIET) | self._queue
        self._after(_DEBOUNCE_SECONDS, self._start)

    def stop(self) -> None:
        """With nothing queued, the check that is under way is dropped as it ends."""
        for queue in (self._queue, self._unsearched, self._closed_queue):
            queue.clear()
        for timer in self._timers.values():
            timer.cancel()

    async def catch_up(self) -> None:
        """Returns once the board holds a check of every buffer's present text."""
        async with self._one_check:
            while self._queue:
                path = next(iter(self._queue))
                buffers, analyst = self.buffers, self.analyst
                outcome = await asyncio.to_thread(analyst.check, path, buffers)
                if buffers is self.buffers and analyst is self.analyst and path in self._queue:
                    self.board.accept(path, outcome, moment := self._queue.pop(path))
                    if moment is not Moment.TYPING:
                        self._unsearched[path] = None
                    self._publish()
                # A trace is full of cycles. It is young, and the trees that are kept are not.
                gc.collect(1)

    async def _work(self) -> None:
        """Open files come first, and their closed users wait for a pause in typing."""
        await self.catch_up()
        while self._unsearched or self._closed_queue:
            async with self._one_check:
                if self._queue or self._unsettled:
                    return
                await self._attend_to_closed_files()

    async def _attend_to_closed_files(self) -> None:
        """One step. If it is overtaken by an edit, it stays in its queue."""
        buffers, analyst = self.buffers, self.analyst

        def is_current() -> bool:
            return buffers is self.buffers and analyst is self.analyst

        if path := next(iter(self._unsearched), None):
            users = await asyncio.to_thread(analyst.closed_users, path, buffers)
            if is_current():
                self._unsearched.pop(path, None)
                self._note_users(path, users)
        elif path := next(iter(self._closed_queue), None):
            outcome = await asyncio.to_thread(analyst.check_closed, path, buffers)
            if is_current() and path in self._closed_queue:
                del self._closed_queue[path]
                self.board.accept(path, outcome, Moment.QUIET)
            gc.collect(1)
        self._publish()

    def _note_users(self, path: Path, users: list[Path]) -> None:
        former = self._users.pop(path, [])
        if users:
            self._users[path] = users
        self._closed_queue.update(dict.fromkeys(users))
        for user in set(former).difference(self.buffers, *self._users.values()):
            self.board.forget(user)
            self._closed_queue.pop(user, None)

    def _forget_disk(self) -> None:
        self.analyst = Analyst(self._trees, self._scope)

    def _settle(self) -> None:
        gc.collect()
        if self.analyst.slowest_seconds < _CHEAP_SECONDS:
            self._forget_disk()
        typed_first = sorted(self._unsettled, key=lambda path: path != self._typed_in)
        self._unsettled.clear()
        self._enqueue(typed_first, Moment.QUIET)

    def _enqueue(self, paths: Iterable[Path], moment: Moment) -> None:
        """These go first, in this order."""
        urgent = {path: moment for path in paths if path in self.buffers}
        self._queue = urgent | self._queue | urgent
        self._after(_DEBOUNCE_SECONDS, self._start)

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        """Asking again for the same action puts it off."""
        if timer := self._timers.get(action):
            timer.cancel()
        self._timers[action] = asyncio.get_running_loop().call_later(seconds, action)

    def _start(self) -> None:
        task = asyncio.create_task(self._work())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
