"""Gives a deep tree the stack that walking it needs."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")
# Python 3.10 spends C stack on every call; Windows allows a thread less than 256 MB.
_STACK_BYTES = 192 * 2**20
_RECURSION_LIMIT = 50_000
_FRAME_SLOTS = 2**17  # A megabyte, which is never touched.
_THREAD_NAME = "splitlint-analysis"
_one_at_a_time = threading.Lock()


def on_deep_stack(work: Callable[[], _Result]) -> _Result:
    """Runs `work` where any code within the stated limits can be parsed and walked."""
    if threading.current_thread().name == _THREAD_NAME:
        return work()
    results: list[_Result] = []
    errors: list[BaseException] = []
    finished = threading.Event()  # An interrupted `join` takes its thread for ended.

    def run() -> None:
        try:
            with _one_at_a_time:
                results.append(_without_brakes(work))
        except BaseException as error:
            errors.append(error)
        finally:
            finished.set()

    thread = threading.Thread(target=run, name=_THREAD_NAME)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread.start()
        finished.wait()
    except KeyboardInterrupt:
        # Exiting while a thread is inside LibCST's parser would abort the process.
        if thread.is_alive():
            _end(thread)
        raise
    finally:
        threading.stack_size(usual)
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()


def _end(thread: threading.Thread) -> None:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)  # Or else importing beside a busy thread takes seconds.
    import ctypes

    sys.setswitchinterval(usual)
    send = ctypes.pythonapi.PyThreadState_SetAsyncExc
    send(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
    thread.join()


def _without_brakes(work: Callable[[], _Result]) -> _Result:
    """The garbage collector rests: a tree is many objects, and none of them is garbage yet."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()
    try:
        return _in_one_chunk(work)
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def _in_one_chunk(work: Callable[[], _Result]) -> _Result:
    """CPython 3.11 and later keep frames in chunks of 16 KB, and may map and unmap one at each call
    across an edge (python/cpython#142183). That took up to a fifth of a run. A large frame gets a
    chunk of twice its size, where the calls below it find room.
    """
    return work()


_in_one_chunk.__code__ = _in_one_chunk.__code__.replace(co_stacksize=_FRAME_SLOTS)
