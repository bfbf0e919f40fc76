"""For a pull request or a job summary, with the data flow as a Mermaid diagram."""

from __future__ import annotations

import re
from collections.abc import Iterator

from splitlint.audit.formats import phrases
from splitlint.audit.records import (
    QUESTIONS,
    SIGNS,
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
    blocks = ["# Validation audit", _prose(phrases.summary(audit))]
    blocks += [f"**Error:** {_code(error)}" for error in audit.errors]
    if len(audit.files) > 1:
        blocks.append("\n".join(_overview(audit)))
    blocks += [block for file in audit.files for block in _file(file)]
    return "\n\n".join(blocks) + "\n"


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


def _overview(audit: Audit) -> Iterator[str]:
    yield _row("File", "Scores", *QUESTIONS.values())
    yield _row(*["---"] * (len(QUESTIONS) + 2))
    for file in audit.files:
        verdicts = (_verdict(file.verdict_on(question)) for question in QUESTIONS)
        yield _row(_code(shown_path(file.path)), phrases.extent(file), *verdicts)


def _file(file: FileAudit) -> Iterator[str]:
    yield f"## {_code(shown_path(file.path))}: {_verdict(file.verdict)}"
    yield from (f"> {_point(problem, file)}" for problem in file.problems)
    if file.designs:
        yield _fenced("mermaid", "\n".join(_diagram(file.graph)))
    elif not file.problems:
        yield phrases.NO_SCORE
    for number, design in enumerate(file.designs, 1):
        yield f"### {number}. {_prose(design.title)}: {_verdict(design.verdict)}"
        yield from (_uses(design.uses, file), "\n".join(_answers(design, file)))
    if file.other_uses:
        yield from ("### Other uses of models", phrases.OTHER_USES, _uses(file.other_uses, file))
    if file.findings:
        yield from ("### Findings", "\n".join(_findings(file)))
    if file.blind_spots:
        yield "### Where the analysis lost track"
    for spot in file.blind_spots:
        place = _plain(phrases.where(spot.location, file))
        yield f"At {place}: {_prose(spot.text)} {_prose(spot.advice)}"
        if spot.configuration:
            yield _fenced("toml", spot.configuration)
    if file.declarations:
        yield from ("### Declare the task", phrases.UNDECLARED)
    for condition, comment in file.declarations:
        yield from (f"{_prose(condition)}:", _fenced("python", comment))


def _uses(uses: tuple[ModelUse, ...], file: FileAudit) -> str:
    return "\n".join(
        f"- {_prose(phrases.use_text(use))} ({_plain(phrases.use_place(use, file))})"
        for use in uses
    )


def _answers(design: Design, file: FileAudit) -> Iterator[str]:
    yield from (_row("Question", "Verdict", "Why"), _row(*["---"] * 3))
    for answer in design.answers:
        signs = SIGNS if len(answer.points) > 1 else {}
        why = (f"{signs.get(p.verdict, '')} {_point(p, file)}".lstrip() for p in answer.points)
        yield _row(QUESTIONS[answer.question], _verdict(answer.verdict), "<br>".join(why))


def _point(point: Point, file: FileAudit) -> str:
    place = ", ".join(filter(None, (point.code, phrases.wheres(point.locations, file))))
    return _prose(phrases.statement(point)) + (f" ({_plain(place)})" if place else "")


def _findings(file: FileAudit) -> Iterator[str]:
    for noted in file.findings:
        finding = noted.finding
        place = _plain(phrases.where(finding.location, file))
        yield (
            f"- **{finding.code}** at {place} ({phrases.qualifiers(noted)}): "
            f"{_prose(finding.message)}. {_prose(finding.suggestion)}"
        )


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
