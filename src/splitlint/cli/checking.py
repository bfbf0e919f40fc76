"""`splitlint check`: the run, from analysis to exit status."""

from __future__ import annotations

import sys
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from splitlint.base.findings import SEVERITIES, Finding, NoFix
from splitlint.base.paths import shown_path
from splitlint.cli.console import Status, emit, is_terminal, print_error, wants_color
from splitlint.cli.inputs import Inputs
from splitlint.cli.progress import progress_bar
from splitlint.engine.core import Checker
from splitlint.engine.declared_columns import is_misdeclaration
from splitlint.engine.effects import check_with_effects
from splitlint.engine.originals import Originals
from splitlint.engine.run import Progress, Runner, RunResult, check_bytes
from splitlint.output.coverage import coverage_lines, question_lines
from splitlint.output.report import Report, line_of
from splitlint.output.summary import fix_hint, slowest_files, summary
from splitlint.output.text import printable
from splitlint.sources.discovery import is_excluded
from splitlint.sources.project import CheckedPaths, ProjectFiles

if TYPE_CHECKING:
    from splitlint.cli.fixing import Change
    from splitlint.engine.changes import Changes


class Options(NamedTuple):
    exit_zero: bool
    fix: bool
    unsafe_fixes: bool
    diff: bool
    baseline: Path | None
    write_baseline: Path | None
    changed_since: str | None
    hook: bool
    add_ignore: bool
    output_format: str
    output_file: Path | None
    statistics: bool
    quiet: bool
    color: str
    no_cache: bool
    jobs: int | None


def run_check(inputs: Inputs, options: Options) -> Status:
    originals = Originals(inputs.contents)
    # A wrong revision or baseline is refused at once, whatever the run would find.
    changes = _changes(inputs, options, originals)
    if options.baseline and not options.write_baseline:
        from splitlint.engine.baseline import Baseline

        Baseline.read(options.baseline)
    result = _analyse(inputs, options)
    action = ""
    if options.write_baseline:
        from splitlint.cli.adoption import write_baseline

        findings, action = write_baseline(options.write_baseline, result, inputs, originals)
        in_baseline = unchanged = 0
    else:
        findings, in_baseline, unchanged = _shown(result, inputs, options, originals, changes)
    if options.diff:
        return _show_diff(findings, inputs, options)
    if options.fix:
        from splitlint.cli.fixing import reporting_interrupts

        with reporting_interrupts() as planned:
            planned += _plan(findings, inputs, options)
            result, action = _fix(result, findings, planned, inputs, options)
            originals = Originals(inputs.contents)
            changes = _changes(inputs, options, originals)
            findings, in_baseline, unchanged = _shown(result, inputs, options, originals, changes)
    if options.add_ignore:
        from splitlint.cli.adoption import add_ignore_comments

        findings, action = add_ignore_comments(findings, inputs)
        originals = Originals()

    findings = _with_true_offers(findings, inputs, options)
    if options.output_format == "sarif" and any(each.fix for each in findings):
        from splitlint.cli.fixing import verified

        findings = verified(findings, inputs, jobs=options.jobs)

    color = _is_colored(options)
    report = Report(
        findings,
        result.files_checked,
        originals,
        color=color,
        errors=inputs.errors,
        remarks=result.remarks,
        scores=result.scores,
    )
    closing = [action] if action else []
    if findings or not action:
        closing.append(summary(report, result, in_baseline=in_baseline, unchanged=unchanged))
        closing += [*fix_hint(findings), *coverage_lines(report), *question_lines(report)]
    notes = slowest_files(result.seconds) if options.statistics else []
    _present(report, closing, notes, options, to_stderr=options.fix and inputs.reads_stdin)
    if inputs.errors:
        return Status.ERROR
    fails = not options.exit_zero and any(_fails(finding, inputs) for finding in findings)
    return Status.FINDINGS if fails else Status.CLEAN


def _shown(
    result: RunResult,
    inputs: Inputs,
    options: Options,
    originals: Originals,
    changes: Changes | None,
) -> tuple[list[Finding], int, int]:
    """The findings to report, and how many a baseline and `--changed-since` each hide."""
    new = _outside_baselines(result.findings, inputs, options, originals)
    shown = changes.among(new, result.findings) if changes else new
    return shown, len(result.findings) - len(new), len(new) - len(shown)


def _with_true_offers(findings: list[Finding], inputs: Inputs, options: Options) -> list[Finding]:
    """Without the fixes that `--fix` would not make for these paths, or has just dropped."""
    named = set(map(str, inputs.files))

    def offered(finding: Finding) -> Finding:
        if finding.fix is None:
            return finding
        was_tried = options.fix and (options.unsafe_fixes or finding.fix.applicability == "safe")
        if finding.location.path not in named:
            reason = f"{shown_path(Path(finding.location.path))} is not among the checked files"
        elif was_tried and not inputs.errors:
            reason = "the edit was tried, and the check of its result did not bear it out"
        else:
            return finding
        return finding._replace(fix=None, no_fix=NoFix(reason))

    return list(map(offered, findings))


def _plan(findings: list[Finding], inputs: Inputs, options: Options) -> list[Change]:
    from splitlint.cli.fixing import plan_changes

    return plan_changes(
        findings, inputs, unsafe=options.unsafe_fixes, jobs=options.jobs, quiet=options.quiet
    )


