"""For the terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterator

from splitlint.audit.formats import phrases
from splitlint.audit.records import QUESTIONS, Action, Audit, Design, FileAudit, Verdict
from splitlint.base.paths import shown_path
from splitlint.output.text import Paint, painter, printable

_COLORS = {"sound": "green", "unknown": "yellow", "leaking": "red"}
_NARROWEST, _WIDEST = 60, 110
_VERDICT_WIDTH = 9


def render(audit: Audit, color: bool) -> str:
    paint = painter(color)
    lines = [_heading(audit.project, audit.verdict, paint), phrases.headline(audit), ""]
    if audit.actions:
        lines += [paint("Things to do", bold=True), ""]
    lines += (line for action in audit.actions.values() for line in _action(action, paint))
    lines += (line for file in audit.worst_first for line in _file(file, audit, paint))
    return "\n".join([*lines, *_closing(audit), ""])


def render_summary(audit: Audit, color: bool) -> str:
    paint = painter(color)
    lines = []
    for score in audit.scores:
        word = paint(score.verdict.ljust(_VERDICT_WIDTH), fg=_COLORS[score.verdict])
        place, text = phrases.where(score.use.location), phrases.use_text(score.use)
        parts = (place, text, phrases.obstacle(score, audit))
        lines.append(word + printable(" | ".join(filter(None, parts))))
    return "\n".join([*lines, *_closing(audit), ""])


def _closing(audit: Audit) -> Iterator[str]:
    """A terminal shows the end of what was printed."""
    yield phrases.summary(audit)
    if first := next(iter(audit.actions.values()), None):
        yield printable(f"First, at {phrases.action_place(first)}: {first.remedy.action}")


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


def _action(action: Action, paint: Paint) -> Iterator[str]:
    first, *rest = _wrapped(action.remedy.action, 5)
    yield from (paint(line, bold=True) for line in (f"{action.number:>3}. {first.lstrip()}", *rest))
    for place in action.places:
        yield from _wrapped(f"{phrases.place_text(place)}: {place.reason}", 5)
    groups = ", ".join(f"no. {number}" for number in action.designs)
    yield from _wrapped(f"{_placed(phrases.effect(action), groups)}. {phrases.how(action)}", 5)
    for condition, _, text in action.remedy.snippets:
        yield from _wrapped(f"{condition}:", 5)
        yield from (f"       {printable(line)}" for line in text.splitlines())
    yield ""


def _file(file: FileAudit, audit: Audit, paint: Paint) -> Iterator[str]:
    yield f"{_heading(shown_path(file.path), file.verdict, paint)} ({phrases.extent(file)})"
    for problem in file.problems:
        yield from _wrapped(_placed(problem.text, phrases.point_place(problem, file, audit)), 2)
    if not file.designs and not file.problems:
        yield from _wrapped(phrases.NO_SCORE, 2)
    for design in file.designs:
        yield from (
            "",
            f"  {_heading(f'No. {design.number}. {design.title}', design.verdict, paint)}",
        )
        if design.is_repeat:
            yield "     As told above."
        else:
            yield from _design(design, file, audit, paint)
    if file.other_uses:
        yield from ("", f"  {paint('Other uses of models, not judged', bold=True)}")
    for use in file.other_uses:
        yield from _wrapped(_placed(phrases.use_text(use), phrases.use_place(use, file)), 4)
    yield ""


def _placed(text: str, place: str) -> str:
    return f"{text} ({place})" if place else text


def _design(design: Design, file: FileAudit, audit: Audit, paint: Paint) -> Iterator[str]:
    for use in design.uses:
        yield from _wrapped(_placed(phrases.use_text(use), phrases.use_place(use, file)), 5)
    for answer in design.answers:
        yield f"     {_heading(QUESTIONS[answer.question], answer.verdict, paint)}"
        for point in answer.points:
            text = _placed(phrases.statement(point), phrases.point_place(point, file, audit))
            is_alone = len(answer.points) == 1
            yield from _wrapped(text, 7) if is_alone else _judged(point.verdict, text, 7, paint)
