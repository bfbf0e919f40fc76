"""What would settle a statement that is not sound."""

from __future__ import annotations

import re
from collections.abc import Sequence

from splitlint.analysis.advice import advice_for, condition_for, library_model_for
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.coverage import LostTrail
from splitlint.analysis.questions import Question
from splitlint.audit.display_names import at, listed, new_ones, sentence_case
from splitlint.audit.records import Point, Remedy, RemedyKind, Snippet, verdict_of
from splitlint.base.findings import Finding
from splitlint.base.task import Population, Task
from splitlint.config.task import directive_text
from splitlint.domain.evidence import Evidence

SAME_POPULATION = "more rows of the same population"


def by_hand(action: str) -> Remedy:
    return Remedy("review", action)


def of_finding(finding: Finding) -> Remedy:
    kind: RemedyKind = "fix" if verdict_of(finding.confidence) == "leaking" else "review"
    action = _first_sentence(finding.suggestion)
    if finding.code == "SPL001":
        kind = "repair"
    elif kind == "review":
        action = f"Check a possible leak. If it is real: {action[:1].lower()}{action[1:]}"
    return Remedy(kind, action, sentence_case(finding.message), finding.location, (), finding)


def _first_sentence(text: str) -> str:
    ends = (match.end() for match in re.finditer(r"\.(?= [A-Z`])", text))
    return text[: next((end for end in ends if text[:end].count("`") % 2 == 0), None)]


def lost_point(lost: LostTrail) -> Point:
    reason, (place,) = sentence_case(lost.message), at(lost.site)
    remedy = Remedy("review", advice_for(lost), reason, place)
    if model := library_model_for(lost):
        action = f"Tell splitlint what {lost.subject} does, with a library model."
        snippet = Snippet(condition_for(lost), "toml", model)
        remedy = Remedy("describe", action, reason, place, (snippet,))
    return Point("unknown", reason, (place,), "SPL003", remedy=remedy)


def of_questions(questions: Sequence[Question]) -> Remedy:
    """Those about one split have the same answers, and any declaration closes them all."""
    first = questions[0]
    snippets = (
        Snippet(f"If i{text[1:]}{' (the split then leaks)' * leaks}", "python", _comment(task))
        for text, task, leaks in first.answers
    )
    action = f"Answer: {' And '.join(each.text for each in questions)}"
    signs = listed(sign.reason for each in questions for sign in each.evidence)
    reason = f"Then this split leaks. The signs: {signs}."
    return Remedy("answer", action, reason, at(first.site)[0], tuple(snippets))


def of_undeclared(time: Evidence | None, entity: Evidence | None, group: str | None) -> Remedy:
    """Every aim is offered, the likeliest first: code need show no sign of the true one."""
    when = time.column if time else ""
    who = entity.column if entity else group or ""
    likeliest: list[Population] = ["future"] if is_firm(time) else []
    if is_firm(entity) or group is not None:
        likeliest.append("new-entities")
    names = {"future": "later dates", "new-entities": new_ones(who)}
    aims: list[tuple[Population, ...]] = [("same-population",), ("future",), ("new-entities",)]
    snippets = []
    for predicts in dict.fromkeys(filter(None, (tuple(likeliest), *aims))):
        task = Task(
            predicts,
            when if "future" in predicts else None,
            (who,) if "new-entities" in predicts else (),
        )
        condition = f"If it is for {listed(names.get(aim, SAME_POPULATION) for aim in predicts)}"
        snippets.append(Snippet(condition, "python", _comment(task)))
    action = (
        f"Declare whether the model is for later dates, {new_ones(who)} or more such rows, "
        "in a `# splitlint: task` comment."
    )
    reason = (
        "The code does not show what the model is for, and that decides which split is right. "
        "The comment goes in the script that you run."
    )
    return Remedy("declare", action, reason, None, tuple(snippets))


def _comment(task: Task) -> str:
    def fits(column: str | None) -> bool:
        """A comment has one line, and its lists no way to quote a comma."""
        return bool(column and column.isprintable() and "," not in column and column[0] != "#")

    task = task._replace(
        time_column=task.time_column if fits(task.time_column) else None,
        entity_columns=tuple(filter(fits, task.entity_columns)),
    )
    return f"# splitlint: task {directive_text(task)}"
