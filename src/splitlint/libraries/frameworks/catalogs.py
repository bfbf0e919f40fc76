"""The files that say where a graph's named tables are kept, and what its parameters are."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from splitlint.interpreter.values import Const, Dict, LibraryName, Unknown, Value, text_of
from splitlint.libraries.context import Invocation
from splitlint.libraries.frameworks.graph_nodes import ALL_PARAMETERS, PARAMETER
from splitlint.libraries.settings.files import read
from splitlint.libraries.settings.trees import keywords

_READERS = {"pandas": "pandas.read_csv", "polars": "polars.read_csv", "pickle": "pickle.load"}


class Catalog:
    def __init__(self, made: Invocation) -> None:
        self._made, self._machine = made, made.context.machine

    def place_of(self, name: str) -> str:
        """Two names for one file are one table."""
        return text_of(self._entry(name).get("filepath")) or name

    def load(self, name: str) -> Value | None:
        """A parameter, or a table that no step makes."""
        if name == ALL_PARAMETERS or name.startswith(PARAMETER):
            return self._parameter(name.partition(PARAMETER)[2])
        entry = self._entry(name)
        if (path := text_of(entry.get("filepath"))) is None:
            return None
        kinds = (text_of(entry.get("type")) or "").split(".")
        reader = next((_READERS[each] for each in kinds if each in _READERS), _READERS["pickle"])
        options = entry.get("load_args")
        kwargs = keywords(options) if isinstance(options, Dict) else {}
        return self._machine.call(
            LibraryName(reader), self._made.call.passing(Const(path), **kwargs)
        )

    def _parameter(self, dotted: str) -> Value:
        found: Value | None = Dict(dict(self._parameters.items()))
        if dotted in self._parameters:
            return self._parameters[dotted]
        for key in filter(None, dotted.split(".")):
            found = found.content.get(key) if isinstance(found, Dict) else None
        return found if found and self._parameters else Unknown()

    def _entry(self, name: str) -> dict[str, Value]:
        entry = self._tables.get(name)
        return keywords(entry) if isinstance(entry, Dict) else {}

    @cached_property
    def _tables(self) -> dict[str, Value]:
        entries = self._merged(self._made.constant("catalog_files")).items()
        return {name.partition("@")[0]: entry for name, entry in entries}

    @cached_property
    def _parameters(self) -> dict[str, Value]:
        return self._merged(self._made.constant("parameter_files"))

    def _merged(self, start: object) -> dict[str, Value]:
        entries: dict[str, Value] = {}
        for path in self._files(start) if isinstance(start, str) else ():
            if isinstance(content := read(self._machine, path, self._made.site), Dict):
                entries |= keywords(content)
        return entries

    def _files(self, start: str) -> list[Path]:
        """`conf/base/catalog` stands for `catalog*.yml` there, and for all in `catalog*/`."""
        workspace, (place, _, stem) = self._machine.workspace, start.rpartition("/")
        folder = workspace.find_file(place, self._made.site.file.path)
        if folder is None:
            return []
        names = [each for each in workspace.list_folder(folder) if each.startswith(stem)]
        names += [
            n + each for n in names if n[-1] == "/" for each in workspace.list_folder(folder / n)
        ]
        return [folder / each for each in names if each.endswith((".yml", ".yaml", ".json"))]
