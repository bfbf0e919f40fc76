"""One self-contained page, without scripts, that makes no request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from splitlint import __version__
from splitlint.audit.formats import phrases
from splitlint.audit.graph import layout
from splitlint.audit.records import QUESTIONS, SIGNS, VERDICTS, Audit
from splitlint.base.catalog import all_rules
from splitlint.base.findings import Edit, Fix, Location
from splitlint.base.paths import shown_path
from splitlint.engine.originals import Originals
from splitlint.output.text import counted, printable
from splitlint.sources.document import Document

_MOST_LINES = 6
_LONGEST_LINE = 240


class _Line(NamedTuple):
    """A line of code, in which `marked` is what is pointed at."""

    number: int
    before: str
    marked: str = ""
    after: str = ""


class _Hunk(NamedTuple):
    location: Location
    lines: list[tuple[str, str]]  # Each with its sign.


def render(audit: Audit, originals: Originals) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(
        QUESTIONS=QUESTIONS,
        SIGNS=SIGNS,
        phrases=phrases,
        layout=layout,
        counted=counted,
        printable=printable,
        shown_path=shown_path,
        breakable=_breakable,
        excerpt=partial(_excerpt, originals),
        hunks=partial(_hunks, originals),
    )
    designs = [(file, each) for file in audit.files for each in file.designs if not each.is_repeat]
    designs.sort(key=lambda entry: (-VERDICTS.index(entry[1].verdict), entry[1].number))
    rules = [all_rules()[code] for code in sorted(_codes(audit))]
    page = environment.get_template("page.html")
    text = page.render(audit=audit, designs=designs, rules=rules, version=__version__) + "\n"
    return text.encode("ascii", "xmlcharrefreplace").decode()  # Whatever stdout's encoding is.


def _codes(audit: Audit) -> set[str]:
    found = set()
    for file in audit.files:
        points = [point for each in file.designs for e in each.answers for point in e.points]
        uses = [*file.other_uses, *(use for each in file.designs for use in each.uses)]
        found |= {point.code for point in (*points, *file.problems, *file.remarks)}
        found |= {e.remedy.finding.code for e in points if e.remedy and e.remedy.finding}
        found |= {code for use in uses for code in use.codes}
    return found - {""}


def _breakable(name: str) -> list[str]:
    """The runs of a name between which a line may break."""
    return re.split(r"(?<=[a-z_.])(?=[A-Z])|(?<=[_.(])(?=[a-z])", name)


def _visible(value: object) -> object:
    """Escaping stops markup; this shows controls and direction overrides. Markup is no `str`."""
    return printable(value.expandtabs(4)) if type(value) is str else value


def _excerpt(originals: Originals, location: Location, context: int = 0) -> Iterator[_Line]:
    lines = originals.lines(location)
    first = max(location.line - context, 1)
    last = min(location.end_line + context, location.line + _MOST_LINES - 1, len(lines))
    shown = [text for text in lines[first - 1 : last] if text.strip()]
    indent = min((len(text) - len(text.lstrip()) for text in shown), default=0)
    for number in range(first, last + 1):
        text = lines[number - 1]
        start = location.column - 1 if number == location.line else len(text) - len(text.lstrip())
        end = location.end_column - 1 if number == location.end_line else len(text)
        runs = [text[indent:start], text[start:end], text[end:]]
        if not location.line <= number <= location.end_line:
            runs = [text[indent:]]
        yield _Line(number, *(phrases.shortened(run, _LONGEST_LINE) for run in runs))


def _hunks(originals: Originals, fix: Fix) -> Iterator[_Hunk]:
    for path in dict.fromkeys(edit.location.path for edit in fix.edits):
        edits = [edit for edit in fix.edits if edit.location.path == path]
        yield from _file_hunks(originals, path, edits)


def _file_hunks(originals: Originals, path: str, edits: Iterable[Edit]) -> Iterator[_Hunk]:
    document = originals.document(path)
    for cell, source in document.edited_sources(edits).items():
        old, new = document.lines(cell), Document(document.path, {cell: source}).lines(cell)
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(2):
            lines = []
            for tag, old_start, old_end, new_start, new_end in group:
                lines += [(" " if tag == "equal" else "-", text) for text in old[old_start:old_end]]
                lines += [("+", text) for text in new[new_start:new_end] if tag != "equal"]
            line = group[0][1] + 1
            yield _Hunk(Location(path, cell, line, 1, line, 1), lines)
