"""Leaky programs and their clean twins, for each modelled library.

A sample file starts with lines that all of its cases share. `# %% title` starts a case. A line that
ends in `# leaky` or `# clean` belongs to that twin alone. A rule code in the comment is a finding
that the leaky twin must have on that line, and it must have no other. The clean twin has none.
"""

import re
from pathlib import Path

import pytest

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document

CODE = re.compile(r"SPL\d{3}")


def twins():
    for sample in sorted((Path(__file__).parent / "samples").glob("*.py")):
        shared, *cases = re.split(r"^# %% ", sample.read_text(encoding="utf-8"), flags=re.M)
        for case in cases:
            title, _, body = case.partition("\n")
            lines = (shared + body).splitlines()
            name = f"{sample.stem}: {title}"
            clean = [line for line in lines if "# leaky" not in line]
            yield pytest.param(clean, set(), id=f"{name} (clean)")
            leaky = [line for line in lines if "# clean" not in line]
            codes = {(code, n) for n, line in enumerate(leaky, 1) for code in CODE.findall(line)}
            if codes:
                yield pytest.param(leaky, codes, id=f"{name} (leaky)")


@pytest.mark.parametrize(("lines", "expected"), list(twins()))
def test_findings(lines, expected, tmp_path):
    document = Document.from_text(tmp_path / "program.py", "\n".join(lines) + "\n")
    findings = Checker().check(document, Settings()).findings
    found = {(each.code, each.location.line) for each in findings if each.confidence != "low"}
    assert found == expected, [each.message for each in findings]
