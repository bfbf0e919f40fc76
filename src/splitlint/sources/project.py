"""The user's projects: where each begins, which files it has, and what a name in one stands for."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from splitlint.base.knowledge import LIBRARIES
from splitlint.base.paths import absolute_path
from splitlint.sources.contents import Contents, digest, statuses
from splitlint.sources.discovery import (
    INSTALL_FOLDERS,
    SETTINGS_SUFFIXES,
    SUFFIXES,
    is_settings,
    walk,
)
from splitlint.sources.document import Document
from splitlint.sources.imports import imports_in
from splitlint.sources.markdown import is_plain_markdown
from splitlint.sources.search_path import SIGNS, folders_added

_MARKERS = ("pyproject.toml", "splitlint.toml", ".git")
# A folder with more settings files than this holds data.
_MOST_SETTINGS_IN_FOLDER = 500


class Project(NamedTuple):
    root: Path
    has_subfolders: bool  # A lone file's project is just the folder that it is in.


class Members(NamedTuple):
    code: list[Path]
    settings: list[Path]


class CheckedPaths(NamedTuple):
    """What a run was asked to look at."""

    folders: tuple[Path, ...] = ()  # Each is a project unless a marker says otherwise.
    untracked: bool = True  # Whether files that git does not track belong to a project.

    @classmethod
    def of(cls, paths: Iterable[Path], *, untracked: bool = True) -> CheckedPaths:
        """The outermost folders that are named; for other paths, the working directory."""
        named = {path for path in paths if os.path.isdir(path)}  # noqa: PTH112
        folders = sorted(named, key=lambda folder: (len(folder.parts), folder))
        working = Path.cwd()
        # A home folder, or one such as `/tmp`, holds many projects.
        home = Path(os.path.expanduser("~"))  # noqa: PTH111
        is_shared = home.is_relative_to(working) or working.name.lower() in ("tmp", "temp")
        return cls((*folders, *([] if is_shared else [working])), untracked)


class ProjectFiles(Contents):
    def __init__(
        self,
        buffers: Mapping[Path, Document] | None = None,
        stand_ins: Mapping[Path, bytes | None] | None = None,
        scope: CheckedPaths | None = None,
    ) -> None:
        super().__init__(buffers, stand_ins)
        self.scope = scope or CheckedPaths()
        self._projects: dict[Path, Project] = {}
        self._modules: dict[tuple[str, tuple[str, ...], int], Path | None] = {}
        self._homes: dict[Path, tuple[str, ...]] = {}
        self._search_paths: dict[tuple[str, ...], list[Path]] = {}
        self._roots_by_home: dict[str, list[Path]] = {}
        self._wrappers: dict[Path, bool] = {}
        self._members: dict[Project, Members] = {}
        self._stamps: dict[Project, str] = {}
        self._imported: dict[Path, list[Path]] = {}

    def project_of(self, path: Path) -> Project:
        return self._project_at(path.parent)

    def members(self, project: Project) -> Members:
        if project not in self._members:
            if project.has_subfolders:
                found = set(walk(project.root, untracked=self.scope.untracked))
            else:
                names = self.listing(project.root)
                suffixes = SUFFIXES + SETTINGS_SUFFIXES
                found = {project.root / name for name in names if name.lower().endswith(suffixes)}
            found = {path for path in found if not is_plain_markdown(path)}
            found.update(
                p for p in (*self.buffers, *self.stand_ins) if self.project_of(p) == project
            )
            paths = sorted((p for p in found if self.stand_ins.get(p, b"") is not None), key=str)
            settings = list(filter(is_settings, paths))
            counts = Counter(path.parent for path in settings)
            self._members[project] = Members(
                [path for path in paths if not is_settings(path)],
                [path for path in settings if counts[path.parent] <= _MOST_SETTINGS_IN_FOLDER],
            )
        return self._members[project]

    def stamp(self, project: Project) -> str:
        """Changes whenever one of the project's files does. Reads none of them."""
        if project not in self._stamps:
            code, settings = self.members(project)
            state = [str(project.root), project.has_subfolders, *statuses([*code, *settings])]
            self._stamps[project] = digest(ascii(state).encode())
        return self._stamps[project]

    def imported_by(self, path: Path) -> list[Path]:
        """The project's own modules that the file imports directly, and the files that it runs."""
        if path not in self._imported:
            names = imports_in(self.text(path))
            modules = (self.find_module(name, path, level) for name, level in names)
            scripts = (self.find_file(name, path) for name in self.scripts_run_by(path))
            self._imported[path] = list(filter(None, [*modules, *scripts]))
        return self._imported[path]

    def find_file(self, name: str, reader: Path) -> Path | None:
        """The project's file or folder that a path in `reader` means.

        The working directory is unknown, so it may be any folder from the reader's up to the root.
        """
        project = self.project_of(reader)
        for folder in reader.parents:
            path = absolute_path(folder / name.replace("\\", "/"))
            if path.is_relative_to(project.root) and path.name in self.listing(path.parent):
                return path
            if folder == project.root:
                break
        return None

    def find_module(self, name: str, importer: Path, level: int = 0) -> Path | None:
        """A module's file, a package's `__init__.py`, or the folder of a namespace package."""
        homes = self._homes_of(importer)
        key = (name, homes, level)
        if key not in self._modules:
            parts = name.split(".") if name else []
            if level:
                folders = list(importer.parents)[level - 1 : level]
            else:
                top = name.partition(".")[0]
                roots = self._search_path(homes)
                folders = [root for root in roots if not _holds_as_library(root, top, importer)]
            found = [module for folder in folders if (module := self._find(folder, parts))]
            if len(parts) == 1 and not level:
                found = [module for module in found if not self._wraps_library(module, name)]
            # As in Python, a real module anywhere on the path wins over a bare folder.
            self._modules[key] = min(found, key=lambda path: path.suffix != ".py", default=None)
        return self._modules[key]

    def _wraps_library(self, module: Path, name: str) -> bool:
        """A `models/xgboost.py` that imports `xgboost` is not what that name stands for."""
        if module.name != f"{name}.py":
            return False
        if module not in self._wrappers:
            self._wrappers[module] = (name, 0) in imports_in(self.text(module))
        return self._wrappers[module]

    def _project_at(self, folder: Path) -> Project:
        if folder not in self._projects:
            root = _marked_root(folder) or next(self._scope_around(folder), None)
            self._projects[folder] = Project(root or folder, has_subfolders=root is not None)
        return self._projects[folder]

    def _scope_around(self, folder: Path) -> Iterator[Path]:
        return filter(folder.is_relative_to, self.scope.folders)

    def _homes_of(self, importer: Path) -> tuple[str, ...]:
        """Its folder, and those that it adds. A linked script imports from beside its target."""
        if importer not in self._homes:
            homes = [importer.parent]
            if os.path.islink(importer):  # noqa: PTH114
                root = self.project_of(importer).root
                target = Path(os.path.realpath(importer)).parent
                if target.is_relative_to(real_root := os.path.realpath(root)):
                    target = root / target.relative_to(real_root)
                homes.insert(0, target)
            self._homes[importer] = tuple(map(str, [*homes, *self._added_by(importer)]))
        return self._homes[importer]

    def _added_by(self, importer: Path) -> Iterator[Path]:
        """The project's folders that it puts on `sys.path`."""
        if importer.suffix in SUFFIXES and any(self.lines_with(importer, each) for each in SIGNS):
            paths = (self.find_file(name, importer) for name in folders_added(self.text(importer)))
            yield from (path for path in paths if path and self.listing(path))

    def _search_path(self, homes: tuple[str, ...]) -> list[Path]:
        if homes not in self._search_paths:
            roots = (root for home in homes for root in self._roots(home))
            self._search_paths[homes] = list(dict.fromkeys([*map(Path, homes), *roots]))
        return self._search_paths[homes]

    def _roots(self, home: str) -> list[Path]:
        """The folders that an absolute import may start from, nearest first."""
        if home not in self._roots_by_home:
            folders = [Path(home)]
            # With no marker, `check src notebooks` still finds `src` in the working directory.
            root = _marked_root(folders[0]) or min([*folders, *self._scope_around(folders[0])])
            while folders[-1] != root:
                folders.append(folders[-1].parent)
            while "__init__.py" in self.listing(last := folders[-1]) and last != last.parent:
                folders.append(last.parent)
            folders += [folder / "src" for folder in folders if "src" in self.listing(folder)]
            self._roots_by_home[home] = folders
        return self._roots_by_home[home]

    def _find(self, folder: Path, parts: list[str]) -> Path | None:
        for index, part in enumerate(parts, 1):
            names = self.listing(folder)
            is_package = part in names and "__init__.py" in self.listing(folder / part)
            if index == len(parts) and not is_package and f"{part}.py" in names:
                return folder / f"{part}.py"
            if part not in names:
                return None
            folder /= part
        names = self.listing(folder)
        if "__init__.py" in names:
            return folder / "__init__.py"
        return folder if self._holds_python(folder) else None

    def _holds_python(self, folder: Path, depth: int = 2) -> bool:
        """A folder of data named `datasets` must not hide the library of that name."""
        names = self.listing(folder)
        return any(name.endswith(".py") for name in names) or (
            depth > 0
            and any(self._holds_python(folder / n, depth - 1) for n in names if n.isidentifier())
        )


def _marked_root(folder: Path) -> Path | None:
    above = (folder, *folder.parents)
    return next((f for f in above if any(os.path.lexists(f"{f}/{m}") for m in _MARKERS)), None)


def _holds_as_library(folder: Path, package: str, importer: Path) -> bool:
    """Among installed packages, only the importer's own is followed, unless it has a model."""
    return folder.name in INSTALL_FOLDERS and (
        not importer.is_relative_to(folder / package) or (LIBRARIES / f"{package}.toml").exists()
    )
