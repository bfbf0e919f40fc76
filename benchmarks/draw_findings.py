"""Prints a worksheet of findings drawn at random, for judging precision by reading the code.

    python benchmarks/draw_findings.py --count 100 --seed 1 repositories/*/

Each folder is one repository, checked with the default settings. The families take turns, so
the draw over-represents the rare ones: report precision by family.
"""

from __future__ import annotations

import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click

Record = dict[str, Any]  # A finding or a related location, as the JSON output has it.


def findings_in(folder: Path) -> list[Record]:
    command = [sys.executable, "-m", "splitlint", "check", "--isolated", "--exit-zero"]
    command += ["--output-format", "json", "--", str(folder)]
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if run.returncode:
        raise click.ClickException(f"checking {folder} failed, so the draw would be biased")
    return [{**found, "repository": folder} for found in json.loads(run.stdout)["findings"]]


def draw(findings: list[Record], count: int, cap: int, seed: int) -> list[Record]:
    families = defaultdict(list)
    for finding in random.Random(seed).sample(findings, len(findings)):
        if finding["family"] != "tool":
            families[finding["family"]].append(finding)
    taken: Counter[Path] = Counter()
    # Lazy, so that each family sees what the others have taken. The rarest chooses first.
    turns = [
        (finding for finding in family if taken[finding["repository"]] < cap)
        for family in sorted(families.values(), key=len)
    ]
    drawn: list[Record] = []
    while turns and len(drawn) < count:
        turn = turns.pop(0)
        if chosen := next(turn, None):
            drawn.append(chosen)
            taken[chosen["repository"]] += 1
            turns.append(turn)
    return drawn


def place(record: Record) -> str:
    cell = f":cell {record['cell']}" if record["cell"] else ""
    return f"{record['path']}{cell}:{record['line']}"


@click.command(help=__doc__)
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(True, file_okay=False, path_type=Path)
)
@click.option("--count", type=click.IntRange(1), default=100, help="How many findings to draw.")
@click.option("--cap", type=click.IntRange(1), default=8, help="The most from one repository.")
@click.option("--seed", default=0, help="The same seed and findings give the same draw.")
def main(folders: tuple[Path, ...], count: int, cap: int, seed: int) -> None:
    findings = [finding for folder in sorted(set(folders)) for finding in findings_in(folder)]
    drawn = draw(findings, count, cap, seed)
    chosen = Counter(finding["family"] for finding in drawn)
    for family, total in sorted(Counter(finding["family"] for finding in findings).items()):
        click.echo(f"{family}: {chosen[family]} drawn of {total}")
    for number, finding in enumerate(drawn, 1):
        click.echo(f"\n{number}. {finding['code']} {finding['confidence']} {place(finding)}")
        click.echo(f"   {finding['message']}")
        for related in finding["related"]:
            click.echo(f"   {related['role']}: {place(related)}: {related['message']}")
        click.echo("   verdict (real, false alarm, cannot tell):")


if __name__ == "__main__":
    main()
