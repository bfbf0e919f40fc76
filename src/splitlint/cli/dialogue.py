"""Talks with the user of `splitlint init`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from splitlint.base.paths import shown_path
from splitlint.cli.console import wants_color
from splitlint.output.text import painter, printable

if TYPE_CHECKING:
    from splitlint.onboarding.edits import TextFile

_DIFF_COLORS = {"+": "green", "-": "red"}


class Dialogue:
    def __init__(self, *, assumes_yes: bool) -> None:
        self.assumes_yes = assumes_yes
        self.written: list[str] = []
        self._paint = painter(wants_color("auto", sys.stdout))

    def say(self, text: str = "", **style: Any) -> None:
        click.echo(self._paint(printable(text), **style) if style else printable(text), color=True)

    def heading(self, text: str) -> None:
        self.say()
        self.say(text, bold=True)

    def agrees(self, question: str, *, default: bool = True) -> bool:
        if self.assumes_yes:
            return True
        with _answering():
            return click.confirm(printable(question), default=default)

    def choice(self, options: Sequence[str], default: int) -> int:
        """Both `default` and the result count from 0."""
        for number, text in enumerate(options, 1):
            self.say(f"  {number}. {text}")
        numbers = click.IntRange(1, len(options))
        with _answering():
            return int(click.prompt("Your answer", default + 1, type=numbers)) - 1

    def text(self, question: str) -> str:
        with _answering():
            return str(click.prompt(question))

    def offer(self, file: TextFile, text: str) -> bool:
        """Shows an edit, and makes it if the user agrees."""
        self.show(file, text)
        if is_agreed := self.agrees("Write this?"):
            self.write(file, text)
        return is_agreed

    def show(self, file: TextFile, text: str) -> None:
        name = shown_path(file.path)
        self.say(f"{name}:" if file.text else f"{name} (new):")
        for line in file.diff(text):
            self.say(f"  {line}", fg=_DIFF_COLORS.get(line[:1]))

    def write(self, file: TextFile, text: str) -> None:
        file.write(text)
        self.written.append(shown_path(file.path))


@contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except click.Abort as abort:
        click.echo()
        if isinstance(abort.__context__, EOFError) and not sys.stdin.isatty():
            message = "there is no terminal to answer at; `--yes` takes what the evidence settles"
            raise click.ClickException(message) from None
        raise
