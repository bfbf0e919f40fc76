"""Adds stubs, tasks and a baseline to a configuration file, and leaves the rest as it is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from splitlint.base.paths import shown_path
from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.config.files import CONFIG_NAMES, config_in
from splitlint.config.settings import ConfigError
from splitlint.config.stubs import stub_from_table
from splitlint.onboarding.edits import TextFile

_OWN, _SHARED = CONFIG_NAMES
_LONGEST_LIST = 88
_OWN_HEADER = re.compile(r"""(?im)^[ \t]*\[+\s*tool\s*\.\s*["']?splitlint["']?\s*[.\]]""")
_NEXT_TABLE = re.compile(r"(?m)^(?:[ \t]*(?:#.*)?\n)*[ \t]*\[.*\][ \t]*(?:#.*)?$")


def config_path(start: Path) -> Path:
    """The file that governs this folder, or else the one to start in it."""
    folder = next((each for each in (start, *start.parents) if config_in(each)), start)
    is_shared = (folder / _SHARED).is_file() and not (folder / _OWN).is_file()
    return folder / (_SHARED if is_shared else _OWN)


def refreshed(old: Stub | None, new: Stub) -> Stub:
    """What a stub says of the columns that it already has may be the user's word, and stays."""
    if old is None:
        return new
    if set(old.columns) == set(new.columns):
        return old
    lists = (
        tuple(name for name in new.columns if name in (said if name in old.columns else found))
        for said, found in zip(old[2:], new[2:], strict=True)
    )
    return Stub(new.path, new.columns, *lists)


class ConfigFile(TextFile):
    def edited(
        self,
        *,
        stubs: Iterable[Stub] = (),
        task: Task | None = None,
        overrides: Mapping[Task, Sequence[Path]] = {},
        baseline: Path | None = None,
    ) -> str:
        """The new text. Raises `ConfigError` if the layout allows no such edit."""
        try:
            # The same steps on plain values show what the text has to mean.
            before, own, after = self._around_own_tables()
            plain, document = tomli.loads(self.text), tomlkit.parse(own)
            for table in (self._own_table(plain), self._own_table(document)):
                if baseline:
                    table["baseline"] = self._relative(baseline)
                if task:
                    _section(table, "task").update(_task_keys(task))
                for each, paths in overrides.items():
                    keys = {"paths": [*map(self._pattern, paths)], **_task_keys(each)}
                    _append(table, "overrides", keys)
                for stub in stubs:
                    self._set_stub(table, stub)
            text = before + _spaced(tomlkit.dumps(document), own) + after
            if tomli.loads(text) == plain:
                return text
        except (TOMLKitError, ValueError) as error:
            raise ConfigError(f"{shown_path(self.path)}: cannot be edited: {error}") from None
        raise ConfigError(
            f"{shown_path(self.path)}: cannot be edited; head its table `[tool.splitlint]`"
        )

    def _around_own_tables(self) -> tuple[str, str, str]:
        """tomlkit would put a new table between another tool's header and the comment above it."""
        text = self.text + "\n" * bool(self.text and not self.text.endswith("\n"))
        if self.path.name != _SHARED:
            return "", text, ""
        if not (headers := list(_OWN_HEADER.finditer(text))):
            return text + "\n" * bool(text and not text.endswith("\n\n")), "", ""
        following = _NEXT_TABLE.search(text, headers[-1].end())
        start, end = headers[0].start(), following.start() if following else len(text)
        return text[:start], text[start:end], text[end:]

    def _own_table(self, document: Any) -> Any:
        spellings = [name for name in document.get("tool", {}) if name.lower() == "splitlint"]
        if not spellings and self.path.name != _SHARED:
            return document
        return _section(_section(document, "tool"), (*spellings, "splitlint")[0])

    def _set_stub(self, table: Any, stub: Stub) -> None:
        lists = {key: list(names) for key, names in zip(Stub._fields[1:], stub[1:], strict=True)}
        for entry in table.get("tables", ()):
            plain = entry if type(entry) is dict else entry.unwrap()
            if stub_from_table(plain, self.path.parent).path == stub.path:
                changed = {k: v for k, v in lists.items() if v != plain.get(k, [])}
                entry.update(_laid_out(changed, table))
                return
        filled = {key: names for key, names in lists.items() if names}
        _append(table, "tables", {"path": self._relative(stub.path), **filled})

    def _relative(self, path: Path) -> str:
        return shown_path(path, self.path.parent)

    def _pattern(self, path: Path) -> str:
        """One that matches just this file."""
        pattern = re.sub(r"[*?\[]", r"[\g<0>]", self._relative(path))
        pattern = re.sub(r"[{}]", "?", pattern)
        return pattern if "/" in pattern else f"./{pattern}"


def _spaced(text: str, old: str) -> str:
    """With a blank line above each header that has a new neighbour."""
    return re.sub(
        r"(?m)^([^#\n].*\n)(?=(\[.*\n))",
        lambda found: found[1] + "\n" * (found[1] + found[2] not in old),
        text,
    )


def _task_keys(task: Task) -> dict[str, Any]:
    keys = {
        "predicts": list(task.predicts),
        "time-column": task.time_column,
        "entity-columns": list(task.entity_columns),
    }
    return {key: value for key, value in keys.items() if value}


def _section(table: Any, key: str) -> Any:
    if key not in table:
        table[key] = {}
    return table[key]


def _append(table: Any, key: str, entry: dict[str, Any]) -> None:
    if type(table) is dict:
        table.setdefault(key, []).append(entry)
    elif key not in table:
        table[key] = [_laid_out(entry, table)]
    else:
        listed = table[key]
        item = tomlkit.table() if isinstance(listed, AoT) else tomlkit.inline_table()
        item.update(_laid_out(entry, table))
        listed.append(item)


def _laid_out(entry: dict[str, Any], table: Any) -> dict[str, Any]:
    """A long list gets a line for each name."""

    def value(each: object) -> object:
        if type(table) is dict or not isinstance(each, list) or len(str(each)) <= _LONGEST_LIST:
            return each
        array = tomlkit.array()
        array.extend(each)
        return array.multiline(True)

    return {key: value(each) for key, each in entry.items()}
