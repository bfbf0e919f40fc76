"""The one core, a document in and findings out, for the command, the hook and the editor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from splitlint.base.findings import CONFIDENCES, Finding, Fix, Location, Related
from splitlint.base.task import Task
from splitlint.config.settings import ConfigError, Settings
from splitlint.engine import suppression
from splitlint.engine.causes import faults_in
from splitlint.engine.declared_columns import misdeclared
from splitlint.engine.directives import Directive, directives_in
from splitlint.engine.merging import merged
from splitlint.engine.remarks import is_remark, remarks_of
from splitlint.engine.stack import on_deep_stack
from splitlint.engine.suppression import Entry, Suppressions
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.inquiry import Indexes, Inquiry
from splitlint.sources.mentions import Words
from splitlint.sources.project import ProjectFiles

if TYPE_CHECKING:
    from splitlint.analysis.diagnosis import Diagnosis
    from splitlint.analysis.run import Analyser, Analysis
    from splitlint.domain.sites import Site
    from splitlint.syntax.parsed import ParsedFile
    from splitlint.syntax.workspace import Trees, Workspace

# A comment in a module with more users than this is never called unused.
_MOST_USERS = 50


class DocumentResult(NamedTuple):
    """`file` and `analysis` are None where there was no modelling code to analyse."""

    findings: list[Finding]  # To be reported: selected, confident enough, not suppressed. Sorted.
    suppressed: list[Finding]  # Left out only because of a comment.
    task: Task  # With the file's own directives applied.
    file: ParsedFile | None = None
    analysis: Analysis | None = None
    remarks: Sequence[Finding] = ()  # The lost trails and open questions that are no findings.


class _Outcome(NamedTuple):
    """What the analysis of one file gave, before any selection."""

    found: list[tuple[Finding, Diagnosis | None]]
    used: set[Entry]  # The comments, in any file, that suppress one of `found`.
    hidden: set[Finding]
    task: Task
    file: ParsedFile | None
    analysis: Analysis | None


class Checker:
    """Remembers what it has seen on disk, so make a new one for each run or each edit."""

    def __init__(
        self,
        files: ProjectFiles | None = None,
        trees: Trees | None = None,
        *,
        plans_fixes: bool = True,
    ) -> None:
        self.plans_fixes = plans_fixes
        self.files = files or ProjectFiles()
        self._indexes = Indexes(self.files)
        self._trees = trees  # These may outlive a checker: they are never out of date.
        self._analysers: dict[object, Analyser] = {}

    @property
    def trees(self) -> Trees:
        """Imports LibCST."""
        from splitlint.syntax.workspace import Trees

        self._trees = self._trees or Trees()
        return self._trees

    def update_buffers(self, buffers: Mapping[Path, Document]) -> None:
        """From now on these stand in for their files. The graph of the project stays as it is."""
        old, self.files.buffers = self.files.buffers, buffers
        if changed := {path for path in (*old, *buffers) if old.get(path) is not buffers.get(path)}:
            for analyser in self._analysers.values():
                analyser.forget(changed)

    def with_buffers(self, buffers: Mapping[Path, Document]) -> Checker:
        """A checker that sees these edits, and spares itself a new graph of the project."""
        own = self.files
        files = ProjectFiles({**own.buffers, **buffers}, own.stand_ins, own.scope)
        checker = Checker(files, self.trees, plans_fixes=self.plans_fixes)
        checker._indexes = Indexes(files, self._indexes)
        return checker

    def inquiry(self, settings: Settings) -> Inquiry:
        return Inquiry(self._indexes, partial(_words, settings))

    def check(
        self, document: Document, settings: Settings, inquiry: Inquiry | None = None
    ) -> DocumentResult:
        """Afterwards `inquiry` holds everything else that the result depends on."""
        return on_deep_stack(
            lambda: self._check(document, settings, inquiry or self.inquiry(settings))
        )

    def _check(self, document: Document, settings: Settings, inquiry: Inquiry) -> DocumentResult:
        directives = directives_in(document)
        own = Suppressions(directives)
        outcome = self._analyse(document, directives, settings, inquiry)
        wanted, suppressed, remarks = [], [], []
        for finding, diagnosis in outcome.found:
            is_enforced = finding.code in settings.enforced_remarks and is_wanted(finding, settings)
            if is_remark(finding) and not is_enforced:
                remarks += [] if finding in outcome.hidden else [finding]
            elif not is_wanted(finding, settings):
                continue
            elif finding in outcome.hidden:
                suppressed.append(finding)
            else:
                wanted.append((finding, diagnosis))
        findings = [finding for finding, _ in wanted]
        if self.plans_fixes and outcome.analysis:
            findings = _with_fixes(wanted, outcome, inquiry, self._analyser(outcome.task, settings))
        if "SPL002" in settings.rules:
            unused = self._unused(document.path, own, outcome, settings, inquiry)
            faulty = suppression.malformed(directives, require_reasons=settings.require_reasons)
            for finding in (*faulty, *suppression.stale(unused)):
                is_hidden = own.covering(finding.code, finding.location)
                (suppressed if is_hidden else findings).append(finding)
        return DocumentResult(
            merged(findings),
            merged(suppressed),
            outcome.task,
            outcome.file,
            outcome.analysis,
            remarks,
        )

    def _analyse(
        self, document: Document, directives: list[Directive], settings: Settings, inquiry: Inquiry
    ) -> _Outcome:
        task, problems = _declared_task(directives, settings.task)
        found: list[tuple[Finding, Diagnosis | None]] = []
        comments = {str(document.path): Suppressions(directives)}
        file = analysis = None
        if inquiry.is_modelling(document.path, document.text):
            file, analysis, gaps = self._interpret(document, task, settings, inquiry)
            if analysis and task == settings.task:
                if (task := _task_at_fault(analysis, task)) != settings.task:
                    file, analysis, gaps = self._interpret(document, task, settings, inquiry)
            problems += gaps

            def read_comments(sites: Iterable[Site]) -> None:
                for other in {site.file for site in sites}:
                    if str(other.path) not in comments:
                        comments[str(other.path)] = Suppressions(directives_in(other.document))

            if analysis:
                problems += remarks_of(analysis)
                problems += misdeclared(analysis, settings.stubs) if settings.stubs else []
                read_comments(lost.site for trail in analysis.trails for lost in trail.lost)
                read_comments(question.site for question in analysis.questions)
            for diagnosis in _diagnoses(analysis, settings) if analysis else ():
                read_comments([diagnosis.site, *(note.site for note in diagnosis.notes)])
                # Positions are dear. An unwanted finding needs them only to keep a comment alive.
                if is_wanted(diagnosis, settings) or any(c.entries for c in comments.values()):
                    found.append((_finding(diagnosis), diagnosis))
        found += [(problem, None) for problem in problems]
        used: set[Entry] = set()
        hidden = set()
        for finding, _ in found:
            for code, place in suppression.suppressible_at(finding):
                if place.path in comments and (
                    entries := comments[place.path].covering(code, place)
                ):
                    used.update(entries)
                    hidden.add(finding)
        return _Outcome(found, used, hidden, task, file, analysis)

    def _interpret(
        self, document: Document, task: Task, settings: Settings, inquiry: Inquiry
    ) -> tuple[ParsedFile, Analysis | None, list[Finding]]:
        """The analysis is None if it ran out of stack."""
        load_analyser()
        from splitlint.syntax.workspace import Workspace

        file = self.trees.checked(document)
        workspace = Workspace(file, inquiry, self.trees)
        try:
            analysis = self._analyser(task, settings).analyse(file, workspace)
        except RecursionError:
            analysis = None
        return file, analysis, [*_gaps(file, analysis), *_gaps_in_imports(workspace)]

    def _analyser(self, task: Task, settings: Settings) -> Analyser:
        from splitlint.analysis.run import Analyser

        key = task, settings.models, settings.stubs
        if key not in self._analysers:
            self._analysers[key] = Analyser(*key)
        return self._analysers[key]

    def _unused(
        self, path: Path, own: Suppressions, outcome: _Outcome, settings: Settings, inquiry: Inquiry
    ) -> list[Entry]:
        """The comments that suppress nothing, whichever of the project's files is checked."""
        if _is_partial(outcome):
            return []
        unused = [
            entry
            for entry in own.entries
            if entry not in outcome.used
            and (codes := suppression.codes_named(entry[1]))
            and "SPL002" not in codes
            and settings.rules.issuperset(codes)
        ]
        users = inquiry.users_of(path) if unused else []
        if len(users) > _MOST_USERS:
            return []
        for user in users:
            inquiry.depend_on(user)
            try:
                document = self.files.document(user)
            except UnreadableError:
                return []
            theirs = self._analyse(document, directives_in(document), settings, inquiry)
            unused = [entry for entry in unused if entry not in theirs.used]
            if not unused or _is_partial(theirs):
                return []
        return unused