def _fix(
    result: RunResult,
    findings: list[Finding],
    planned: list[Change],
    inputs: Inputs,
    options: Options,
) -> tuple[RunResult, str]:
    """Gives the result for the files as they now are, and a line on what was done."""
    from splitlint.cli import fixing

    written = fixing.write_changes(planned, inputs)
    if not written:
        return result, "No fix was applied." if findings else ""
    left = fixing.findings_after(result.findings, written)
    result = _analyse(inputs, options) if left is None else result._replace(findings=left)
    return result, fixing.fixed_note(written, "Fixed")


def _show_diff(findings: list[Finding], inputs: Inputs, options: Options) -> Status:
    from splitlint.cli import fixing

    planned = _plan(findings, inputs, options)
    is_seen = not options.output_file and is_terminal(sys.stdout)
    emit(fixing.diff(planned, color=_is_colored(options), is_seen=is_seen), options.output_file)
    for error in inputs.errors:
        print_error(error, options.color)
    if not options.quiet:
        click.echo(fixing.fixed_note(planned, "Would fix"), err=True)
        offered = _with_true_offers(findings, inputs, options)
        unsafe = sum(each.fix.applicability == "unsafe" for each in offered if each.fix)
        if unsafe and not options.unsafe_fixes:
            click.echo(f"{unsafe:,} can be shown with --diff --unsafe-fixes.", err=True)
    if inputs.errors:
        return Status.ERROR
    return Status.FINDINGS if planned and not options.exit_zero else Status.CLEAN


def _is_colored(options: Options) -> bool:
    if options.output_file:
        return options.color == "always"
    return wants_color(options.color, sys.stdout)


def _changes(inputs: Inputs, options: Options, originals: Originals) -> Changes | None:
    if options.changed_since is None:
        return None
    from splitlint.engine.changes import Changes
    from splitlint.engine.revision import Revision

    first = inputs.paths[0]
    folder = next(folder for folder in (first, *first.parents) if folder.is_dir())
    base = Revision(options.changed_since, folder)
    return Changes(base, originals, inputs.settings_for, options.jobs, _progress(options))


def _analyse(inputs: Inputs, options: Options) -> RunResult:
    if inputs.reads_stdin and inputs.files:
        (path,) = inputs.files
        result = check_bytes(path, inputs.contents[path], inputs.settings_for)
    else:
        scope = CheckedPaths.of(inputs.paths, untracked=not options.hook)
        runner = Runner(
            Checker(ProjectFiles(scope=scope), plans_fixes=_needs_fixes(options)),
            inputs.settings_for,
            jobs=options.jobs,
            use_cache=not options.no_cache,
            progress=_progress(options),
        )
        named = [] if inputs.reads_stdin else inputs.paths
        is_skipped = partial(is_excluded, excluded=cache(inputs.resolver.excluded))
        result = check_with_effects(runner, inputs.files, named, is_skipped)
    inputs.errors += [
        f"{shown_path(path)}: internal error: {message}" for path, message in result.internal_errors
    ]
    wrong = [finding for finding in result.findings if is_misdeclaration(finding)]
    inputs.errors += [f"{line_of(each.location)}: {each.message}" for each in wrong]
    return result._replace(findings=[e for e in result.findings if not is_misdeclaration(e)])


def _progress(options: Options) -> Progress:
    return lambda phase, total: progress_bar(total, quiet=options.quiet, phase=phase)


def _needs_fixes(options: Options) -> bool:
    """Whether they are applied, or shown, if only as a count."""
    if options.fix or options.diff:
        return True
    if options.statistics or options.write_baseline or options.add_ignore:
        return False
    if options.output_format in ("full", "json", "sarif"):
        return True
    return options.output_format == "concise" and not options.quiet


def _outside_baselines(
    findings: list[Finding], inputs: Inputs, options: Options, originals: Originals
) -> list[Finding]:
    baselines = [
        options.baseline or inputs.resolver.config_of(Path(finding.location.path).parent).baseline
        for finding in findings
    ]
    if not any(baselines):
        return findings
    from splitlint.cli.adoption import outside_baselines

    return outside_baselines(findings, baselines, originals)


def _present(
    report: Report, closing: list[str], notes: list[str], options: Options, *, to_stderr: bool
) -> None:
    """`to_stderr` is for when standard output carries the fixed code."""
    if options.statistics:
        from splitlint.output import statistics

        render = statistics.render_json if options.output_format == "json" else statistics.render
        text = render(report)
    else:
        text = report.render(options.output_format)
    emit(text, options.output_file, err=to_stderr)
    # After the findings, where they do not scroll out of sight.
    for error in report.errors:
        print_error(error, options.color)
    is_data = options.output_format in ("json", "sarif", "gitlab", "junit")
    if not options.quiet and (options.output_file or options.write_baseline or not is_data):
        with_findings = options.output_format == "full" and not options.output_file
        for line in closing:
            click.echo(printable(line), err=to_stderr or not with_findings)
        # Times differ from run to run, so they stay out of standard output.
        for line in notes:
            click.echo(printable(line), err=True)


def _fails(finding: Finding, inputs: Inputs) -> bool:
    least = inputs.resolver.fail_on(finding.location.path)
    return SEVERITIES.index(finding.severity) >= SEVERITIES.index(least)
