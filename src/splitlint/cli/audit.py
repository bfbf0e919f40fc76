"""`splitlint audit`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from splitlint.cli.console import Status, emit, print_error, wants_color
from splitlint.cli.inputs import FILE, Inputs, choice, input_options
from splitlint.cli.progress import progress_bar
from splitlint.config.tables import COLOR_CHOICES
from splitlint.sources.project import CheckedPaths

if TYPE_CHECKING:
    from splitlint.audit.records import Audit

_FORMATS_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json"}


@click.command("audit")
@input_options
@click.option(
    "--output-format",
    type=choice(("text", "markdown", "html", "json")),
    help="How to write the audit.  [default: by the output file's suffix, else text]",
)
@click.option("--summary", is_flag=True, help="Write one line a score, as text or Markdown.")
@click.option("-o", "--output-file", type=FILE, help="Write the audit to this file.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the audit and errors.")
@click.option("--color", type=choice(COLOR_CHOICES), default="auto", help="When to use colour.")
@click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Use at most N processes.")
def command(
    output_format: str | None,
    summary: bool,
    output_file: Path | None,
    quiet: bool,
    color: str,
    jobs: int | None,
    **given: Any,
) -> Status:
    """Show which scores can be trusted, and what to do first.

    With no PATH, audits the current folder; `-` is stdin. Exits with 0 whatever it finds, and with
    2 for an error. Leaks that are suppressed or not selected still count.
    """
    if output_file and not output_format:
        output_format = _FORMATS_BY_SUFFIX.get(output_file.suffix.lower())
    if summary and output_format in ("html", "json"):
        raise click.UsageError(f"--summary is written as text or markdown, not as {output_format}")

    from splitlint.engine.core import load_analyser

    load_analyser()
    from splitlint.audit.formats import markdown, phrases, text
    from splitlint.audit.run import audit_files

    inputs = Inputs(**given)
    inputs.protect_from(output_file)
    with progress_bar(len(inputs.files), quiet=quiet) as advance:
        audit = audit_files(
            inputs.files,
            inputs.settings_for,
            contents=inputs.contents,
            scope=CheckedPaths.of(inputs.paths),
            jobs=jobs,
            on_progress=advance,
        )
    audit.errors[:0] = inputs.errors
    is_painted = color == "always" if output_file else wants_color(color, sys.stdout)
    if not summary:
        report = _render(audit, output_format, inputs, is_painted)
    elif output_format == "markdown":
        report = markdown.render_summary(audit)
    else:
        report = text.render_summary(audit, is_painted)
    emit(report, output_file)
    for error in audit.errors:
        print_error(error, color)
    if output_file and not quiet:
        click.echo(phrases.summary(audit), err=True)
    return Status.ERROR if audit.errors else Status.CLEAN


def _render(audit: Audit, output_format: str | None, inputs: Inputs, color: bool) -> str:
    from splitlint.audit.formats import json, markdown, text

    if output_format == "html":
        from splitlint.audit.formats import html
        from splitlint.engine.originals import Originals

        return html.render(audit, Originals(inputs.contents))
    if output_format == "json":
        return json.render(audit)
    return markdown.render(audit) if output_format == "markdown" else text.render(audit, color)
