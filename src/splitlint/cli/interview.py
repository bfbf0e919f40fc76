"""Asks what a model is for, with the evidence and every possible answer."""

from __future__ import annotations

from pathlib import Path

from splitlint.base.findings import Location
from splitlint.base.paths import shown_path
from splitlint.base.task import Population, Task
from splitlint.cli.dialogue import Dialogue
from splitlint.config.values import did_you_mean
from splitlint.onboarding.topics import AIMS, Topic
from splitlint.output.report import line_of

_MOST_SHOWN = 3


def task_for(topic: Topic, dialogue: Dialogue) -> Task | None:
    """None if the question stays open."""
    names = listed([shown_path(script.path) for script in topic.scripts])
    dialogue.heading(f"{names}: what is the model for?")

    def place(location: Location) -> str:
        if [script.path for script in topic.scripts] != [Path(location.path)]:
            return line_of(location)
        return f"cell {location.cell}" if location.cell else f"line {location.line}"

    reasons = {text: at for clue in reversed(topic.clues) for text, at in clue.reasons}
    for text, at in list(reversed(reasons.items()))[:_MOST_SHOWN]:
        dialogue.say(f"  {place(at)}: {text}")
    if splits := list(dict.fromkeys(place(e.split) for e in topic.clues if e.split)):
        dialogue.say(f"  Rows are split at random at {listed(splits)}.")
    if dialogue.assumes_yes:
        if not topic.settled:
            dialogue.say("Left open: the evidence does not settle it.")
            return None
        dialogue.say(f"Taken from the evidence: {_answer(topic, topic.settled)}")
        return topic.task(topic.settled)
    dialogue.say()
    options = [*(_answer(topic, aim) for aim in AIMS), "Leave it open."]
    chosen = dialogue.choice(options, AIMS.index(topic.settled) if topic.settled else len(AIMS))
    if chosen == len(AIMS):
        return None
    aim, time, entity = AIMS[chosen], "", ""
    if "future" in aim:
        time = _column(topic, "time", "Which column says when a row arose?", dialogue)
    if "new-entities" in aim:
        entity = _column(topic, "entity", "Which column says whom a row is about?", dialogue)
    return Task(aim, time or None, (entity,) if entity else ())


def _answer(topic: Topic, aim: tuple[Population, ...]) -> str:
    time, entity = topic.column("time"), topic.column("entity")
    later = "later dates" + (f" (`{time}`)" if time else "")
    new = "people or things that it has not seen" + (f" (`{entity}`)" if entity else "")
    return {
        ("future",): f"For {later}. A random split leaks.",
        ("new-entities",): f"For {new}. A split leaks if one is on both sides.",
        ("future", "new-entities"): "For both: later dates, and unseen people or things.",
        ("same-population",): "For more rows like these, from the same time and people. "
        "A random split is right.",
    }[tuple[str, ...](aim)]


def _column(topic: Topic, about: str, question: str, dialogue: Dialogue) -> str:
    likeliest = topic.column(about)
    names = list(dict.fromkeys(filter(None, [likeliest, *topic.candidates(about)])))
    dialogue.say(question)
    options = [*names, "Another one.", "None: the rows have no such column."]
    chosen = dialogue.choice(options, 0 if likeliest else len(options) - 1)
    if chosen != len(names):
        return [*names, "", ""][chosen]
    known = {name for script in topic.scripts for name in script.columns}
    while (name := dialogue.text("Its name")) not in known:
        if dialogue.agrees(
            f"`{name}` was not seen{did_you_mean(name, known) or '.'} Keep yours?", default=False
        ):
            break
    return name


def listed(names: list[str]) -> str:
    more = len(names) - _MOST_SHOWN
    return ", ".join(names[:_MOST_SHOWN]) + (f" and {more} more" if more > 0 else "")
