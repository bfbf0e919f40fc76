"""Interprets a file, and puts every rule's question to its trace."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import splitlint.libraries.dispatch.handlers  # noqa: F401
from splitlint.analysis.assessments import Study
from splitlint.analysis.confidence import weighed
from splitlint.analysis.coverage import Trail, trails
from splitlint.analysis.diagnosis import Diagnosis, RuleFunction
from splitlint.analysis.merging import one_for_each_cause
from splitlint.analysis.questions import Question, open_questions
from splitlint.analysis.severity import graded
from splitlint.base.catalog import all_rules, is_leak
from splitlint.base.stubs import Stub
from splitlint.base.task import Task
from splitlint.domain.sites import Site
from splitlint.domain.time_events import SameStepReturn
from splitlint.interpreter.entry_points import Interpreter
from splitlint.libraries.context import Context
from splitlint.libraries.dispatch.library_semantics import Meaning
from splitlint.libraries.io.other_runs import KeptRuns
from splitlint.libraries.specs.catalogue import catalogue
from splitlint.libraries.specs.schema import CallModel

if TYPE_CHECKING:
    from pathlib import Path

    from splitlint.syntax.parsed import ParsedFile
    from splitlint.syntax.workspace import Workspace


class Analysis(NamedTuple):
    study: Study
    diagnoses: list[Diagnosis]
    questions: list[Question]
    trails: list[Trail]
    runs: list[Context]

    @property
    def cut_short(self) -> Site | None:
        return self.study.trace.cut_short

    def close(self) -> None:
        self.runs[0].machine.close()


@cache
def _rules() -> list[RuleFunction]:
    """The `check` function of the module named after each rule."""
    rules = (rule for rule in all_rules().values() if is_leak(rule.code))
    modules = (f"splitlint.rules.{rule.family}.{rule.name.replace('-', '_')}" for rule in rules)
    return [import_module(module).check for module in modules]


class Analyser:
    """Analyses files with one task and one set of models. Their writers are run once for all."""

    def __init__(self, task: Task, models: tuple[CallModel, ...], stubs: tuple[Stub, ...]) -> None:
        self._task, self._catalogue, self._stubs = task, catalogue(models), stubs
        self._kept: dict[type, KeptRuns[Context]] = defaultdict(KeptRuns)

    def interpret(
        self, file: ParsedFile, machine: Interpreter, meaning: type[Meaning] = Meaning
    ) -> list[Context]:
        """The file's own run, and then those of the scripts that write what it reads."""
        kept = self._kept[meaning]
        own = meaning(machine, self._catalogue, self._task, self._stubs, kept).context
        machine.run_script(file)
        return [own, *filter(None, own.others.lineup.values())]

    def forget(self, changed: set[Path]) -> None:
        """Drops the runs that have read one of these files."""
        for kept in self._kept.values():
            kept.discard(lambda run: run.machine.workspace.depends_on(changed))

    def analyse(self, file: ParsedFile, workspace: Workspace) -> Analysis:
        runs = self.interpret(file, Interpreter(workspace))
        return _judged(Study(runs[0].machine.trace, self._task, workspace), runs)


def _judged(study: Study, runs: list[Context]) -> Analysis:
    backtests = study.trace.all(SameStepReturn)
    is_judged = study.evaluations or study.presumed or backtests
    found = [each for rule in _rules() for each in rule(study)] if is_judged else []
    causes = one_for_each_cause(weighed(found, study))
    return Analysis(
        study,
        [graded(each, study) for each in causes],
        open_questions(causes, study),
        trails(study, study.workspace),
        runs,
    )
