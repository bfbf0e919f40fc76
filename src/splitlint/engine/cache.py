"""Keeps each file's findings between runs, with everything that they depended on.

An entry is one JSON file with a checksum, so concurrent runs need no lock. Whatever goes wrong
here only costs the time to analyse the file again.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import splitlint
from splitlint.base.findings import Edit, Fault, Finding, Fix, Location, NoFix, Related, Resolution
from splitlint.base.knowledge import KNOWLEDGE
from splitlint.config.settings import Settings
from splitlint.engine.results import FileResult
from splitlint.sources.contents import digest, statuses
from splitlint.sources.inquiry import Inquiry, Record

_DAY = 24 * 60 * 60
_KEPT_DAYS = 30
_TAG = b"Signature: 8a477f597d28d172789f06886806bc55\n# This folder is splitlint's cache.\n"


def cache_folder() -> Path:
    """Outside the project, so that a checkout cannot bring its own results along."""
    if chosen := os.environ.get("SPLITLINT_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/.cache")) / "splitlint"  # noqa: PTH111


class ResultCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "results"
        self._is_prepared = False

    def load(
        self, path: Path, settings: Settings, inquiry: Inquiry, *, with_fixes: bool
    ) -> FileResult | None:
        """The result, if nothing that it depended on has changed."""
        if not (content := _read(self._entry(path, settings), self._build)):
            return None
        stored_records, stored_findings, is_modelling, has_fixes, *rest = json.loads(content)
        records = [Record(*record) for record in stored_records]
        if (with_fixes and stored_findings and not has_fixes) or not inquiry.confirms(records):
            return None
        findings, remarks = ([_finding(*e) for e in each] for each in (stored_findings, rest[0]))
        result = FileResult(findings, is_modelling, remarks=remarks, scores=rest[1])
        if inquiry.records != records:
            self.store(path, settings, result, inquiry.records, has_fixes=has_fixes)
        if with_fixes:
            return result
        return result._replace(findings=[each._replace(fix=None) for each in result.findings])

    def store(
        self,
        path: Path,
        settings: Settings,
        result: FileResult,
        records: list[Record],
        *,
        has_fixes: bool,
    ) -> None:
        fields = [records, result.findings, result.is_modelling, has_fixes]
        fields += [result.remarks, result.scores]
        content = json.dumps(fields, separators=(",", ":")).encode()
        self._write(self._entry(path, settings), self._build, content)

    def _write(self, entry: Path, salt: bytes, content: bytes) -> None:
        """In place: to replace or empty a file can wait a millisecond for the disk."""
        with suppress(OSError):
            self._prepare()
            with entry.open("r+b" if entry.exists() else "wb") as file:
                file.write(_checksum(salt, content) + b"\n" + content)
                file.truncate()

    @cached_property
    def _build(self) -> bytes:
        """Installs from git share a version number, so the code and the models themselves count.

        They are read once for each install, which is known by the sizes and times of its files.
        """
        files = _own_files()
        install = digest(ascii([sys.version, *statuses(files)]).encode())
        entry = self._folder / f"{install}.entry"
        if not (build := _read(entry, install.encode())):
            build = digest(b"\0".join([sys.version.encode(), *map(_content, files)])).encode()
            self._write(entry, install.encode(), build)
        return build

    def _entry(self, path: Path, settings: Settings) -> Path:
        return self._folder / f"{digest(os.fsencode(path) + _settings_key(settings))}.entry"

    def _prepare(self) -> None:
        """Makes the folder, and once a day drops the entries that were written long ago."""
        if self._is_prepared:
            return
        self._is_prepared = True
        self._folder.mkdir(parents=True, exist_ok=True)
        tag = self._folder / "CACHEDIR.TAG"
        now = time.time()
        if tag.exists() and now - tag.stat().st_mtime < _DAY:
            return
        tag.write_bytes(_TAG)
        (self._folder / ".gitignore").write_bytes(b"*\n")
        for entry in self._folder.glob("*.entry"):
            with suppress(OSError):
                if now - entry.stat().st_mtime > _KEPT_DAYS * _DAY:
                    entry.unlink()


@cache
def _settings_key(settings: Settings) -> bytes:
    return ascii(settings).encode()


def _read(entry: Path, salt: bytes) -> bytes | None:
    """Only an intact entry that this very build of splitlint wrote."""
    try:
        checksum, _, content = _content(entry).partition(b"\n")
    except OSError:
        return None
    return content if checksum == _checksum(salt, content) else None


def _checksum(salt: bytes, content: bytes) -> bytes:
    return digest(salt + content).encode()


def _own_files() -> list[str]:
    files = [*_files_under(Path(splitlint.__file__).parent), *_files_under(KNOWLEDGE)]
    if (parser := find_spec("libcst")) and parser.origin:
        files += map(str, Path(parser.origin).parent.glob("_version.py"))
    return files


def _files_under(root: Path) -> Iterator[str]:
    """As strings: each run looks at hundreds of them, and a `Path` for each doubles the time."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        yield from (f"{folder}/{name}" for name in sorted(names) if name.endswith((".py", ".toml")))


def _content(name: str | Path) -> bytes:
    with open(name, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()


def _finding(*values: Any) -> Finding:
    code, severity, confidence, message, place, label, related, suggestion, fix = values[:9]
    faults, answers = values[9], tuple(Resolution(*each) for each in values[10])
    notes = tuple(Related(role, text, Location(*at)) for role, text, at in related)
    if fix:
        fix = Fix(fix[0], fix[1], tuple(Edit(Location(*at), text) for at, text in fix[2]), fix[3])
    location = Location(*place)
    faults = tuple(Fault(rule, Location(*at), step) for rule, at, step in faults)
    return Finding(
        code,
        severity,
        confidence,
        message,
        location,
        label,
        notes,
        suggestion,
        fix,
        faults,
        answers,
        values[11] and NoFix(*values[11]),
    )
