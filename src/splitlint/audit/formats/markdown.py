"""For a pull request or a job summary, with the data flow as a Mermaid diagram."""

from __future__ import annotations

import re
from collections.abc import Iterator

from splitlint.audit.formats import phrases
from splitlint.audit.records import (
    QUESTIONS,
    SIGNS,
    Action,
    Audit,
    Design,
    FileAudit,
    Graph,
    ModelUse,
    Point,
    Verdict,
)
from splitlint.base.paths import shown_path
from splitlint.output.text import printable

_SHAPES = {"source": "[({})]", "split": "{{{{{}}}}}", "score": "([{}])", "model": "[[{}]]"}
_STROKES = {"leaking": "stroke:#d1242f,stroke-width:3px", "unknown": "stroke-dasharray:5 4"}
_LONGEST_LABEL = 40


def render(audit: Audit) -> str:
    blocks = list(_opening(audit, "#"))
    if audit.actions:
        blocks.append("## Things to do")
    blocks += [block for action in audit.actions.values() for block in _action(action)]
    blocks += [block for file in audit.worst_first for block in _file(file, audit)]
    return "\n\n".join(blocks) + "\n"


def render_summary(audit: Audit) -> str:
    blocks = list(_opening(audit, "###"))
    rows = (
        _row(
            _verdict(score.verdict),
            _plain(phrases.where(score.use.location)),
            _prose(phrases.use_text(score.use)),
            _prose(phrases.obstacle(score, audit)),
        )
        for score in audit.scores
    )
    if audit.scores:
        head = _row("Verdict", "Place", "Score", "In the way"), _row(*["---"] * 4)
        blocks.append("\n".join([*head, *rows]))
    return "\n\n".join(blocks) + "\n"


def _opening(audit: Audit, level: str) -> Iterator[str]:
    yield f"{level} Validation audit of {_plain(audit.project)}: {_verdict(audit.verdict)}"
    yield f"{phrases.headline(audit)} {phrases.summary(audit)}"
    yield from (f"**Error:** {_code(error)}" for error in audit.errors)
    if first := list(audit.actions.values())[: phrases.FIRST_ACTIONS]:
        yield "\n".join(
            f"{each.number}. {_prose(each.remedy.action)} "
            f"({_plain(phrases.action_place(each))}. {phrases.effect(each)}.)"
            for each in first
        )


def _plain(text: str) -> str:
    # As character references, which mean the same in a table, a heading and HTML.
    return re.sub(r"[\\`*_\[\]<>&|~$!#@]", lambda match: f"&#{ord(match[0])};", printable(text))


def _code(text: str) -> str:
    return f"<code>{_plain(text)}</code>" if re.search("[`|]", text) else f"`{printable(text)}`"


def _prose(text: str) -> str:
    return "".join(_code(run) if is_code else _plain(run) for run, is_code in phrases.spans(text))


def _fenced(language: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _verdict(verdict: Verdict) -> str:
    return f"{SIGNS[verdict]} {'**leaking**' if verdict == 'leaking' else verdict}"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _action(action: Action) -> Iterator[str]:
    yield f"### {action.number}. {_prose(action.remedy.action)}"
    yield "\n".join(f"- {_plain(phrases.place_text(e))}: {_prose(e.reason)}" for e in action.places)
    groups = ", ".join(f"no. {number}" for number in action.designs)
    effect = phrases.effect(action) + f" ({groups})" * bool(groups)
    yield f"{effect}. {_prose(phrases.how(action))}".rstrip()
    for condition, language, text in action.remedy.snippets:
        yield from (f"{_prose(condition)}:", _fenced(language, text))


def _file(file: FileAudit, audit: Audit) -> Iterator[str]:
    yield f"## {_code(shown_path(file.path))}: {_verdict(file.verdict)}"
    yield from (f"> {_point(problem, file, audit)}" for problem in file.problems)
    if file.designs:
        yield _fenced("mermaid", "\n".join(_diagram(file.graph)))
    elif not file.problems:
        yield phrases.NO_SCORE
    for design in file.designs:
        yield f"### No. {design.number}. {_prose(design.title)}: {_verdict(design.verdict)}"
        if design.is_repeat:
            yield "As told above."
        else:
            yield from (_uses(design.uses, file), "\n".join(_answers(design, file, audit)))
    if file.other_uses:
        yield from ("### Other uses of models", phrases.OTHER_USES, _uses(file.other_uses, file))


def _uses(uses: tuple[ModelUse, ...], file: FileAudit) -> str:
    return "\n".join(
        f"- {_prose(phrases.use_text(use))} ({_plain(phrases.use_place(use, file))})"
        for use in uses
    )


def _answers(design: Design, file: FileAudit, audit: Audit) -> Iterator[str]:
    yield from (_row("Question", "Verdict", "Why"), _row(*["---"] * 3))
    for answer in design.answers:
        signs = SIGNS if len(answer.points) > 1 else {}
        why = (f"{signs.get(p.verdict, '')} {_point(p, file, audit)}" for p in answer.points)
        cell = "<br>".join(map(str.lstrip, why))
        yield _row(QUESTIONS[answer.question], _verdict(answer.verdict), cell)


def _point(point: Point, file: FileAudit, audit: Audit) -> str:
    place = phrases.point_place(point, file, audit)
    return _prose(phrases.statement(point)) + (f" ({_plain(place)})" if place else "")


def _label(*lines: str) -> str:
    """Mermaid reads markup even between quotes, but not in its own character references."""
    cut = (phrases.shortened(printable(line), _LONGEST_LABEL) for line in lines if line)
    escaped = (re.sub(r"[^A-Za-z0-9 ,]", lambda m: f"#{ord(m[0])};", line) for line in cut)
    return f'"{"<br>".join(escaped)}"'


def _diagram(graph: Graph) -> Iterator[str]:
    yield "flowchart LR"
    for index, node in enumerate(graph.nodes):
        verdict = f"{SIGNS[node.verdict]} {node.verdict}" if node.verdict else ""
        label = _label(node.title, node.detail, verdict)
        yield f"  n{index}{_SHAPES.get(node.kind, '[{}]').format(label)}"
        if node.verdict in _STROKES:
            yield f"  style n{index} {_STROKES[node.verdict]}"
    for index, edge in enumerate(graph.edges):
        label = f"|{_label(edge.label)}|" if edge.label else ""
        yield f"  n{edge.start} {'==>' if edge.leaks else '-->'}{label} n{edge.end}"
        if edge.leaks:
            yield f"  linkStyle {index} {_STROKES['leaking']}"
