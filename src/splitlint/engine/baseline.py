"""A file of known findings, which a run then leaves out."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from splitlint.base.findings import Finding
from splitlint.base.paths import absolute_path, shown_path
from splitlint.config.settings import ConfigError
from splitlint.config.tables import within
from splitlint.config.values import read_file, read_flag, read_table, read_text, read_texts
from splitlint.engine.entries import Entry, claims, entries_of, uncovered
from splitlint.engine.originals import Originals
from splitlint.sources.writing import write_atomically

FORMAT = 2
_FORMAT_KEY = "splitlint-baseline"


class Baseline:
    """The paths in its entries are relative to its own folder."""

    def __init__(self, path: Path, entries: Sequence[Entry] = ()) -> None:
        self.path = path
        self.entries = sorted(entries, key=_row)
        self._folder = absolute_path(path).parent

    @classmethod
    def read(cls, path: Path) -> Baseline:
        """Raises `ConfigError`."""
        with within(shown_path(path)):
            if not path.exists():
                raise ConfigError("there is no such baseline; --write-baseline makes one")
            text = read_file(path)
            return cls(path, _read_entries(text) if text.strip() else ())

    def new_findings(self, findings: Sequence[Finding], originals: Originals) -> list[Finding]:
        """Each entry hides one finding. A file that was not analysed is never hidden."""
        new = uncovered([self._entries(finding, originals) for finding in findings], self.entries)
        return [f for index, f in enumerate(findings) if index in new or not can_record(f)]

    def updated(
        self,
        findings: Sequence[Finding],
        originals: Originals,
        was_checked: Callable[[Path, str], bool],
    ) -> Baseline:
        """With `findings` in place of the entries that the run was able to find again.

        `was_checked(path, code)` says whether the run would have seen such a finding.
        """
        kept = [
            entry
            for entry in self.entries
            if not all(
                was_checked(absolute_path(self._folder / f), entry.code) for f in entry.files
            )
        ]
        found = [self._entries(finding, originals) for finding in findings if can_record(finding)]
        added = Counter(cause for causes in found for cause in causes)
        for _, cause, index in claims(found, kept):
            kept[index] = _widened(kept[index], cause)
            added[cause] -= 1
        return Baseline(self.path, [*kept, *added.elements()])

    def write(self) -> None:
        """One entry a line, so that two branches' changes merge."""
        rows = ",\n".join(f"    {_row(entry)}" for entry in self.entries)
        lines = ["{", f'  "{_FORMAT_KEY}": {FORMAT},', '  "findings": [', rows, "  ]", "}"]
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, "".join(f"{line}\n" for line in lines if line).encode())

    def _entries(self, finding: Finding, originals: Originals) -> list[Entry]:
        return entries_of(finding, originals, lambda path: shown_path(path, self._folder))


def can_record(finding: Finding) -> bool:
    return finding.code != "SPL001"


def _widened(entry: Entry, cause: Entry) -> Entry:
    """An entry whose files were checked only in part, with what the run saw of it."""
    if entry.spoils is None:
        return entry._replace(involves=tuple(sorted((entry.files | cause.files) - {entry.path})))
    spoils = {*entry.spoils, *(cause.spoils or ())}
    involves = {*entry.involves, *cause.involves} - spoils
    return entry._replace(spoils=tuple(sorted(spoils)), involves=tuple(sorted(involves)))


def _row(entry: Entry) -> str:
    defaults = Entry._field_defaults
    return json.dumps({k: v for k, v in entry._asdict().items() if v != defaults.get(k)})


def _read_entries(text: str) -> list[Entry]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if "\n<<<<<<<" in text:
            raise ConfigError(
                "holds a merge conflict; keep both sides, with a comma between them"
            ) from None
        raise ConfigError(f"is not a baseline, or is damaged: {error}") from None
    version = document.get(_FORMAT_KEY) if isinstance(document, dict) else None
    if not isinstance(version, int | float):
        raise ConfigError(f"is not a baseline: it has no format number under `{_FORMAT_KEY}`")
    if version not in (1, FORMAT):
        raise ConfigError(f"has format {version}, which needs a newer release of splitlint")
    if not isinstance(rows := document.get("findings"), list):
        raise ConfigError("`findings` must be a list")
    return [_read_entry(number, row) for number, row in enumerate(rows, 1)]


def _read_entry(number: int, value: object) -> Entry:
    with within(f"entry {number}"):
        row = read_table("findings", value)
        path, code, own, around = (read_text(key, row.get(key)) for key in Entry._fields[:4])
        steps, spoils, involves = (read_texts(key, row.get(key, [])) for key in Entry._fields[4:7])
        merged = read_flag("merged", row.get("merged", False))
    entry = Entry(path, code.upper(), own.lower(), around.lower(), steps, None, involves, merged)
    return entry._replace(spoils=spoils) if "spoils" in row else entry
