"""The files that a command works on and their settings, with the options that choose both."""

from __future__ import annotations

import glob
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from splitlint.base.paths import absolute_path, shown_path
from splitlint.config.resolver import Resolver
from splitlint.config.selection import RuleSelection, read_selectors
from splitlint.config.settings import ConfigError, Settings
from splitlint.config.tables import Layer, within
from splitlint.sources.discovery import SUFFIXES, discover, is_excluded
from splitlint.sources.markdown import is_plain_markdown

if TYPE_CHECKING:
    from splitlint.base.findings import Confidence, Severity

Command = TypeVar("Command", bound=Callable[..., Any])

# Whether a path exists or can be read is reported later, when the other paths are still checked.
PATH = click.Path(path_type=Path, readable=False)
FILE = click.Path(path_type=Path, readable=False, dir_okay=False)
_STDIN = Path("-")


def choice(values: Sequence[str]) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def input_options(command: Command) -> Command:
    """Adds the arguments of `Inputs`, except `min_confidence`, `fail_on` and `strict`."""

    def listing(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
        return click.option(name, metavar=metavar, multiple=True, callback=_items, help=text)

    decorators: list[Callable[[Command], Command]] = [
        click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]..."),
        listing("--select", "RULES", "Run only these: codes, prefixes, names or families."),
        listing("--extend-select", "RULES", "Run these rules too."),
        listing("--ignore", "RULES", "Leave these rules out."),
        click.option("--config", type=FILE, help="Use this configuration for every file."),
        click.option("--isolated", is_flag=True, help="Use no configuration file."),
        listing("--exclude", "PATTERNS", "Skip these, in place of the configured `exclude`."),
        click.option(
            "--force-exclude/--no-force-exclude",
            default=None,
            help="Apply exclusions to the paths named here too.",
        ),
        click.option(
            "--stdin-filename", type=FILE, metavar="NAME", help="Read stdin as this file."
        ),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def _items(_ctx: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[str] | None:
    """Splits at the commas that are not within a pattern's braces."""
    items = (item for value in given for item in re.split(r",(?![^{}]*\})", value))
    return [item.strip() for item in items if item.strip()] if given else None


class Inputs:
    """A missing path or a broken configuration goes to `errors`, and the other files remain."""

    def __init__(
        self,
        *,
        paths: Sequence[Path],
        select: list[str] | None,
        extend_select: list[str] | None,
        ignore: list[str] | None,
        config: Path | None,
        isolated: bool,
        exclude: list[str] | None,
        force_exclude: bool | None,
        stdin_filename: Path | None,
        min_confidence: Confidence | None = None,
        strict: bool | None = None,
        fail_on: Severity | None = None,
    ) -> None:
        if config and isolated:
            raise click.UsageError("--config cannot be used with --isolated")
        selection = RuleSelection(
            None if select is None else _rules("--select", select),
            _rules("--extend-select", extend_select),
            _rules("--ignore", ignore),
        )
        layer = Layer(selection, min_confidence, fail_on, strict=strict)
        self.resolver = Resolver(layer, config_file=config, isolated=isolated, exclude=exclude)
        self.run_options = self.resolver.config_of(Path.cwd()).run_options
        if force_exclude is None:
            force_exclude = self.run_options.get("force_exclude", False)
        self.errors: list[str] = []
        self._settings: dict[Path, Settings] = {}
        self._broken: set[Path] = set()

        self.reads_stdin = stdin_filename is not None or _STDIN in paths
        if sys.platform == "win32":  # Its shells leave wildcards to the program.
            paths = [match for path in paths for match in expanded(path)]
        self.paths = [absolute_path(path) for path in paths or [Path()]]
        self.contents: dict[Path, bytes] = {}  # Standard input, by the path that it stands for.
        if self.reads_stdin:
            self.paths = [absolute_path(stdin_filename or _STDIN)]
            if any(path != _STDIN and absolute_path(path) not in self.paths for path in paths):
                raise click.UsageError("standard input cannot be checked together with other paths")
            self.contents[self.paths[0]] = sys.stdin.buffer.read()
            skipped = force_exclude and is_excluded(self.paths[0], self.resolver.excluded)
            found = [] if skipped else self.paths
        else:
            found, missing = discover(self.paths, self.resolver.excluded, force_exclude)
            self.errors += [f"{shown_path(path)}: no such file or folder" for path in missing]
        for path in found:
            self.settings_for(path)
        self.files = [path for path in found if path not in self._broken]

    def protect_from(self, output_file: Path | None, *baselines: Path | None) -> None:
        """Refuses a report that would replace code, as in `-o train.py` with a name forgotten."""
        if output_file is None or (output_file.exists() and not output_file.is_file()):
            return
        target = output_file.resolve()
        folders = {Path.cwd(), *(path.parent for path in self.files)}
        baselines += tuple(self.resolver.config_of(folder).baseline for folder in folders)
        if target in {path.resolve() for path in baselines if path}:
            raise click.UsageError(f"--output-file would overwrite the baseline {output_file}")
        if not target.exists():
            return
        is_code = target.suffix.lower() in SUFFIXES and not is_plain_markdown(target)
        if is_code or target in map(Path.resolve, self.files):
            raise click.UsageError(f"--output-file would overwrite the code in {output_file}")

    def settings_for(self, path: Path) -> Settings:
        """Under a broken configuration, no rule is enabled."""
        if path not in self._settings:
            try:
                self._settings[path] = self.resolver.settings_for(path)
            except ConfigError as error:
                self._settings[path] = Settings(rules=frozenset())
                self._broken.add(path)
                if str(error) not in self.errors:
                    self.errors.append(str(error))
        return self._settings[path]


def expanded(path: Path) -> list[Path]:
    """The paths that its wildcards match; the path itself if it exists, or if there are none."""
    if os.path.lexists(path):
        return [path]
    matches = glob.glob(os.path.expanduser(path), recursive=True)  # noqa: PTH111, PTH207
    return sorted(map(Path, matches)) or [path]


def _rules(flag: str, selectors: list[str] | None) -> tuple[str, ...]:
    with within(flag):
        return read_selectors(selectors or ())