def load_analyser() -> None:
    """Imports LibCST and the interpreter, which only modelling code needs."""
    import_module("splitlint.analysis.run")


def is_wanted(finding: Finding | Diagnosis, settings: Settings) -> bool:
    floor = CONFIDENCES.index(settings.min_confidence)
    return finding.code in settings.rules and CONFIDENCES.index(finding.confidence) >= floor


def unreadable(path: Path, error: UnreadableError) -> Finding:
    place = Location(str(path), None, error.line, 1, error.line, 1)
    return _not_analysed(f"this file was not analysed: {error}", place)


def _words(settings: Settings) -> Words:
    from splitlint.libraries.specs.trigger_words import vocabulary

    return vocabulary(settings.models)


def _diagnoses(analysis: Analysis, settings: Settings) -> list[Diagnosis]:
    from splitlint.analysis.merging import one_for_each_split

    wanted = [each for each in analysis.diagnoses if is_wanted(each, settings)]
    unwanted = [each for each in analysis.diagnoses if not is_wanted(each, settings)]
    return [*one_for_each_split(wanted), *unwanted]


def _finding(diagnosis: Diagnosis) -> Finding:
    related = tuple(
        Related(note.role, note.message, note.site.file.locate(note.site.node))
        for note in diagnosis.notes
    )
    return Finding(
        diagnosis.code,
        diagnosis.severity,
        diagnosis.confidence,
        diagnosis.message,
        diagnosis.site.file.locate(diagnosis.site.node),
        diagnosis.label,
        related,
        diagnosis.suggestion,
        faults=faults_in(diagnosis),
    )


