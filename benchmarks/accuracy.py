"""Holds the default findings against labels, and prints each disagreement and the totals.

    python benchmarks/accuracy.py LABELS.csv SOURCES

Each row of LABELS.csv has `repo`, `path`, and a column of 1, 0 or nothing for each family that it
labels. Its file is SOURCES/OWNER+NAME/path. With an `eval_line` column, a row labels the evaluation
on that line of a script that is checked alone. Without, it labels a file of a repository that is
checked whole.
"""

from collections import Counter, defaultdict
from pathlib import Path

from labelled import covers, read_labels, run, run_on_each

from splitlint.base.catalog import FAMILIES

# Labels of evaluations are for these rules only: a refit or a training score is not such a leak.
SPOILING = {"preprocessing": ("SPL101", "SPL102", "SPL103"), "overlap": ("SPL201", "SPL202")}


def evaluation_judge(rows):
    scripts = sorted({row["file"] for row in rows})
    findings = run_on_each(scripts, "findings", "check", "--no-cache")

    def is_flagged(row, family):
        spoiling = (each for each in findings[row["file"]] if each["code"] in SPOILING[family])
        uses = (at for each in spoiling for at in each["related"] if at["role"] == "evaluate")
        return any(covers(at, int(row["eval_line"])) for at in uses)

    return is_flagged


def file_judge(rows):
    folders = {row["folder"] for row in rows}
    findings = {folder: run(folder, "check", "--no-cache")["findings"] for folder in folders}

    def is_flagged(row, family):
        """A leak may show anywhere on its path, but a clean file is blamed only as the cause."""
        own = [each for each in findings[row["folder"]] if each["family"] == family]
        related = [at for each in own for at in each["related"]] if row[family] == "1" else []
        return any(Path(at["path"]) == Path(row["path"]) for at in own + related)

    return is_flagged


def summary(counts):
    found, missed, false = counts[True, True], counts[True, False], counts[False, True]
    return (
        f"{found} of {found + missed} leaks, {false} false alarms in "
        f"{false + counts[False, False]} clean; precision {found / max(1, found + false):.2f}, "
        f"recall {found / max(1, found + missed):.2f}, "
        f"F1 {2 * found / max(1, 2 * found + missed + false):.2f}"
    )


def main():
    rows = read_labels(__doc__)
    is_flagged = (evaluation_judge if "eval_line" in rows[0] else file_judge)(rows)
    counts = defaultdict(Counter)
    for row in rows:
        for family in filter(row.get, FAMILIES):
            leaks, flagged = row[family] == "1", is_flagged(row, family)
            counts[family][leaks, flagged] += 1
            if leaks != flagged:
                print(
                    "missed" if leaks else "false alarm",
                    family,
                    row["path"],
                    row.get("eval_line", ""),
                )
    for family, own in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"{family}: {summary(own)}")


if __name__ == "__main__":
    main()
