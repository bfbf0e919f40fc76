"""The strict expected failures of `known_failures.txt`."""

from pathlib import Path

import pytest

_LINES = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
KNOWN = {tuple(line.split()) for line in _LINES if line and not line.startswith("#")}
_XFAIL = pytest.mark.xfail(
    reason="in known_failures.txt", strict=True, raises=pytest.fail.Exception
)


def marks_for(check, label):
    return [_XFAIL] if (check, label) in KNOWN else []
