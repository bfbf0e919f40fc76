"""What a `[tool.splitlint]` table may hold, checked in full when it is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from splitlint.base.findings import CONFIDENCES, SEVERITIES, Confidence, Severity
from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.config.patterns import Patterns
from splitlint.config.selection import RuleSelection, matching, read_selectors
from splitlint.config.settings import REMARKS, ConfigError
from splitlint.config.stubs import stub_from_table
from splitlint.config.task import TASK_KEYS, task_from_table
from splitlint.config.values import (
    check_keys,
    read_choice,
    read_flag,
    read_table,
    read_text,
    read_texts,
)

if TYPE_CHECKING:
    from splitlint.libraries.specs.schema import CallModel

OUTPUT_FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "junit")
COLOR_CHOICES = ("auto", "always", "never")

_LAYER_KEYS = (
    "select",
    "extend-select",
    "ignore",
    "min-confidence",
    "fail-on",
    "require-reasons",
    "strict",
    "task",
)
_RUN_CHOICES = {"output-format": OUTPUT_FORMATS, "color": COLOR_CHOICES}
_RUN_FLAGS = (
    "force-exclude",
    "no-cache",
    "statistics",
    "exit-zero",
    "quiet",
    "fix",
    "unsafe-fixes",
)
_RUN_KEYS = (*_RUN_CHOICES, *_RUN_FLAGS, "jobs")
_MODEL_KEYS = ("calls", "methods")
KEYS = (
    *_LAYER_KEYS,
    *("extend", "exclude", "per-file-ignores", "overrides", "baseline", "tables"),
    *_MODEL_KEYS,
    *_RUN_KEYS,
)
_MakePatterns = Callable[[Iterable[str]], Patterns]


class Layer(NamedTuple):
    """What one source sets: a file's top level, one of its overrides, or the command line."""

    selection: RuleSelection = RuleSelection()
    min_confidence: Confidence | None = None
    fail_on: Severity | None = None
    task: Mapping[str, Any] = {}
    require_reasons: bool | None = None
    strict: bool | None = None

    def enforcing(self, remarks: frozenset[str]) -> frozenset[str]:
        """A remark is a finding under `strict`, and where its own code or name is selected."""
        if self.strict is not None:
            remarks = frozenset(REMARKS if self.strict else ())
        selected = {*(self.selection.select or ()), *self.selection.extend_select}
        return remarks | selected.intersection(REMARKS)


class FileIgnore(NamedTuple):
    pattern: str
    paths: Patterns
    negated: bool
    codes: frozenset[str]


class Config(NamedTuple):
    """One configuration file. With no arguments, the defaults."""

    # In the order in which they apply. Those with no patterns are for every file.
    layers: tuple[tuple[Patterns | None, Layer], ...] = ()
    file_ignores: tuple[FileIgnore, ...] = ()
    exclude: Patterns | None = None
    baseline: Path | None = None
    models: tuple[CallModel, ...] = ()
    stubs: tuple[Stub, ...] = ()
    run_options: Mapping[str, Any] = {}  # Defaults for flags of `check`, by their Python names.

    def extending(self, parent: Config) -> Config:
        own = {entry.pattern for entry in self.file_ignores}
        inherited = tuple(entry for entry in parent.file_ignores if entry.pattern not in own)
        return Config(
            layers=parent.layers + self.layers,
            file_ignores=inherited + self.file_ignores,
            exclude=self.exclude or parent.exclude,
            baseline=self.baseline or parent.baseline,
            models=self.models + parent.models,  # The first model of a name holds.
            stubs=tuple({stub.path: stub for stub in parent.stubs + self.stubs}.values()),
            run_options={**parent.run_options, **self.run_options},
        )


