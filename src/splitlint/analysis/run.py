"""Interprets a file, and puts every rule's question to its trace."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import splitlint.libraries.dispatch.handlers  # noqa: F401
from splitlint.analysis.assessments import Study
from splitlint.analysis.confidence import weighed
from splitlint.analysis.diagnosis import Diagnosis, Note, Rule
from splitlint.base.catalog import all_rules
from splitlint.base.findings import CONFIDENCES
from splitlint.base.task import Task
from splitlint.domain.events import Learn, Trace
from splitlint.domain.sites import Site
from splitlint.interpreter.entry_points import Interpreter
from splitlint.libraries.dispatch.library_semantics import Meaning
from splitlint.libraries.specs.catalogue import catalogue
from splitlint.libraries.specs.schema import CallModel

if TYPE_CHECKING:
    from splitlint.syntax.parsed import ParsedFile
    from splitlint.syntax.workspace import Workspace


_LEARNS_TOO_EARLY = ("SPL101", "SPL102", "SPL103")


class Analysis(NamedTuple):
    studies: list[Study]
    diagnoses: list[Diagnosis]

    @property
    def traces(self) -> list[Trace]:
        return [study.trace for study in self.studies]

    @property
    def cut_short(self) -> Site | None:
        return next(filter(None, (trace.cut_short for trace in self.traces)), None)


@cache
def _rules() -> list[Rule]:
    """The `check` function of the module named after each rule."""
    rules = (rule for rule in all_rules().values() if rule.family != "tool")
    modules = (f"splitlint.rules.{rule.family}.{rule.name.replace('-', '_')}" for rule in rules)
    return [import_module(module).check for module in modules]


def interpret(
    file: ParsedFile, workspace: Workspace, task: Task, models: tuple[CallModel, ...]
) -> Interpreter:
    machine = Interpreter(workspace)
    machine.semantics = Meaning(machine, catalogue(models), task)
    machine.run_script(file)
    return machine


def analyse(
    file: ParsedFile, workspace: Workspace, task: Task, user_models: tuple[CallModel, ...]
) -> Analysis:
    study = Study(interpret(file, workspace, task, user_models).trace, task)
    found = (
        [each for rule in _rules() for each in rule(study)]
        if study.evaluations or study.presumed
        else []
    )
    return Analysis([study], _one_for_each_cause(weighed(found, study)))


def _one_for_each_cause(found: list[Diagnosis]) -> list[Diagnosis]:
    merged: dict[object, Diagnosis] = {}
    for each in sorted(found, key=lambda d: (-CONFIDENCES.index(d.confidence), d.code)):
        # One step has one fault, however many splits it precedes.
        family = all_rules()[each.code].family
        kind = family if family == "preprocessing" else each.code
        key = (kind, each.site.node, each.cause.column if family == "target" else "")
        first = merged.get(key)
        if first is None:
            merged[key] = each._replace(notes=(*_call_path(each.site), *each.notes))
        elif first.confidence == each.confidence and (
            each.code == first.code or each.code in _LEARNS_TOO_EARLY
        ):
            cause = first.cause._replace(spoiled=first.cause.spoiled + each.cause.spoiled)
            merged[key] = first._replace(notes=first.notes + each.notes, cause=cause)
    return [each._replace(notes=_distinct(each)) for each in _one_for_each_line(merged.values())]


def _one_for_each_line(found: Iterable[Diagnosis]) -> list[Diagnosis]:
    """`(x - x.mean()) / x.std()` is one mistake, made with two statistics."""
    merged: dict[object, Diagnosis] = {}
    for each in found:
        step, key = each.cause.culprit, object()
        if isinstance(step, Learn) and step.kind == "statistic":
            file = each.site.file
            key = (each.code, each.confidence, file.path, file.logical_line(each.site.node))
        if first := merged.get(key):
            cause = first.cause._replace(accomplices=(*first.cause.accomplices, each.cause))
            notes = (*first.notes, Note("learn", "this too", each.site), *each.notes)
            each = first._replace(cause=cause, notes=notes)
        merged[key] = each
    return list(merged.values())


def _call_path(site: Site) -> list[Note]:
    """A bare `main()` explains nothing, unless it leads into another file."""
    calls = [c for c in site.callers() if getattr(c.node, "args", True) or c.file is not site.file]
    return [Note("call", "reached through this call", each) for each in calls]


def _distinct(diagnosis: Diagnosis) -> tuple[Note, ...]:
    first: dict[object, Note] = {}
    for note in diagnosis.notes:
        if note.role == "evaluate" or note.site.node is not diagnosis.site.node:
            first.setdefault((note.role, note.site.node), note)
    return tuple(first.values())
