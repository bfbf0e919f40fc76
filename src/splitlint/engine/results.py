"""What checking one file gave, small enough to pass between processes and to cache."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from splitlint.base.findings import Finding


class FileResult(NamedTuple):
    findings: list[Finding]
    is_modelling: bool = False
    is_python: bool = True
    remarks: Sequence[Finding] = ()
    scores: Mapping[str, bool] = {}  # By a key for each score: whether it was followed.
    reads: frozenset[str] = frozenset()  # Of the files that the run was asked to watch.
