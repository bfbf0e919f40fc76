"""Counts the labelled evaluations that `splitlint audit` shows with a known origin for their rows.

    python benchmarks/audit_coverage.py LABELS.csv SOURCES

Each row of LABELS.csv has `repo`, `path` and `eval_line`; its script is SOURCES/OWNER+NAME/path.
An evaluation is shown if the audit lists a use of a model that covers that line, itself or by a
call that leads to it. Each script is audited as a project of its own, and none is run.
"""

from collections import Counter

from labelled import covers, read_labels, run_on_each


def uses_in(files):
    """The uses of models in a script's audit."""
    scores = [use for file in files for design in file["designs"] for use in design["scores"]]
    return scores + [use for file in files for use in file["other_uses"]]


def outcome(uses, line):
    covering = [
        use for use in uses if any(covers(at, line) for at in (use["location"], *use["calls"]))
    ]
    if not covering:
        return "not shown"
    return "known origin" if all(use["origin_known"] for use in covering) else "unknown origin"


def main():
    rows = read_labels(__doc__)
    evaluations = {(row["file"], int(row["eval_line"])) for row in rows}
    audits = run_on_each(sorted({script for script, _ in evaluations}), "files", "audit")
    counts = Counter()
    for script, line in sorted(evaluations):
        result = outcome(uses_in(audits[script]), line)
        counts[result] += 1
        if result != "known origin":
            print(f"{result:15} {script}:{line}")
    for result, count in counts.most_common():
        print(f"{result}: {count} of {len(evaluations)} ({count / len(evaluations):.1%})")


if __name__ == "__main__":
    main()
