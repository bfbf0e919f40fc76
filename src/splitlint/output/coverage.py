"""The lines after the summary: what was followed, and what only the user can say."""

from __future__ import annotations

import re

from splitlint.base.findings import Finding
from splitlint.config.settings import LOST_TRAIL, OPEN_QUESTION
from splitlint.output.report import Report, line_of
from splitlint.output.text import counted

_MOST_SHOWN = 3


def coverage_lines(report: Report) -> list[str]:
    sentences = []
    if total := len(report.scores):
        followed, their = sum(report.scores.values()), "its" if total == 1 else "their"
        sentences.append(f"Followed {followed:,} of {counted(total, 'score')} from {their} data.")
    if lost := report.remarks_of(LOST_TRAIL):
        places = ", ".join(map(_lost_at, lost[:_MOST_SHOWN]))
        more = len(lost) - _MOST_SHOWN
        rest = f" and {counted(more, 'other place')}, which --strict lists" if more > 0 else ""
        sentences.append(f"Lost the trail at {places}{rest}.")
    return [" ".join(sentences)] if sentences else []


def question_lines(report: Report) -> list[str]:
    questions = report.remarks_of(OPEN_QUESTION)
    distinct = list({each.message: each for each in reversed(questions)}.values())[::-1]
    if not distinct:
        return []
    lines = [
        f"{each.message} Then the split at {line_of(each.location)} leaks."
        for each in distinct[:_MOST_SHOWN]
    ]
    heading = counted(len(distinct), "question")
    if len(distinct) == 1:
        return [f"{heading}: {lines[0]}", "Answer it with `splitlint init`."]
    heading += f", of which the first {_MOST_SHOWN}" * (len(distinct) > _MOST_SHOWN)
    return [f"{heading}:", *(f"  {each}" for each in lines), "Answer them with `splitlint init`."]


def _lost_at(remark: Finding) -> str:
    named = re.search(r"`[^`]+`", remark.message)
    return line_of(remark.location) + (f" ({named[0]})" if named else "")
