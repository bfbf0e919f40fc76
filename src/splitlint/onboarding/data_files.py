"""Finds the files on this machine that a project's code reads as tables."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from splitlint.base.paths import absolute_path
from splitlint.domain.text_patterns import GAP
from splitlint.libraries.io.stubs import file_meant, is_placed_elsewhere
from splitlint.onboarding.survey import Read
from splitlint.sources.discovery import SKIPPED_FOLDERS

PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")


class DataFile(NamedTuple):
    path: Path
    named: frozenset[str] = frozenset()  # The columns that any code names.
    encoding: str = ""  # As the code gives it.
    takes_header: bool = True
    skipped: int = 0


def data_files(reads: Collection[Read], root: Path) -> tuple[list[DataFile], list[str]]:
    """Those that are here, and the paths, as the code spells them, of those that are not."""
    names = {_name(read) for read in reads if is_placed_elsewhere(read.how.path)}
    anywhere = list(_files_named(names, root)) if names else []
    found: dict[Path, DataFile] = {}
    missing = set()
    for read in reads:
        how = read.how
        if GAP in _name(read) or "://" in how.path:
            continue
        starts = (start for folder in how.folders for start in (folder, *folder.parents))
        spelled = how.path.replace("\\", "/")
        tried = (absolute_path(e / spelled) for e in starts if e.is_relative_to(root))
        if path := file_meant(how, [*filter(os.path.exists, tried), *anywhere]):
            seen = found.get(path, DataFile(path))
            found[path] = DataFile(
                path,
                seen.named | read.named,
                seen.encoding or how.encoding,
                seen.takes_header and how.header is not None,
                seen.skipped or how.header or 0,
            )
        elif is_profiled(spelled):
            missing.add(how.path.replace(GAP, "..."))
    return [found[path] for path in sorted(found)], sorted(missing)


def is_profiled(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(PARQUET_SUFFIXES + _TEXT_SUFFIXES)


def _name(read: Read) -> str:
    return read.how.path.replace("\\", "/").rpartition("/")[2]


def _files_named(names: set[str], root: Path) -> Iterable[Path]:
    """Git's listing will not do, since data is mostly ignored."""
    for folder, folders, files in os.walk(root):
        folders[:] = [e for e in folders if e not in SKIPPED_FOLDERS and not e.startswith(".")]
        links = (Path(folder, e) for e in folders if Path(folder, e).is_symlink())
        yield from (link / name for link in links for name in names if os.path.exists(link / name))  # noqa: PTH110
        yield from (Path(folder, name) for name in names.intersection(files))
