import re
from pathlib import Path

import pytest

from splitlint.base.catalog import all_rules

CASES = Path(__file__).parent.parent / "samples" / "cases"
MARK = re.compile(r" *# leak: ([a-z,]+)$", re.MULTILINE)


def cases(pattern):
    return [
        pytest.param(path.read_text("utf-8"), id=path.stem) for path in sorted(CASES.glob(pattern))
    ]


@pytest.mark.parametrize("text", cases("*/*.leaky.py"))
def test_a_leak_is_found_on_a_marked_line(text, findings_in):
    marked = {
        (family, number)
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := MARK.search(line))
        for family in mark[1].split(",")
    }
    found = {
        (all_rules()[finding.code].family, number)
        for finding in findings_in({"main.py": MARK.sub("", text)}, "medium")
        for place in (finding.location, *(each.location for each in finding.related))
        for number in range(place.line, place.end_line + 1)
    }
    assert found & marked


@pytest.mark.parametrize("text", cases("*/*.clean.py"))
def test_a_clean_program_gives_no_finding(text, findings_in):
    assert findings_in({"main.py": text}, "medium") == []
