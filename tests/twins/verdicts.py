"""Compares what a twins file says with what splitlint reports."""

from collections import Counter

import pytest

from twins.notation import TESTS, all_twins


def cases(area):
    known = pytest.mark.xfail(reason="a known miss", strict=True, raises=pytest.fail.Exception)
    return [
        pytest.param(
            twins,
            side,
            id=f"{twins.label}-{side}",
            marks=[known] if twins.is_missed and side == "leaky" else [],
        )
        for twins in all_twins(area)
        for side in twins.sides
    ]


def verify(twins, side):
    program = twins.program(side)
    findings = program.findings()
    if side == "clean":
        expected = [(twins.line, f"{code} low") for code in twins.low_in_clean]
        actual = [
            (program.origin_of(f), f.mark) if f.is_shown else (twins.line, f"{f.code} low")
            for f in findings
        ]
    elif twins.is_missed:
        # Nobody knows yet where it will be reported, nor which of the family's rules will do it.
        families = {mark[:4] for _, mark in twins.marks}
        if not any(each.is_shown and each.code.startswith(tuple(families)) for each in findings):
            pytest.fail("still missed", pytrace=False)
        return
    else:
        expected = twins.marks
        actual = [(program.origin_of(each), each.mark) for each in findings]
    if sorted(expected) != sorted(actual):
        pytest.fail(_report(twins, expected, actual, findings), pytrace=False)


def _report(twins, expected, actual, findings):
    def listed(marks):
        return ", ".join(f"{mark} at {line}" for line, mark in sorted(marks)) or "silence"

    extra = Counter(actual) - Counter(expected)
    return "\n".join(
        [
            f"expected {listed(expected)}; found {listed(actual)}",
            f"{twins.path.relative_to(TESTS.parent)}:{twins.line}",
            *(
                f"{f.code}: {f.message}"
                for f, key in zip(findings, actual, strict=True)
                if extra[key]
            ),
        ]
    )
