"""Wording that all formats share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from splitlint.audit.display_names import listed
from splitlint.audit.records import (
    VERDICTS,
    Action,
    Audit,
    FileAudit,
    ModelUse,
    Place,
    Point,
    Score,
)
from splitlint.base.findings import Location
from splitlint.base.paths import shown_path
from splitlint.output.text import counted, width

FIRST_ACTIONS = 5  # As many as a first screen holds.
NO_SCORE = "No score on held-out rows was found in this file, so nothing here can be called sound."
OTHER_USES = "These give no score on unseen rows, and have no verdict."
LEGEND = {
    "leaking": "`splitlint check` reports a leak that spoils it",
    "unknown": "shown neither way",
    "sound": "followed from its data, with no fault",
}
APPLICABILITY = {
    "safe": "`splitlint check --fix` applies it. Only the scores change.",
    "unsafe": "More than the scores may change, so read it first. "
    "`splitlint check --fix --unsafe-fixes` applies it.",
}
_DECLARING = (
    "Put the true line in the script that you run, or answer in `splitlint init`. Only a "
    "declaration can turn a suspected leak sound, and splitlint believes it: a false one hides "
    "the leak."
)
_HOW = {
    "answer": _DECLARING,
    "declare": _DECLARING,
    "describe": "Add it to `pyproject.toml`; in `splitlint.toml`, leave out `tool.splitlint.`. "
    "splitlint believes it, so if the call does anything else, give it another role.",
    "review": "No declaration or library model can settle this.",
}


def headline(audit: Audit) -> str:
    """Can these scores be trusted?"""
    counts, total = Counter(score.verdict for score in audit.scores), len(audit.scores)

    def share(count: int) -> str:
        if total == 1:
            return "The one score"
        return f"All {total:,} scores" if count == total else f"{count:,} of {total:,} scores"

    if leaking := counts["leaking"]:
        return f"{share(leaking)} {'is' if leaking == 1 else 'are'} spoiled by a leak."
    if audit.verdict == "leaking":
        return "A leak was found, though no score was tied to it."
    if counts["unknown"] == total > 1:
        return f"No leak was found, but none of the {total:,} scores can be vouched for."
    if counts["unknown"]:
        return f"No leak was found, but {share(counts['unknown']).lower()} cannot be vouched for."
    if audit.errors or any(file.problems for file in audit.files):
        return "No leak was found, but some of the code was not analysed."
    if not total:
        return "No score on held-out rows was found, so there is nothing to vouch for."
    return f"{share(total)} can be trusted, as far as code can show."


def summary(audit: Audit) -> str:
    counts = Counter(score.verdict for score in audit.scores)
    files = counted(len(audit.files) + len(audit.without_models), "file")
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in reversed(VERDICTS))
    text = f"{counted(counts.total(), 'score')} in {files}{f': {tally}' if counts else ''}."
    if partial := sum(bool(file.problems) for file in audit.files):
        text += f" {counted(partial, 'file')} could not be analysed in full."
    return text


def effect(action: Action) -> str:
    """What doing it gains."""
    scores, cleared = action.scores, action.cleared
    if not scores:
        return "Bears on no score that was seen"
    if action.remedy.kind == "fix":
        leaks = "this leak" if len(action.places) == 1 else "these leaks"
        return f"Clears {leaks} from {counted(scores, 'score')}"
    if action.remedy.kind == "review":
        return f"Bears on {counted(scores, 'score')}"
    if cleared == scores:
        return f"Settles {counted(scores, 'score')}"
    return f"Needed for {counted(scores, 'score')}" + (f", and settles {cleared:,}" * bool(cleared))


def how(action: Action) -> str:
    """What is left to say after the action itself."""
    remedy = action.remedy
    rest = remedy.finding.suggestion.partition(remedy.action[-30:])[2] if remedy.finding else ""
    return " ".join(filter(None, (rest.strip(), _HOW.get(remedy.kind))))


def qualifiers(place: Place) -> str:
    finding = place.finding
    if not finding or finding.code == "SPL001":
        return ""
    standing = "" if place.standing == "reported" else f", {place.standing}"
    return f"{finding.severity}, {finding.confidence} confidence{standing}"


def place_text(place: Place) -> str:
    code = f"{place.finding.code} at " if place.finding else ""
    return code + where(place.location) + f" ({qualifiers(place)})" * bool(qualifiers(place))


def action_place(action: Action) -> str:
    more = len(action.places) - 1
    return where(action.places[0].location) + f" and {counted(more, 'more place')}" * bool(more)


def extent(file: FileAudit) -> str:
    if file.problems and not file.designs:
        return "not analysed"
    scores = counted(file.score_count, "score") if file.designs else "no score found"
    return f"{scores}, partly analysed" if file.problems else scores


def where(location: Location, file: FileAudit | None = None) -> str:
    """With a path unless it lies in this file."""
    line = f"line {location.line}"
    line = line if location.cell is None else f"cell {location.cell}, {line}"
    return line if file and location.path == file.path else f"{shown_path(location.path)}, {line}"


def wheres(locations: Sequence[Location], file: FileAudit) -> str:
    return listed(where(location, file) for location in locations)


def statement(point: Point) -> str:
    only = f" For {listed(f'`{model}`' for model in point.models)}." if point.models else ""
    return point.text + only


def point_place(point: Point, file: FileAudit, audit: Audit) -> str:
    action = audit.action_for(point)
    parts = (point.code, wheres(point.locations, file), action and f"see to-do {action.number}")
    return ", ".join(filter(None, parts))


def use_text(use: ModelUse) -> str:
    metrics = listed(f"`{name}`" if name.isidentifier() else name for name in use.metrics)
    model = use.model if " " in use.model else f"`{use.model}`"
    if use.kind == "training-score":
        return f"{model}: {metrics} on {use.rows}, seen in training"
    return f"{model}: {metrics} on {use.rows}" if metrics else f"{model}: predicts {use.rows}"


def use_place(use: ModelUse, file: FileAudit) -> str:
    return where(use.location, file) + (f", from {where(use.calls[0], file)}" if use.calls else "")


def obstacle(score: Score, audit: Audit) -> str:
    """The weightiest reason why a score is not sound, in a few words."""
    actions = audit.actions_for(score.use)
    if not actions:
        return ""
    remedy = actions[0].remedy
    if remedy.kind == "fix" and remedy.finding:
        text = f"{remedy.finding.code} at {action_place(actions[0])}"
    else:
        text = "The task is not declared." if remedy.kind == "declare" else remedy.action
    return text + f" ({len(actions) - 1} more to do)" * (len(actions) > 1)


def spans(text: str) -> list[tuple[str, bool]]:
    """The runs of a text, each with whether it is code."""
    runs = text.split("`")
    if len(runs) % 2 == 0:  # A name holds a backtick of its own.
        return [(text, False)]
    return [(run, index % 2 == 1) for index, run in enumerate(runs) if run]


def shortened(text: str, columns: int) -> str:
    if width(text) <= columns:
        return text
    text = text[: columns - 1]
    while width(text) >= columns:
        text = text[:-1]
    return f"{text}…"
