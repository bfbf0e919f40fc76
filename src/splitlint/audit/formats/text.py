"""For the terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterator

from splitlint.audit.formats import phrases
from splitlint.audit.records import QUESTIONS, Audit, Design, FileAudit, Verdict
from splitlint.base.paths import shown_path
from splitlint.output.text import Paint, painter, printable

_COLORS = {"sound": "green", "unknown": "yellow", "leaking": "red"}
_NARROWEST, _WIDEST = 60, 110
_VERDICT_WIDTH = 9


def render(audit: Audit, color: bool) -> str:
    paint = painter(color)
    lines = [line for file in audit.files for line in _file(file, paint)]
    return "\n".join([*lines, phrases.summary(audit), ""])


def _wrapped(text: str, indent: int) -> list[str]:
    columns = min(max(shutil.get_terminal_size((100, 0)).columns, _NARROWEST), _WIDEST)
    lines = textwrap.wrap(
        printable(text), columns - indent, break_long_words=False, break_on_hyphens=False
    )
    return [" " * indent + line for line in lines]


def _judged(verdict: Verdict, text: str, indent: int, paint: Paint) -> list[str]:
    first, *rest = _wrapped(text, indent + _VERDICT_WIDTH)
    word = paint(verdict.ljust(_VERDICT_WIDTH), fg=_COLORS[verdict])
    return [" " * indent + word + first.lstrip(), *rest]


def _heading(text: str, verdict: Verdict, paint: Paint) -> str:
    return f"{paint(printable(text), bold=True)}: {paint(verdict, fg=_COLORS[verdict], bold=True)}"


def _file(file: FileAudit, paint: Paint) -> Iterator[str]:
    yield f"{_heading(shown_path(file.path), file.verdict, paint)} ({phrases.extent(file)})"
    for problem in file.problems:
        yield from _wrapped(_placed(problem.text, phrases.wheres(problem.locations, file)), 2)
    if not file.designs and not file.problems:
        yield from _wrapped(phrases.NO_SCORE, 2)
    for number, design in enumerate(file.designs, 1):
        yield from ("", f"  {_heading(f'{number}. {design.title}', design.verdict, paint)}")
        yield from _design(design, file, paint)
    for title, lines in (
        ("Other uses of models, not judged", _other_uses(file)),
        ("Findings", _findings(file)),
        ("Where the analysis lost track", _blind_spots(file)),
        (phrases.UNDECLARED, _declarations(file)),
    ):
        if section := list(lines):
            yield from ("", f"  {paint(title, bold=True)}", *section)
    yield ""


def _placed(text: str, place: str) -> str:
    return f"{text} ({place})" if place else text


def _design(design: Design, file: FileAudit, paint: Paint) -> Iterator[str]:
    for use in design.uses:
        yield from _wrapped(_placed(phrases.use_text(use), phrases.use_place(use, file)), 5)
    for answer in design.answers:
        yield f"     {_heading(QUESTIONS[answer.question], answer.verdict, paint)}"
        for point in answer.points:
            place = ", ".join(filter(None, (point.code, phrases.wheres(point.locations, file))))
            text = _placed(phrases.statement(point), place)
            is_alone = len(answer.points) == 1
            yield from _wrapped(text, 7) if is_alone else _judged(point.verdict, text, 7, paint)


def _other_uses(file: FileAudit) -> Iterator[str]:
    for use in file.other_uses:
        yield from _wrapped(_placed(phrases.use_text(use), phrases.use_place(use, file)), 4)


def _findings(file: FileAudit) -> Iterator[str]:
    for noted in file.findings:
        finding = noted.finding
        place = phrases.where(finding.location, file)
        yield from _wrapped(f"{finding.code} at {place} ({phrases.qualifiers(noted)})", 4)
        yield from _wrapped(f"{finding.message}. {finding.suggestion}", 6)


def _blind_spots(file: FileAudit) -> Iterator[str]:
    for spot in file.blind_spots:
        yield from _wrapped(f"{phrases.where(spot.location, file)}: {spot.text} {spot.advice}", 4)
        yield from (f"      {printable(line)}" for line in spot.configuration.splitlines())


def _declarations(file: FileAudit) -> Iterator[str]:
    for condition, comment in file.declarations:
        yield from (*_wrapped(f"{condition}:", 4), f"      {comment}")
