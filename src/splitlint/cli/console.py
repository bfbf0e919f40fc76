"""The terminal and the shell: exit statuses, colour, messages and where a report goes."""

from __future__ import annotations

import os
import sys
from enum import IntEnum
from pathlib import Path
from typing import TextIO

import click

from splitlint.output.text import painter, printable
from splitlint.sources.writing import write_atomically


class Status(IntEnum):
    CLEAN = 0
    FINDINGS = 1
    ERROR = 2
    # What a shell reports for a program that SIGINT or SIGPIPE ended.
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def wants_color(when: str, stream: TextIO) -> bool:
    """`when` is the value of `--color`, which overrules the environment."""
    if when != "auto":
        return when == "always"
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "") not in ("", "0") or is_terminal(stream)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def print_error(message: str, color: str = "auto") -> None:
    label = painter(wants_color(color, sys.stderr))("error", fg="red", bold=True)
    click.echo(f"{label}: {printable(message)}", err=True, color=True)


def emit(text: str | bytes, output_file: Path | None = None, *, err: bool = False) -> None:
    """Writes a report, whose colour is already decided, to the file or to stdout."""
    if output_file is None:
        click.echo(text, nl=False, err=err, color=True)
        return
    output_file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(output_file, text.encode() if isinstance(text, str) else text)