def _with_fixes(
    found: list[tuple[Finding, Diagnosis | None]],
    outcome: _Outcome,
    inquiry: Inquiry,
    analyser: Analyser,
) -> list[Finding]:
    diagnoses = [diagnosis for _, diagnosis in found if diagnosis]
    if not (diagnoses and outcome.file and outcome.analysis):
        return [finding for finding, _ in found]
    from splitlint.fixes.planner import plan

    planned = iter(plan(outcome.file, outcome.analysis, diagnoses, inquiry, analyser))
    answers = ((finding, diagnosis and next(planned)) for finding, diagnosis in found)
    return [
        finding._replace(fix=answer) if isinstance(answer, Fix) else finding._replace(no_fix=answer)
        for finding, answer in answers
    ]


def _declared_task(directives: list[Directive], task: Task) -> tuple[Task, list[Finding]]:
    problems = []
    for directive in directives:
        if directive.kind == "task":
            from splitlint.config.task import task_from_directive

            try:
                task = task_from_directive(directive.rest, task)
            except ConfigError as error:
                message = f"the task that this comment declares was not used: {error}"
                problems.append(_not_analysed(message, directive.location, "Correct the comment."))
    return task, problems


def _task_at_fault(analysis: Analysis, task: Task) -> Task:
    """A finding invites a declaration where it stands, which may be in a helper module."""
    for file in dict.fromkeys(diagnosis.site.file for diagnosis in analysis.diagnoses):
        declared, _ = _declared_task(directives_in(file.document), task)
        if declared != task:
            return declared
    return task


def _gaps(file: ParsedFile, analysis: Analysis | None) -> Iterator[Finding]:
    """Says which parts of a file of modelling code were not analysed."""
    part = "cell" if file.document.is_notebook or file.body else "file"
    for cause, place in file.problems:
        yield _not_analysed(f"this {part} was not analysed: {cause}", place)
    start = file.document.locate(0, 0)
    advice = "Findings may be missing. Move the modelling code into smaller scripts."
    if analysis is None:
        yield _not_analysed("this file was not analysed: its calls nest too deeply", start, advice)
    elif site := analysis.cut_short:
        place = site.file.locate(site.node) if site.file is file else start
        yield _not_analysed("the analysis was cut short: it ran out of steps", place, advice)


def _gaps_in_imports(workspace: Workspace) -> Iterator[Finding]:
    for cause, place in workspace.problems:
        advice = "Repair the file: a leak that passes through it goes unseen."
        yield _not_analysed(f"this imported file was not analysed: {cause}", place, advice)


def _is_partial(outcome: _Outcome) -> bool:
    return any(finding.code == "SPL001" for finding, _ in outcome.found)


def _not_analysed(
    message: str, place: Location, suggestion: str = "Repair the file, or exclude it."
) -> Finding:
    return Finding("SPL001", "error", "high", message, place, "not analysed", (), suggestion)
