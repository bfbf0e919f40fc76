"""Fixes a copy of some scripts, and reports how many findings went and whether anything broke.

    python benchmarks/fix_rate.py FOLDER [--draw N] [--seed N]

Each script is copied into a project of its own. None of them is run.
"""

import argparse
import ast
import difflib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from pyflakes import checker, messages


def copy_apart(scripts, target):
    copies = []
    for number, script in enumerate(scripts, 1):
        folder = target / f"{number:03}"
        folder.mkdir(parents=True)
        (folder / "pyproject.toml").touch()
        copies.append(Path(shutil.copy(script, folder / "script.py")))
    return copies


def check(folder, *flags):
    """Gives the findings that are left, and the CPU seconds that the command took."""
    command = [sys.executable, "-m", "splitlint", "check", "--no-cache", "--exit-zero", *flags]
    before = sum(os.times()[2:4])
    done = subprocess.run(
        [*command, "--output-format=json"], cwd=folder, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)["findings"], sum(os.times()[2:4]) - before


def faults(source):
    """Its undefined names, or the fact that it does not compile."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(source, "script.py", "exec")
        except SyntaxError:
            return {"it does not compile"}
        found = checker.Checker(ast.parse(source)).messages
    kinds = (messages.UndefinedName, messages.UndefinedLocal)
    return {f"undefined {each.message_args[0]}" for each in found if isinstance(each, kinds)}


def print_rates(found, after_safe, after_all):
    counts = [Counter(each["code"] for each in run) for run in (found, after_safe, after_all)]
    print("| Rule | Findings | Fixed by `--fix` | With `--unsafe-fixes` |\n|---|---|---|---|")
    for code, count in sorted(counts[0].items()):
        fixed = (count - left[code] for left in counts[1:])
        print(f"| {code} | {count} |", " | ".join(f"{n} ({n / count:.0%})" for n in fixed), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draw", type=int, default=0, help="print this many of the diffs")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scripts = sorted(options.folder.rglob("*.py"))
    broken, diffs = [], []
    with tempfile.TemporaryDirectory() as scratch:
        safe, both = Path(scratch, "safe"), Path(scratch, "both")
        copies = list(
            zip(scripts, copy_apart(scripts, safe), copy_apart(scripts, both), strict=True)
        )
        found, checking = check(safe)
        after_safe, _ = check(safe, "--fix")
        after_all, fixing = check(both, "--fix", "--unsafe-fixes")
        fixed = [[path.read_bytes() for path in paths] for paths in copies]
        if check(both, "--fix", "--unsafe-fixes")[0] != after_all:
            broken.append("a second run gave other findings")
        for (script, _, copy), (original, *results) in zip(copies, fixed, strict=True):
            if copy.read_bytes() != results[1]:
                broken.append(f"{script}: a second run changed it")
            for result in set(results) - {original}:
                broken += [f"{script}: {fault}" for fault in faults(result) - faults(original)]
            old, new = (
                text.decode(errors="replace").splitlines() for text in (original, results[1])
            )
            name = f"{copy.parent.name} {script.name}"
            if lines := list(difflib.unified_diff(old, new, name, name, n=2, lineterm="")):
                diffs.append("\n".join(lines))
    print_rates(found, after_safe, after_all)
    print(
        f"\n{len(diffs)} of {len(scripts)} scripts changed, with {len(broken)} faults.",
        *broken,
        sep="\n",
    )
    print(f"CPU time: check {checking:.1f} s, with all fixes {fixing:.1f} s.")
    for diff in random.Random(options.seed).sample(diffs, min(options.draw, len(diffs))):
        print(f"\n{diff}")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
