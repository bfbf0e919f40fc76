"""Answers, for any path, what the nearest configuration and the command line say about it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from splitlint.base.findings import Severity
from splitlint.base.paths import shown_path
from splitlint.config.files import config_in, load_config
from splitlint.config.patterns import Patterns
from splitlint.config.settings import ConfigError, Settings
from splitlint.config.tables import Config, Layer
from splitlint.config.task import task_from_table


class Resolver:
    """Takes absolute paths. Reads each configuration file once: make a new one to reload."""

    def __init__(
        self,
        command_line: Layer | None = None,
        *,
        config_file: Path | None = None,
        isolated: bool = False,
        exclude: Sequence[str] | None = None,
    ) -> None:
        self._command_line = command_line or Layer()
        self._exclude = None if exclude is None else Patterns(exclude, Path.cwd())
        self._by_folder: dict[Path, Config | ConfigError] = {}
        self._folder_settings: dict[Path, Settings] = {}  # Where no pattern tells files apart.
        self._fixed = Config() if isolated else None
        if config_file is not None:
            self._fixed = load_config(config_file, Path.cwd())
            if self._fixed is None:
                raise ConfigError(f"{shown_path(config_file)}: has no `tool.splitlint` table")

    def config_of(self, folder: Path) -> Config:
        """The configuration of the files in a folder. Raises `ConfigError` if it is broken."""
        config = self._fixed or self._nearest(folder)
        if isinstance(config, ConfigError):
            raise ConfigError(*config.args)
        return config

    def settings_for(self, path: str | Path) -> Settings:
        path = Path(path)
        config = self.config_of(folder := path.parent)
        if config.file_ignores or any(paths is not None for paths, _ in config.layers):
            return self._settings_under(config, path)
        if folder not in self._folder_settings:
            self._folder_settings[folder] = self._settings_under(config, path)
        return self._folder_settings[folder]

    def _settings_under(self, config: Config, path: Path) -> Settings:
        settings = Settings(models=config.models, stubs=config.stubs)
        for layer in self._layers(path):
            settings = settings._replace(
                rules=layer.selection.apply(settings.rules),
                min_confidence=layer.min_confidence or settings.min_confidence,
                task=task_from_table(layer.task, settings.task),
            )
            if layer.require_reasons is not None:
                settings = settings._replace(require_reasons=layer.require_reasons)
            settings = settings._replace(
                enforced_remarks=layer.enforcing(settings.enforced_remarks)
            )
        ignored = (
            entry.codes for entry in config.file_ignores if entry.paths.cover(path) != entry.negated
        )
        return settings._replace(rules=settings.rules.difference(*ignored))

    def fail_on(self, path: str | Path) -> Severity:
        """The least severity that fails a run, for a finding in this file."""
        layers = reversed(self._layers(Path(path)))
        return next((layer.fail_on for layer in layers if layer.fail_on), "warning")

    def excluded(self, path: str | Path) -> bool:
        """A broken configuration excludes nothing: it is reported when its files are reached."""
        path = Path(path)
        if self._exclude is not None:
            return self._exclude.match(path)
        config = self._fixed or self._nearest(path.parent)
        return isinstance(config, Config) and bool(config.exclude and config.exclude.match(path))

    def _layers(self, path: Path) -> list[Layer]:
        config = self.config_of(path.parent)
        layers = (layer for paths, layer in config.layers if paths is None or paths.cover(path))
        return [*layers, self._command_line]

    def _nearest(self, folder: Path) -> Config | ConfigError:
        if folder not in self._by_folder:
            try:
                self._by_folder[folder] = config_in(folder) or (
                    Config() if folder == folder.parent else self._nearest(folder.parent)
                )
            except ConfigError as error:
                self._by_folder[folder] = error
        return self._by_folder[folder]
