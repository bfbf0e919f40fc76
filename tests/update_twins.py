"""Rewrites the marks of twins files to what splitlint reports now. Review the result as a diff.

A pair whose verdict has changed, so that a leak is lost or a clean twin is reported, is listed and
left as it is.
"""

import argparse
from pathlib import Path

from twins.notation import MARKS, TESTS, read


class RefusedError(Exception):
    pass


def header(twins):
    findings = twins.program("clean").findings()
    if shown := [each for each in findings if each.is_shown]:
        raise RefusedError(f"the clean twin has {shown[0].mark}: {shown[0].message}")
    codes = ",".join(sorted(each.code for each in findings))
    words = ["===", twins.name, twins.only and f"only={twins.only}", twins.is_missed and "missed"]
    return " ".join([*filter(None, words), f"low={codes}" if codes else "silent"])


def marked_body(twins):
    program = twins.program("leaky")
    findings = program.findings()
    for _, mark in twins.marks:
        # The rule may change within its family, but a leak that was shown must stay shown.
        left = [f for f in findings if f.code[:4] == mark[:4]]
        if mark.endswith(" low"):
            left = findings
        elif not any(each.is_shown for each in left):
            left = []
        if not left:
            raise RefusedError(f"the leaky twin has lost {mark}")
    marks = {number: [] for number in twins.body}
    for each in findings:
        if program.origin_of(each) not in marks:
            raise RefusedError(f"{each.mark} lies in lines that other programs share")
        marks[program.origin_of(each)].append(each.mark)
    return {
        number: MARKS.sub("", line) + (f"  # {', '.join(marks[number])}" if marks[number] else "")
        for number, line in twins.body.items()
    }


def update(path):
    """Gives what it refused to write down."""
    lines = dict(enumerate(path.read_text("utf-8").splitlines(), 1))
    refusals = []
    for twins in read(path):
        try:
            body = marked_body(twins) if twins.marks and not twins.is_missed else {}
            lines |= {twins.line: header(twins), **body}
        except RefusedError as error:
            refusals.append(f"{path}:{twins.line}: {twins.name}: {error}")
    path.write_bytes("".join(f"{line}\n" for line in lines.values()).encode())
    return refusals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[TESTS], help="files or folders")
    files = [
        file
        for path in parser.parse_args().paths
        for file in (sorted(path.rglob("*.twins")) if path.is_dir() else [path])
    ]
    return "\n".join(refusal for file in files for refusal in update(file)) or None


if __name__ == "__main__":
    raise SystemExit(main())
