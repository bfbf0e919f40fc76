"""The program's state, and snapshots of it, so that each arm of a branch starts from one point."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from splitlint.domain.clock import now
from splitlint.interpreter.paths import Alternatives

_Content = TypeVar("_Content")


class Slot(Generic[_Content]):
    """Anything that a program can change. Write to it through `Journal.write`."""

    __slots__ = ("alternatives", "born", "content")

    def __init__(self, content: _Content, born: int | None = None) -> None:
        self.content = content
        self.alternatives: Alternatives | None = None
        self.born = now() if born is None else born


class Cell(Slot[_Content]):
    """Part of an object. Where paths left different contents, reading `content` picks one."""

    __slots__ = ()

    if not TYPE_CHECKING:  # The type checker would take every misspelt attribute for valid.

        def __getattr__(self, name):
            if name == "content" and self.alternatives:
                return self.alternatives.pick()
            raise AttributeError(name)


Contents = dict[Slot[Any], Any]


class Snapshot:
    """The state at one moment, as the contents of the slots that have changed since."""

    __slots__ = ("contents", "taken")

    def __init__(self) -> None:
        self.taken = now()
        self.contents: Contents = {}


def stored(slot: Slot[Any]) -> Any:
    """Its content or its alternatives, of which none is picked."""
    return slot.alternatives or slot.content


class Journal:
    def __init__(self) -> None:
        self._snapshots: list[Snapshot] = []  # Oldest first.

    def write(self, slot: Slot[_Content], content: _Content | Alternatives) -> None:
        earlier = slot.alternatives or slot.content
        for snapshot in reversed(self._snapshots):
            # What holds for this snapshot holds for the older ones too.
            if slot.born > snapshot.taken or slot in snapshot.contents:
                break
            snapshot.contents[slot] = earlier
        if isinstance(content, Alternatives):
            if slot.alternatives is None:
                del slot.content
            slot.alternatives = content
        else:
            slot.content, slot.alternatives = content, None

    def snapshot(self) -> Snapshot:
        self._snapshots.append(snapshot := Snapshot())
        return snapshot

    def release(self, snapshot: Snapshot) -> None:
        if self._snapshots[-1] is snapshot:
            self._snapshots.pop()
        else:
            self._snapshots.remove(snapshot)

    def restore(self, snapshot: Snapshot) -> Contents:
        """Goes back to a snapshot and releases it. Returns what the writes since then had left."""
        self.release(snapshot)
        changes = {slot: stored(slot) for slot in snapshot.contents}
        for slot, content in snapshot.contents.items():
            self.write(slot, content)
        return changes
