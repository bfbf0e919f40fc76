"""Draws default findings at random, to be labelled by reading the code, and tallies the labels.

    python benchmarks/draw_findings.py draw --seed 1 reports/*.json > labels.csv
    python benchmarks/draw_findings.py tally labels.csv

Each report is what `splitlint check --output-format json` printed in one repository, and is named
after it: OWNER+NAME.json. In the sheet, `label` is real, trivial or wrong, `repeats` says whether
another finding of the report has the same cause, and `accurate` whether the message is (yes or no).
"""

from __future__ import annotations

import csv
import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

Record = dict[str, Any]  # A finding as the JSON output has it, or a row of the sheet.

FOUND = ("repository", "path", "cell", "line", "code", "family", "severity", "confidence")
JUDGED = ("label", "repeats", "accurate", "reason")
LABELS = ("real", "trivial", "wrong")
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def findings_in(report: Path, seed: int) -> Iterator[Record]:
    """Each has a random rank, which does not depend on the other reports."""
    try:
        findings = json.loads(report.read_bytes())["findings"]
    except (ValueError, KeyError) as error:
        raise click.ClickException(f"{report} is not a complete JSON report") from error
    ranks = random.Random(f"{seed} {report.stem}")
    for finding in findings:
        if finding["family"] != "tool":
            yield {**finding, "repository": report.stem.replace("+", "/"), "rank": ranks.random()}


def sample(findings: list[Record], count: int, cap: int) -> list[Record]:
    taken: Counter[str] = Counter()
    drawn = []
    for finding in sorted(findings, key=lambda each: each["rank"]):
        taken[finding["repository"]] += 1
        if taken[finding["repository"]] <= cap:
            drawn.append(finding)
    return drawn[:count]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("reports", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--count", type=click.IntRange(1), default=100, help="How many findings to draw.")
@click.option("--cap", type=click.IntRange(1), default=3, help="The most from one repository.")
@click.option("--family", "families", multiple=True, help="Draw only from these families.")
@click.option("--seed", default=0, help="The same seed and reports give the same draw.")
def draw(
    reports: tuple[Path, ...], count: int, cap: int, families: tuple[str, ...], seed: int
) -> None:
    """Print a sheet of findings, drawn uniformly, with empty labels."""
    findings = [
        finding
        for report in set(reports)
        for finding in findings_in(report, seed)
        if not families or finding["family"] in families
    ]
    drawn = sample(findings, count, cap)
    sheet = csv.DictWriter(sys.stdout, FOUND + JUDGED, extrasaction="ignore", lineterminator="\n")
    sheet.writeheader()
    sheet.writerows(sorted(drawn, key=lambda each: each["repository"]))
    click.echo(f"{len(drawn)} drawn of {len(findings)}", err=True)


@main.command()
@click.argument("sheet", type=EXISTING_FILE)
def tally(sheet: Path) -> None:
    """Count the labels of a filled sheet: in all, by severity, by confidence and by family."""
    rows = list(csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()))
    if unlabelled := sum(row.get("label") not in LABELS for row in rows):
        raise click.ClickException(f"{unlabelled} rows are not labelled {', '.join(LABELS)}")
    groups = {"all": rows}
    for column in ("severity", "confidence", "family"):
        for row in sorted(rows, key=lambda each: each[column]):
            groups.setdefault(row[column], []).append(row)
    click.echo(f"{'':14}" + "".join(f"{x:>9}" for x in ("drawn", *LABELS, "repeats", "accurate")))
    for name, group in groups.items():
        counts = [len(group), *(sum(row["label"] == label for row in group) for label in LABELS)]
        counts += [sum(row[column] == "yes" for row in group) for column in ("repeats", "accurate")]
        click.echo(f"{name:14}" + "".join(f"{count:9}" for count in counts))


if __name__ == "__main__":
    main()