@contextmanager
def within(place: object) -> Iterator[None]:
    """Puts the place before the message of a `ConfigError`."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{place}: {error}") from None


def read_config(table: Mapping[str, Any], root: Path, project: Path | None = None) -> Config:
    """Paths and patterns in the table are relative to `root`.

    For a file that another extends, `project` is the folder of the files that it is to govern.
    """
    patterns = partial(Patterns, root=root, project=project)
    for key in TASK_KEYS:
        if key in table:
            raise ConfigError(f"`{key}` belongs in the `task` table")
    check_keys(table, KEYS)
    overrides = _listed_tables("overrides", table)
    file_ignores = read_table("per-file-ignores", table.get("per-file-ignores", {}))
    return Config(
        layers=(
            (None, _read_layer(table)),
            *(_read_override(n, item, patterns) for n, item in enumerate(overrides, 1)),
        ),
        file_ignores=tuple(_read_file_ignore(*item, patterns) for item in file_ignores.items()),
        exclude=patterns(read_texts("exclude", table["exclude"])) if "exclude" in table else None,
        baseline=root / read_text("baseline", table["baseline"]) if "baseline" in table else None,
        models=_read_models(table),
        stubs=_read_stubs(table, root),
        run_options={
            key.replace("-", "_"): _read_run_option(key, table[key])
            for key in _RUN_KEYS
            if key in table
        },
    )


def _listed_tables(key: str, table: Mapping[str, Any]) -> list[object]:
    if not isinstance(listed := table.get(key, []), list):
        raise ConfigError(f"`{key}` must be a list of tables, each headed in double brackets")
    return listed


def _read_stubs(table: Mapping[str, Any], root: Path) -> tuple[Stub, ...]:
    stubs: dict[Path, Stub] = {}
    for number, value in enumerate(_listed_tables("tables", table), 1):
        with within(f"table {number}"):
            stub = stub_from_table(read_table("tables", value), root)
            if stubs.setdefault(stub.path, stub) is not stub:
                raise ConfigError("an earlier table has the same `path`")
    return tuple(stubs.values())


def _read_layer(table: Mapping[str, Any]) -> Layer:
    selectors: dict[str, Any] = {
        key.replace("-", "_"): _read_rules(key, table[key])
        for key in ("select", "extend-select", "ignore")
        if key in table
    }
    choices: dict[str, Any] = {
        key.replace("-", "_"): read_choice(key, table[key], allowed)
        for key, allowed in (("min-confidence", CONFIDENCES), ("fail-on", SEVERITIES))
        if key in table
    }
    for key in table.keys() & {"require-reasons", "strict"}:
        choices[key.replace("-", "_")] = read_flag(key, table[key])
    task = {key: table[key] for key in TASK_KEYS if key in table}
    task |= read_table("task", table.get("task", {}))
    with within("task"):
        task_from_table(task, Task())
    return Layer(RuleSelection(**selectors), task=task, **choices)


def _read_rules(key: str, value: object) -> tuple[str, ...]:
    selectors = read_texts(key, value)
    with within(key):
        return read_selectors(selectors)


def _read_override(number: int, value: object, patterns: _MakePatterns) -> tuple[Patterns, Layer]:
    with within(f"override {number}"):
        table = read_table("overrides", value)
        check_keys(table, ("paths", *_LAYER_KEYS, *TASK_KEYS))
        if not table.get("paths"):
            raise ConfigError("`paths` must say which files it is for")
        return patterns(read_texts("paths", table["paths"])), _read_layer(table)


def _read_file_ignore(pattern: str, value: object, patterns: _MakePatterns) -> FileIgnore:
    with within("per-file-ignores"):
        codes = matching(_read_rules(pattern, value))
    return FileIgnore(
        pattern, patterns([pattern.removeprefix("!")]), pattern.startswith("!"), codes
    )


def _read_run_option(key: str, value: object) -> object:
    if key in _RUN_CHOICES:
        return read_choice(key, value, _RUN_CHOICES[key])
    if key in _RUN_FLAGS:
        return read_flag(key, value)
    if type(value) is not int or value < 1:
        raise ConfigError(f"`{key}` must be a whole number, 1 or more")
    return value


def _read_models(table: Mapping[str, Any]) -> tuple[CallModel, ...]:
    described = {key: table[key] for key in _MODEL_KEYS if key in table}
    if not described:
        return ()
    from splitlint.libraries.specs.schema import ModelError
    from splitlint.libraries.specs.validation import read_models

    try:
        return read_models(described)
    except ModelError as error:
        raise ConfigError(str(error)) from None
