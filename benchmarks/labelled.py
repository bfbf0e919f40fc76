"""Runs splitlint on labelled code. Nothing that it is given is ever run."""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def read_labels(description):
    """Each row of the command's LABELS, with its `folder` (SOURCES/OWNER+NAME) and its `file`."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("labels", type=Path)
    parser.add_argument("sources", type=Path)
    arguments = parser.parse_args()
    with arguments.labels.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row["folder"] = arguments.sources / row["repo"].replace("/", "+")
        row["file"] = row["folder"] / row["path"]
    return rows


def run(folder, *arguments):
    command = [sys.executable, "-m", "splitlint", *arguments, "--isolated", "--output-format=json"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    if done.returncode > 1:
        sys.exit(f"splitlint failed in {folder}")
    return json.loads(done.stdout)


def run_on_each(scripts, key, *arguments):
    """The records under `key` for each script, which is made a project of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        for number, script in enumerate(scripts):
            project = Path(scratch, str(number))
            project.mkdir()
            (project / "pyproject.toml").touch()
            shutil.copy(script, project / "main.py")
        records = run(scratch, *arguments)[key]
    found = {script: [] for script in scripts}
    for record in records:
        found[scripts[int(Path(record["path"]).parts[0])]].append(record)
    return found


def covers(location, line):
    return location["line"] <= line <= location["end_line"]
