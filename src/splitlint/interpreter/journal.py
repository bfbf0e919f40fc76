"""State that can be rolled back, so that each arm of a branch starts from the same point."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

from splitlint.domain.clock import now

_Content = TypeVar("_Content")


class Cell(Generic[_Content]):
    """Anything that a program can change. Write to it through `Journal.write`."""

    __slots__ = ("born", "content")

    def __init__(self, content: _Content, born: int | None = None) -> None:
        self.content = content
        self.born = now() if born is None else born


Changes = dict[Cell[Any], Any]


class Journal:
    def __init__(self) -> None:
        self._open: list[tuple[int, Changes]] = []

    def write(self, cell: Cell[_Content], content: _Content) -> None:
        if self._open:
            started, earlier = self._open[-1]
            # What was made since the start has no earlier state to go back to.
            if cell.born < started and cell not in earlier:
                earlier[cell] = cell.content
        cell.content = content

    def begin(self) -> None:
        self._open.append((now(), {}))

    def roll_back(self) -> Changes:
        """Undoes the writes since `begin`, and returns what they had left in each cell."""
        _, earlier = self._open.pop()
        changes = {cell: cell.content for cell in earlier}
        for cell, content in earlier.items():
            cell.content = content
        return changes
