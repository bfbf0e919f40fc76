"""Tries the strategies of a finding's rule in turn, and keeps the first that applies."""

from __future__ import annotations

from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.run import Analyser, Analysis
from splitlint.base.findings import Fix, NoFix
from splitlint.fixes.edit.case import Case, Strategy
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import write_imports
from splitlint.fixes.examples import example
from splitlint.fixes.program.observations import Observations
from splitlint.fixes.program.other_modules import OtherModules
from splitlint.fixes.program.preconditions import Declined, because
from splitlint.fixes.program.script import Script
from splitlint.fixes.repertoire import REPERTOIRE, reason_for
from splitlint.fixes.safety.changed_values import require_only_scores_change
from splitlint.sources.inquiry import Inquiry
from splitlint.syntax.parsed import ParsedFile

# Each costs time in step with the file's length.
MOST_PLANS = 100


def plan(
    entry: ParsedFile,
    analysis: Analysis,
    diagnoses: list[Diagnosis],
    inquiry: Inquiry,
    analyser: Analyser,
) -> list[Fix | NoFix]:
    """An answer for each diagnosis. A fix edits the file where its finding stands."""
    seen = Observations(entry, analysis, analyser)
    scripts: dict[ParsedFile, Script] = {}
    answers: dict[int, Fix | NoFix] = {}
    # From the top, so that what several fixes need is inserted above the first of them.
    for number, diagnosis in enumerate(sorted(diagnoses, key=_position)):
        file, case = diagnosis.site.file, Case(diagnosis, analysis)
        if file.is_excerpt(diagnosis.site.node):
            answers[id(diagnosis)] = NoFix("queries are not edited")
            continue
        answer: Fix | str
        if diagnosis.code not in REPERTOIRE:
            answer = reason_for(diagnosis.code)
        elif number >= MOST_PLANS:
            answer = f"edits are planned for the first {MOST_PLANS} findings of a file"
        elif "marimo.App" in file.document.text:
            answer = "a marimo cell names its inputs and outputs, which would have to change too"
        else:
            if file not in scripts:
                scripts[file] = Script(file, OtherModules(file.document, inquiry), seen)
            answer = _first_fix(scripts[file], case)
        answers[id(diagnosis)] = (
            NoFix(answer, example(case))
            if isinstance(answer, str)
            else answer._replace(entry=str(entry.path))
        )
    return [answers[id(each)] for each in diagnoses]


def _position(diagnosis: Diagnosis) -> tuple[object, ...]:
    file, node, _ = diagnosis.site
    return str(file.path), file.span(node), diagnosis.code, diagnosis.cause.column


def _first_fix(script: Script, case: Case) -> Fix | str:
    """Or else the reason of the strategy that came closest."""
    unfit, harmful = list[str](), list[str]()
    for strategy in REPERTOIRE[case.diagnosis.code]:
        titles = []
        try:
            with script.attempt():
                draft = Draft(script)
                titles = [_write(draft, strategy, each) for each in case.with_accomplices()]
                draft.is_safe &= case.diagnosis.confidence != "low"
                require_only_scores_change(draft, case)
                with because("the lines to edit hold a magic, or leave no place for an import"):
                    write_imports(draft)
                    return draft.finish(titles[0])
        except Declined as declined:
            (harmful if titles else unfit).append(declined.reason)
        except RecursionError:
            unfit.append("the code nests too deeply")
    return next(filter(None, (*harmful, *unfit)), reason_for(case.diagnosis.code))


def _write(draft: Draft, strategy: Strategy, case: Case) -> str:
    own = Draft(draft.script)
    title = strategy(own, case)
    draft.adopt(own)
    return title
