"""Reads `*.twins` files."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from twins.programs import findings_in, imports_for

TESTS = Path(__file__).parent.parent
MARKS = re.compile(r"  # (SPL\d{3}(?: [a-z]+)*(?:, SPL\d{3}(?: [a-z]+)*)*)$")
HEADER = re.compile(
    r"=== (?P<name>\S+)(?: only=(?P<only>\S+))?(?P<missed> missed)?"
    r"(?: silent| low=(?P<low>SPL\d{3}(?:,SPL\d{3})*))?"
)


class Program(NamedTuple):
    """One side of a pair, as the linter sees it: with its imports and without its marks."""

    label: str
    files: dict[str, str]
    only: str | None
    origins: dict[tuple[str, int], int]  # For a file and line, the line of the twins file.

    def findings(self):
        return findings_in(self.files, self.only)

    def origin_of(self, finding):
        return self.origins.get((finding.file, finding.line), 0)


class Twins(NamedTuple):
    path: Path
    line: int
    name: str
    only: str | None
    is_missed: bool
    low_in_clean: list[str]
    shared: dict[int, str]  # The lines above the file's first header, by number.
    body: dict[int, str]

    @property
    def label(self):
        family = self.path.parent.name
        return f"{'libraries' if family == 'samples' else family}/{self.path.stem}:{self.name}"

    @property
    def marks(self):
        """Each as its line's number and its text."""
        return sorted(
            (number, mark)
            for number, line in self.body.items()
            if (found := MARKS.search(line))
            for mark in found[1].split(", ")
        )

    @property
    def sides(self):
        """A program without marks is a lone look-alike."""
        return ["leaky", "clean"] if self.marks else ["clean"]

    def program(self, side):
        own, other = {"leaky": "-+", "clean": "+-"}[side]
        lines, name = {}, "main.py"
        for number, line in (self.shared | self.body).items():
            if line.startswith(other):
                continue
            line = MARKS.sub("", line.removeprefix(own))
            if line.startswith(">>> "):
                name = line.removeprefix(">>> ")
                lines[name] = {}
            else:
                lines.setdefault(name, {})[number] = line
        files, origins = {}, {}
        for name, numbered in lines.items():
            text = "".join(f"{line}\n" for line in numbered.values())
            imports = imports_for(text) if name.endswith(".py") else ""
            files[name] = imports + text
            first = imports.count("\n") + 1
            origins |= {(name, line): origin for line, origin in enumerate(numbered, first)}
        return Program(f"{self.label}-{side}", files, self.only, origins)


def read(path):
    found = []
    lines = shared = {}
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if not line.startswith("==="):
            lines[number] = line
            continue
        header = HEADER.fullmatch(line)
        if not header:
            raise ValueError(f"{path}:{number}: not `=== NAME [only=FILE] [missed] silent|low=…`")
        lines = {}
        name, only, missed, low = header.groups()
        codes = low.split(",") if low else []
        found.append(Twins(path, number, name, only, bool(missed), codes, shared, lines))
    return found


@cache
def all_twins(area="*"):
    """Those below `tests/AREA/samples`."""
    return [
        each for path in sorted(TESTS.glob(f"{area}/samples/**/*.twins")) for each in read(path)
    ]
