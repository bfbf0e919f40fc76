"""Counts the leaks found, of those that their own authors went on to fix.

    python benchmarks/fixed_leaks.py TREES REPORTS

`fixed_leaks.csv` names a repository's commit before and after each fix. TREES holds a checkout of
each, named OWNER+NAME@ and the commit's first ten digits. Their JSON reports are written to
REPORTS, and one that is there already is used as it is. An empty one is a check that was stopped.
"""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path

from labelled import covers
from timing import SPLITLINT, Command, run

LABELS = Path(__file__).with_suffix(".csv")
CHECK = [SPLITLINT, "check", "--isolated", "--no-cache", "--output-format", "json"]
SECONDS = 120


def places_by_finding(leak, side, given):
    """Every location of each finding of the leak's family. None if the check was stopped."""
    name = f"{leak['repo'].replace('/', '+')}@{leak[side][:10]}"
    report = given.reports / f"{name}.json"
    if not report.exists():
        cost = run(Command(CHECK, given.trees / name, SECONDS))
        report.write_text("" if cost.was_stopped else cost.output)
    if not (text := report.read_text()):
        return None
    findings = json.loads(text)["findings"]
    return [[each, *each["related"]] for each in findings if each["family"] == leak["family"]]


def is_at(place, fault):
    """A fault is `path:line`, or `path:cell:line`."""
    where, _, line = fault.rpartition(":")
    own = place["path"] if place["cell"] is None else f"{place['path']}:{place['cell']}"
    return own == where and covers(place, int(line))


def verdict(leak, given):
    before = places_by_finding(leak, "before", given)
    if before is None:
        return "stopped"
    faults, changed = leak["where"].split("|"), leak["paths"].split("|")
    if not any(is_at(place, fault) for each in before for place in each for fault in faults):
        return "missed"
    if leak["clears"] != "1":  # The authors' fix was partial.
        return "found"
    after = places_by_finding(leak, "after", given)
    if after is None:
        return "stopped"
    left, had = (
        sum(any(place["path"] in changed for place in each) for each in findings)
        for findings in (after, before)
    )
    return "found" if left < had else "stays"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trees", type=Path)
    parser.add_argument("reports", type=Path)
    given = parser.parse_args()
    given.reports.mkdir(exist_ok=True)
    leaks, found, staying = Counter(), Counter(), Counter()
    for leak in csv.DictReader(LABELS.read_text(encoding="utf-8").splitlines()):
        result = verdict(leak, given)
        if result != "found":
            print(result, leak["repo"], leak["where"].split("|")[0], flush=True)
        for group in (leak["family"], "all"):
            leaks[group] += 1
            found[group] += result in ("found", "stays")
            staying[group] += result == "stays"
    for group in sorted(leaks, key=lambda name: name == "all"):
        print(f"| {group.title()} | {leaks[group]} | {found[group]} | {staying[group]} |")


if __name__ == "__main__":
    main()
