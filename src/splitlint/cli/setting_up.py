"""`splitlint init`: the steps, from the tables to the baseline."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from splitlint.base.paths import shown_path
from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.cli.adoption import outside_baselines
from splitlint.cli.console import Status, print_error
from splitlint.cli.dialogue import Dialogue
from splitlint.cli.interview import listed, task_for
from splitlint.cli.progress import progress_bar
from splitlint.config.resolver import Resolver
from splitlint.config.settings import ConfigError
from splitlint.engine.baseline import Baseline, can_record
from splitlint.engine.core import Checker
from splitlint.engine.originals import Originals
from splitlint.engine.pool import Failure, attempt
from splitlint.engine.run import Runner, summarised
from splitlint.onboarding import hook
from splitlint.onboarding.config_file import ConfigFile, config_path, refreshed
from splitlint.onboarding.data_files import data_files
from splitlint.onboarding.edits import TextFile
from splitlint.onboarding.survey import Script, surveyed
from splitlint.onboarding.topics import topics_of
from splitlint.output.report import line_of
from splitlint.output.text import counted
from splitlint.sources.discovery import discover
from splitlint.sources.git import Repository
from splitlint.sources.project import CheckedPaths, ProjectFiles

_BASELINE_NAME = "splitlint-baseline.json"
_MOST_FINDINGS_SHOWN = 10


def set_up(dialogue: Dialogue, *, opens_data: bool) -> Status:
    steps = _Steps(config_path(Path.cwd()), dialogue)
    try:
        steps.declare(opens_data)
        steps.offer_hook()
        steps.offer_baseline()
    finally:  # Also after Ctrl-C: each file is whole, and the user should know which are new.
        dialogue.say()
        names = ", ".join(dict.fromkeys(dialogue.written))
        dialogue.say(f"Wrote {names}." if names else "No file was changed.")
    return Status.ERROR if steps.has_failed else Status.CLEAN


class _Steps:
    def __init__(self, config: Path, dialogue: Dialogue) -> None:
        self.config, self.root, self.dialogue = config, config.parent, dialogue
        self.resolver = Resolver()
        self.files = discover([self.root], self.resolver.excluded, False)[0]
        self.checker = Checker(ProjectFiles(scope=CheckedPaths.of([self.root])), plans_fixes=False)
        self.has_failed = False

    def declare(self, opens_data: bool) -> None:
        """Writes the stubs and the task."""
        file, say, own = ConfigFile(self.config), self.dialogue.say, self._own_files()
        stubs = {stub.path: stub for stub in self.resolver.config_of(self.root).stubs}
        # Without stubs, so that only the code vouches for a header.
        scripts = self._survey(own, ())
        models = [script for script in scripts if script.has_model]
        say(f"Read {counted(len(own), 'file')}. Found a model and its score in {len(models)}.")
        found = self._profile(scripts) if opens_data else []
        fresh = [
            e for new in found if (e := refreshed(stubs.get(new.path), new)) != stubs.get(e.path)
        ]
        if stubs := stubs | {stub.path: stub for stub in fresh}:
            again = self._survey([each.path for each in models if each.reads], stubs.values())
            models = list({script.path: script for script in (*models, *again)}.values())
        topics = topics_of(models)
        tasks: dict[Task, list[Path]] = {}
        for topic in topics:
            if task := task_for(topic, self.dialogue):
                tasks.setdefault(task, []).extend(script.path for script in topic.scripts)
        if not topics and not all(script.is_declared for script in models):
            self.dialogue.heading(
                "There is no open question: no split hints at dates or repeated ids."
            )
        if fresh or tasks:
            if len(tasks) == 1 and self._holds_for_all(next(iter(tasks.values())), models):
                text = file.edited(stubs=fresh, task=next(iter(tasks)))
            else:
                text = file.edited(stubs=fresh, overrides=tasks)
            self.dialogue.heading("Configuration")
            self.dialogue.offer(file, text)

    def _holds_for_all(self, paths: list[Path], models: list[Script]) -> bool:
        others = [script for script in models if script.path not in paths]
        if not others:
            return True
        if self.dialogue.assumes_yes or any(each.clues or each.is_declared for each in others):
            return False
        self.dialogue.say()
        names = listed([shown_path(script.path) for script in others])
        question = f"Does that answer hold for the whole project, with {names}?"
        return self.dialogue.agrees(question, default=False)

    def _own_files(self) -> list[Path]:
        """Those that no configuration further down governs."""
        config = self.resolver.config_of(self.root)
        own = [path for path in self.files if self.resolver.config_of(path.parent) is config]
        others = {config_path(path.parent) for path in set(self.files).difference(own)}
        for other in sorted(others):
            self.dialogue.say(f"{shown_path(other)} governs its folder: run `init` there too.")
        return own

    def _survey(self, paths: list[Path], stubs: Iterable[Stub]) -> list[Script]:
        scripts, stubs = [], tuple(stubs)
        with progress_bar(len(paths), phase="Reading") as advance:
            for path in paths:
                settings = self.resolver.settings_for(path)._replace(stubs=stubs)
                script = attempt(partial(surveyed, self.checker, settings=settings), path)
                if isinstance(script, Failure):
                    self._fail(f"{shown_path(path)}: internal error: {script.message}")
                else:
                    scripts.append(script)
                advance()
        return scripts

    def _profile(self, scripts: list[Script]) -> list[Stub]:
        say, stubs = self.dialogue.say, []
        files, missing = data_files([read for each in scripts for read in each.reads], self.root)
        if files or missing:
            self.dialogue.heading("Tables")
        if missing:
            say(f"  Not found where the code looks: {listed(missing)}")
        if files and not find_spec("duckdb"):
            say(f"  {counted(len(files), 'file')} not opened: that needs DuckDB. Install the extra")
            say("  `splitlint[data]`, or `pip install duckdb`, and run `splitlint init` again.")
            return []
        for file in files:
            from splitlint.onboarding.profile import ProfileError, profiled

            try:
                stubs.append(stub := profiled(file))
                say(f"  {shown_path(file.path)}: {_described(stub)}")
            except ProfileError as error:
                say(f"  {shown_path(file.path)}: skipped, as {error}.")
        return stubs

    def offer_hook(self) -> None:
        say = self.dialogue.say
        if (repository := Repository.of(self.root)) is None:
            self.dialogue.heading("No hook is offered, as this is not a git repository.")
            return
        try:
            file = TextFile(repository.top / hook.CONFIG_NAME)
            if hook.has_hook(file.text):
                return
            text = hook.with_hook(file.text, entry := hook.hook_entry())
        except ConfigError as error:
            self._fail(f"no hook was added to {hook.CONFIG_NAME}: {error}")
            return
        self.dialogue.heading("A pre-commit hook checks each commit")
        if entry["repo"] == "local":
            say("This splitlint came from no git URL, so the hook runs the installed command.")
            say("Whoever commits needs that command too.")
        if self.dialogue.offer(file, text):
            self._install_hook(repository)

    def _install_hook(self, repository: Repository) -> None:
        if (program := shutil.which("pre-commit")) is None:
            self.dialogue.say("To switch it on: `pip install pre-commit && pre-commit install`.")
        elif self.dialogue.agrees("Run `pre-commit install` to switch it on?"):
            if subprocess.run([program, "install"], cwd=repository.top, check=False).returncode:
                self._fail("`pre-commit install` failed, so the hook is not on yet")

    def offer_baseline(self) -> None:
        resolver, say, originals = Resolver(), self.dialogue.say, Originals()
        runner = Runner(
            self.checker,
            resolver.settings_for,
            use_cache=True,
            progress=lambda phase, total: progress_bar(total, phase=phase),
        )
        config = resolver.config_of(self.root)
        own = [path for path in self.files if resolver.config_of(path.parent) is config]
        findings = summarised(runner.results(own), resolver.settings_for).findings
        beyond = ""
        if config.baseline and config.baseline.exists():
            beyond = " beyond the baseline"
            findings = outside_baselines(findings, [config.baseline] * len(findings), originals)
        total = counted(len(findings), "finding")
        self.dialogue.heading(f"`splitlint check` reports {total}{beyond}")
        for each in findings[:_MOST_FINDINGS_SHOWN]:
            say(f"  {line_of(each.location)}: {each.code} {each.message}")
        if (more := len(findings) - _MOST_FINDINGS_SHOWN) > 0:
            say(f"  and {more:,} more")
        recordable = list(filter(can_record, findings))
        path = config.baseline or self.root / _BASELINE_NAME
        if not recordable or (config.baseline and path.exists()):
            return
        if path.exists():
            say(f"{shown_path(path)} exists. Name it as `baseline` in the configuration to use it.")
            return
        say(f"A baseline can hide {len(recordable):,}, so that only new findings fail a run.")
        file = ConfigFile(self.config)
        if (text := file.text if config.baseline else file.edited(baseline=path)) != file.text:
            self.dialogue.show(file, text)
        if self.dialogue.agrees(f"Write the baseline to {shown_path(path)}?"):
            Baseline(path).updated(recordable, originals, lambda *_: True).write()
            self.dialogue.written.append(shown_path(path))
            if text != file.text:
                self.dialogue.write(file, text)
            say("They are still leaks. To see them again, delete their lines from the baseline.")

    def _fail(self, message: str) -> None:
        print_error(message)
        self.has_failed = True


def _described(stub: Stub) -> str:
    lists = {"dates": stub.dates, "repeating ids": stub.repeats, "unique ids": stub.unique}
    parts = (f"{title}: {listed(list(names))}" for title, names in lists.items() if names)
    return "; ".join([counted(len(stub.columns), "column"), *parts])
