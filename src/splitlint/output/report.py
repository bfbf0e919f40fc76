"""What every format is given, and the ways in which they say where a finding is."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path

from splitlint.base.findings import SEVERITIES, Finding, Location
from splitlint.base.paths import shown_path
from splitlint.engine.originals import Originals
from splitlint.output.text import painter, printable


class Report:
    def __init__(
        self,
        findings: Sequence[Finding],
        files_checked: int,
        originals: Originals,
        *,
        color: bool = False,
        errors: Sequence[str] = (),
        remarks: Sequence[Finding] = (),
        scores: Mapping[str, bool] | None = None,
    ) -> None:
        self.findings = findings
        self.files_checked = files_checked
        self.originals = originals
        self.errors = errors  # Why the run is incomplete, if it is.
        self.remarks = remarks
        self.scores = scores or {}  # Whether each was followed from its data.
        self.paint = painter(color)
        self._repository_paths: dict[str, str] = {}

    def render(self, output_format: str) -> str:
        text: str = import_module(f"splitlint.output.{output_format}").render(self)
        return text

    def remarks_of(self, code: str) -> list[Finding]:
        return [each for each in self.remarks if each.code == code]

    def worst_first(self) -> list[tuple[Finding, str]]:
        """Each finding with its fingerprint, for services that show only the first few."""
        pairs = zip(self.findings, self.fingerprints(), strict=True)
        return sorted(pairs, key=lambda pair: by_harm(pair[0]))

    def in_file(self, location: Location) -> Location:
        """The place in the file on disk. In a notebook that is whole lines of JSON."""
        if location.cell is None:
            return location
        document = self.originals.document(location.path)
        first, last = (
            document.json_line(location.cell, line) for line in (location.line, location.end_line)
        )
        return Location(location.path, None, first, 1, last, 1)

    def repository_path(self, path: str) -> str:
        """As a code host knows the file: from the repository's root, with links resolved."""
        if path not in self._repository_paths:
            self._repository_paths[path] = shown_path(os.path.realpath(path), self._repository)
        return self._repository_paths[path]

    def fingerprints(self) -> list[str]:
        """One for each finding, all different, and independent of line numbers."""
        from splitlint.engine.fingerprints import fingerprint
        from splitlint.sources.contents import digest

        seen: Counter[str] = Counter()
        hashes = []
        for finding in self.findings:
            path = self.repository_path(finding.location.path)
            key = f"{path!a} {finding.code} {fingerprint(finding.location, self.originals)}"
            seen[key] += 1
            hashes.append(digest(f"{key} {seen[key]}".encode()))
        return hashes

    @cached_property
    def _repository(self) -> Path:
        here = Path.cwd()
        # A CI job's checkout need not hold `.git`.
        workspace = os.environ.get("GITHUB_WORKSPACE") or os.environ.get("CI_PROJECT_DIR")
        named = Path(workspace).resolve() if workspace else None
        roots = (f for f in (here, *here.parents) if f == named or os.path.lexists(f / ".git"))
        return next(roots, here)


def by_harm(finding: Finding) -> int:
    """A sort key that puts errors first."""
    return -SEVERITIES.index(finding.severity)


def position(location: Location) -> str:
    cell = "" if location.cell is None else f"cell {location.cell}:"
    return f"{cell}{location.line}:{location.column}"


def place(location: Location) -> str:
    return f"{shown_path(location.path)}:{position(location)}"


def line_of(location: Location) -> str:
    return place(location).rpartition(":")[0]


def with_cell(message: str, location: Location) -> str:
    """For formats whose own line number is one of JSON."""
    if location.cell is None:
        return message
    return f"cell {location.cell}, line {location.line}: {message}"


def story(finding: Finding) -> str:
    """The whole finding as plain lines, for formats that have a single text field."""
    lines = [f"{place(finding.location)}: {finding.code} {finding.message}"]
    if finding.suggestion:  # Ahead of the list, which a reader may cut short.
        lines.append(f"help: {finding.suggestion}")
    lines += [f"see {place(item.location)}: {item.message}" for item in finding.related]
    return "\n".join(map(printable, lines))
