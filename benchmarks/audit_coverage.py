"""Counts the labelled evaluations that `splitlint audit` shows with a known origin for their rows.

    python benchmarks/audit_coverage.py LABELS.csv SOURCES

Each row of LABELS.csv has `repo`, `path` and `eval_line`; its script is SOURCES/OWNER+NAME/path.
An evaluation is shown if the audit lists a use of a model that covers that line, itself or by a
call that leads to it. Each script is audited as a project of its own, and none is run.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def audit(scripts):
    """Each script's uses of models."""
    with tempfile.TemporaryDirectory() as scratch:
        for number, script in enumerate(scripts):
            project = Path(scratch, str(number))
            project.mkdir()
            (project / "pyproject.toml").touch()
            shutil.copy(script, project / "main.py")
        command = [sys.executable, "-m", "splitlint", "audit", "--output-format=json", "--isolated"]
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=True)
    uses = {script: [] for script in scripts}
    for file in json.loads(done.stdout)["files"]:
        scores = [use for design in file["designs"] for use in design["scores"]]
        uses[scripts[int(Path(file["path"]).parts[0])]] = scores + file["other_uses"]
    return uses


def outcome(uses, line):
    covering = [
        use
        for use in uses
        if any(at["line"] <= line <= at["end_line"] for at in (use["location"], *use["calls"]))
    ]
    if not covering:
        return "not shown"
    return "known origin" if all(use["origin_known"] for use in covering) else "unknown origin"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", type=Path)
    parser.add_argument("sources", type=Path)
    arguments = parser.parse_args()
    with arguments.labels.open(newline="", encoding="utf-8") as file:
        evaluations = {
            (arguments.sources / row["repo"].replace("/", "+") / row["path"], int(row["eval_line"]))
            for row in csv.DictReader(file)
        }
    uses = audit(sorted({script for script, _ in evaluations}))
    counts = Counter()
    for script, line in sorted(evaluations):
        result = outcome(uses[script], line)
        counts[result] += 1
        if result != "known origin":
            print(f"{result:15} {script}:{line}")
    for result, count in counts.most_common():
        print(f"{result}: {count} of {len(evaluations)} ({count / len(evaluations):.1%})")


if __name__ == "__main__":
    main()
