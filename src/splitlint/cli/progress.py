"""A progress bar on stderr, shown only at a terminal and only once a run proves long."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import click

from splitlint.cli.console import is_terminal

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 24
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress_bar(
    total: int, *, quiet: bool = False, phase: str = "Checking"
) -> Iterator[Callable[[], None]]:
    """Gives a function to call for each file that is done. The bar is erased afterwards."""
    visible = not quiet and is_terminal(sys.stderr)
    next_draw = monotonic() + _QUIET_SECONDS
    done = 0
    drawn = False

    def advance() -> None:
        nonlocal done, next_draw, drawn
        done += 1
        if visible and monotonic() >= next_draw:
            next_draw, drawn = monotonic() + _REDRAW_SECONDS, True
            bar = "#" * (_BAR_WIDTH * done // total)
            line = f"{phase} [{bar:-<{_BAR_WIDTH}}] {done}/{total}"
            click.echo(_ERASE_LINE + line, err=True, nl=False)

    try:
        yield advance
    finally:
        if drawn:
            click.echo(_ERASE_LINE, err=True, nl=False)
