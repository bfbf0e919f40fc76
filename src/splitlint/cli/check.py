"""`splitlint check`: its options."""

from __future__ import annotations

from typing import Any

import click
from click.core import ParameterSource

from splitlint.base.findings import CONFIDENCES, SEVERITIES
from splitlint.cli.console import Status
from splitlint.cli.inputs import FILE, Inputs, choice, input_options
from splitlint.config.tables import COLOR_CHOICES, OUTPUT_FORMATS

# Formats that an output file's suffix chooses, where none is set.
_SUFFIXES = ("json", "sarif")

# Options that cannot be given together.
_CONFLICTS = (
    ("write_baseline", "changed_since"),
    ("write_baseline", "add_ignore"),
    ("write_baseline", "fix"),
    ("write_baseline", "diff"),
    ("add_ignore", "fix"),
    ("add_ignore", "diff"),
    ("diff", "statistics"),
)


@click.command("check")
@input_options
@click.option(
    "--min-confidence",
    type=choice(CONFIDENCES),
    help="Hide findings that are less sure.  [default: medium]",
)
@click.option(
    "--fail-on",
    type=choice(SEVERITIES),
    help="The least severity that fails the run.  [default: warning]",
)
@click.option(
    "--strict/--no-strict", default=None, help="Make findings of lost trails and open questions."
)
@click.option("-e", "--exit-zero", is_flag=True, help="Exit with 0 in spite of findings.")
@click.option("--fix/--no-fix", help="Apply the fixes that assume nothing about the task.")
@click.option("--unsafe-fixes/--no-unsafe-fixes", help="Include those that rest on an inference.")
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and change no file.")
@click.option("--baseline", type=FILE, help="Hide the findings that this file holds.")
@click.option("--write-baseline", type=FILE, help="Record the findings in this file.")
@click.option("--changed-since", metavar="REV", help="Report only what is new since a revision.")
@click.option(
    "--hook", is_flag=True, help="Check a commit: add deletions, leave out untracked files."
)
@click.option("--add-ignore", is_flag=True, help="Write an ignore comment for each finding.")
@click.option(
    "--output-format",
    type=choice(OUTPUT_FORMATS),
    default="full",
    show_default=True,
    help="How to write the findings.",
)
@click.option("-o", "--output-file", type=FILE, help="Write the findings to this file.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule instead.")
@click.option("-q", "--quiet", is_flag=True, help="Print only findings and errors.")
@click.option("--color", type=choice(COLOR_CHOICES), default="auto", help="When to use colour.")
@click.option("-n", "--no-cache", is_flag=True, help="Neither read nor write cached results.")
@click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Use at most N processes.")
@click.pass_context
def command(ctx: click.Context, /, **given: Any) -> Status:
    """Check scripts, notebooks and folders.

    With no PATH, checks the current folder; `-` is stdin. Exits with 0 if there is nothing to
    report, 1 for findings, and 2 for an error.
    """
    from splitlint.cli.checking import Options, run_check

    for pair in _CONFLICTS:
        if all(given[name] for name in pair):
            flags = (f"--{name.replace('_', '-')}" for name in pair)
            ctx.fail(" cannot be used with ".join(flags))
    chosen = {name: given.pop(name) for name in Options._fields}
    if chosen["hook"]:
        from splitlint.cli.hook import paths_of_commit

        given["paths"] = paths_of_commit(given["paths"])
        if not given["paths"]:
            return Status.CLEAN
    inputs = Inputs(**given)
    defaults = dict(inputs.run_options)
    if chosen["output_file"] and (named := chosen["output_file"].suffix[1:].lower()) in _SUFFIXES:
        defaults.setdefault("output_format", named)
    for name in chosen.keys() & defaults.keys():
        if ctx.get_parameter_source(name) is ParameterSource.DEFAULT:
            chosen[name] = defaults[name]
    if chosen["add_ignore"] or chosen["write_baseline"]:
        chosen["fix"] = False  # It can only come from the configuration here.
    options = Options(**chosen)
    inputs.protect_from(options.output_file, options.baseline, options.write_baseline)
    if options.add_ignore and inputs.reads_stdin:
        ctx.fail("--add-ignore edits files, so it cannot be used with standard input")
    if options.statistics and options.output_format not in ("full", "concise", "json"):
        ctx.fail(f"--statistics has no {options.output_format} format; use full or json")
    return run_check(inputs, options)
