"""The questions to ask about a project: one for all scripts that show the same clues."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from splitlint.base.task import Population, Task
from splitlint.onboarding.survey import Clue, Script

AIMS: tuple[tuple[Population, ...], ...] = (
    ("future",),
    ("new-entities",),
    ("future", "new-entities"),
    ("same-population",),
)
_AIM_OF: dict[str, Population] = {"time": "future", "entity": "new-entities"}


class Topic(NamedTuple):
    scripts: tuple[Script, ...]

    @property
    def clues(self) -> list[Clue]:
        return list(dict.fromkeys(clue for script in self.scripts for clue in script.clues))

    @property
    def settled(self) -> tuple[Population, ...]:
        """The aim that the evidence settles, if any."""
        sure = {clue.about for clue in self.clues if clue.is_conclusive}
        return tuple(aim for about, aim in _AIM_OF.items() if about in sure)

    def column(self, about: str) -> str:
        """The likeliest column, or ""."""
        clues = sorted(self.clues, key=lambda clue: not clue.is_conclusive)
        own = [clue for clue in clues if clue.about == about]
        if named := [clue.column for clue in own if clue.column]:
            return named[0]
        # Rows that are pooled from files or cut into windows need no column to be kept together.
        candidates = [] if own and about == "entity" else self.candidates(about)
        return candidates[0] if len(candidates) == 1 else ""

    def candidates(self, about: str) -> list[str]:
        lists = (each.times if about == "time" else each.ids for each in self.scripts)
        return sorted({name for names in lists for name in names})

    def task(self, predicts: tuple[Population, ...]) -> Task:
        time = self.column("time") if "future" in predicts else ""
        entity = self.column("entity") if "new-entities" in predicts else ""
        return Task(predicts, time or None, (entity,) if entity else ())


def topics_of(scripts: Iterable[Script]) -> list[Topic]:
    groups: dict[object, list[Script]] = {}
    first_reader: dict[object, Script] = {}
    for script in (each for each in scripts if each.clues):
        alone = Topic((script,))
        hint = (alone.settled, *map(alone.column, _AIM_OF))
        tables = [(hint, read.how.path.rpartition("/")[2]) for read in script.reads]
        leader = next((first_reader[each] for each in tables if each in first_reader), script)
        first_reader = dict.fromkeys(tables, leader) | first_reader
        groups.setdefault(leader.path, []).append(script)
    return [Topic(tuple(group)) for group in groups.values()]
