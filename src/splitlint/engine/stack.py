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
_THREAD_NAME = "splitlint-analysis"
_one_at_a_time = threading.Lock()


def on_deep_stack(work: Callable[[], _Result]) -> _Result:
    """Runs `work` where any code within the stated limits can be parsed and walked.

    The garbage collector rests meanwhile: a tree is many objects, and none of them is garbage.
    """
    if threading.current_thread().name == _THREAD_NAME:
        return work()
    results: list[_Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        with _one_at_a_time:
            limit, collecting = sys.getrecursionlimit(), gc.isenabled()
            sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
            gc.disable()
            try:
                results.append(work())
            except BaseException as error:
                errors.append(error)
            finally:
                sys.setrecursionlimit(limit)
                if collecting:
                    gc.enable()

    thread = threading.Thread(target=run, name=_THREAD_NAME, daemon=True)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()
