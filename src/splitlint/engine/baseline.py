"""A file of known findings, which a run then leaves out."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from splitlint.base.findings import Finding
from splitlint.base.paths import absolute_path, shown_path
from splitlint.config.settings import ConfigError
from splitlint.config.tables import within
from splitlint.config.values import read_file, read_table, read_text, read_texts
from splitlint.engine.fingerprints import context, fingerprint
from splitlint.engine.originals import Originals
from splitlint.sources.writing import write_atomically

FORMAT = 1
_FORMAT_KEY = "splitlint-baseline"


class Entry(NamedTuple):
    """One known finding. Paths are relative to the baseline."""

    path: str
    code: str
    fingerprint: str
    context: str
    involves: tuple[str, ...]


class Baseline:
    def __init__(self, path: Path, entries: Sequence[Entry] = ()) -> None:
        self.path = path
        self.entries = sorted(entries)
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
        entries = [self._entry(finding, originals) for finding in findings]
        new = set(_unmatched(entries, self.entries))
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
                was_checked(absolute_path(self._folder / path), entry.code)
                for path in (entry.path, *entry.involves)
            )
        ]
        found = [self._entry(finding, originals) for finding in findings if can_record(finding)]
        return Baseline(self.path, kept + [found[index] for index in _unmatched(found, kept)])

    def write(self) -> None:
        """One entry a line, so that two branches' changes merge."""
        rows = ",\n".join(
            "    " + json.dumps({key: value for key, value in entry._asdict().items() if value})
            for entry in self.entries
        )
        lines = ["{", f'  "{_FORMAT_KEY}": {FORMAT},', '  "findings": [', rows, "  ]", "}"]
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, "".join(f"{line}\n" for line in lines if line).encode())

    def _entry(self, finding: Finding, originals: Originals) -> Entry:
        path = finding.location.path
        others = {item.location.path for item in finding.related} - {path}
        return Entry(
            shown_path(path, self._folder),
            finding.code,
            fingerprint(finding, originals),
            context(finding, originals),
            tuple(sorted(shown_path(other, self._folder) for other in others)),
        )


def can_record(finding: Finding) -> bool:
    return finding.code != "SPL001"


def _unmatched(found: Sequence[Entry], known: Sequence[Entry]) -> list[int]:
    """The indexes in `found` left once each known entry has claimed one, same context first."""
    exact = Counter(entry[:4] for entry in known)
    left = [index for index, entry in enumerate(found) if not _claim(exact, entry[:4])]
    loose = Counter(key[:3] for key in exact.elements())
    return [index for index in left if not _claim(loose, found[index][:3])]


def _claim(counts: Counter[Any], key: Hashable) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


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
    if version != FORMAT:
        raise ConfigError(f"has format {version}, which needs a newer release of splitlint")
    if not isinstance(rows := document.get("findings"), list):
        raise ConfigError("`findings` must be a list")
    return [_read_entry(number, row) for number, row in enumerate(rows, 1)]


def _read_entry(number: int, value: object) -> Entry:
    with within(f"entry {number}"):
        row = read_table("findings", value)
        path, code, own, around = (read_text(key, row.get(key)) for key in Entry._fields[:4])
        involves = read_texts("involves", row.get("involves", []))
    return Entry(path, code.upper(), own.lower(), around.lower(), involves)
