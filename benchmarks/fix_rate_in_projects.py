"""Fixes copies of whole projects, and reports the share of their errors that have an edit.

    python benchmarks/fix_rate_in_projects.py PROJECT... [--diffs FOLDER] [--draw N] [--seed N]

An edit counts once it is verified, as for SARIF. None of the code is run.
"""

import argparse
import difflib
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from fix_rate import faults

from splitlint.base.findings import Edit, Location
from splitlint.sources.document import Document

MOST_COUNTED = 20  # So that no one project decides the figure.


def check(project, output_format, *flags):
    command = [sys.executable, "-m", "splitlint", "check", "--isolated", "--jobs=1", "--exit-zero"]
    command += ["--no-cache", f"--output-format={output_format}", *flags]
    return json.loads(subprocess.run(command, cwd=project, stdout=subprocess.PIPE).stdout)


def with_edits(project):
    """Its findings, each with its fix only if that holds."""
    findings = [each for each in check(project, "json")["findings"] if each["family"] != "tool"]
    if not any(each["fix"] for each in findings):
        return findings
    results = check(project, "sarif")["runs"][0]["results"]
    held = {_key(each) for each in results if "fixes" in each}
    for each in findings:
        if each["fix"] and (each["code"], each["path"], _line(project, each)) not in held:
            each["fix"] = None
    return findings


def _key(result):
    place = result["locations"][0]["physicalLocation"]
    path = unquote(place["artifactLocation"]["uri"])
    return result["ruleId"], path, place["region"]["startLine"]


def _line(project, finding):
    """In a notebook, SARIF counts the lines of its JSON."""
    cell, line = finding["cell"], finding["line"]
    return Document.read(project / finding["path"]).json_line(cell, line) if cell else line


def new_faults(project):
    """Those that all fixes together bring into a copy."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(project, Path(scratch, "copy")))
        check(copy, "json", "--fix", "--unsafe-fixes")
        for new in (*copy.rglob("*.py"), *copy.rglob("*.ipynb")):
            old = project / new.relative_to(copy)
            if old.read_bytes() != new.read_bytes():
                before, after = (faults(Document.read(each).text) for each in (old, new))
                yield from (f"{old}: {fault}" for fault in after - before)


def diff_of(project, finding):
    old = Document.read(project / finding["path"])
    edits = [
        Edit(Location(*map(each.get, Location._fields)), each["text"])
        for each in finding["fix"]["edits"]
    ]
    sides = (each.text.splitlines() for each in (old, old.edited(edits)))
    lines = difflib.unified_diff(*sides, finding["path"], finding["path"], n=15, lineterm="")
    title = f"{finding['code']} {finding['message']}\n{finding['fix']['title']}"
    return "\n".join([project.name, title, "", *lines, ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--diffs", type=Path, help="write some diffs, each of one fix, here")
    parser.add_argument("--draw", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    errors, edited, broken, diffs = Counter(), Counter(), [], []
    for project in map(Path.resolve, options.projects):
        findings = with_edits(project)
        counted = [each for each in findings if each["severity"] == "error"][:MOST_COUNTED]
        errors.update(each["code"] for each in counted)
        edited.update(each["code"] for each in counted if each["fix"])
        fixable = [each for each in findings if each["fix"]]
        broken += new_faults(project) if fixable else ()
        diffs += (diff_of(project, each) for each in fixable[:MOST_COUNTED])
    for code, count in sorted(errors.items()):
        print(f"{code}: {edited[code]} of {count}")
    print(f"{edited.total()} of {errors.total()} errors have an edit; {len(diffs)} edits in all.")
    print(f"{len(broken)} faults.", *broken, sep="\n")
    if options.diffs:
        options.diffs.mkdir(parents=True, exist_ok=True)
        drawn = random.Random(options.seed).sample(diffs, min(options.draw, len(diffs)))
        for number, diff in enumerate(drawn, 1):
            (options.diffs / f"{number:02}.diff").write_text(diff, encoding="utf-8")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
