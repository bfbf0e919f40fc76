"""Holds the columns of the declared task against the stubs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from splitlint.base.findings import Finding
from splitlint.base.stubs import Stub
from splitlint.config.values import did_you_mean

if TYPE_CHECKING:
    from splitlint.analysis.run import Analysis

_LABEL = "has no such column"


def misdeclared(analysis: Analysis, stubs: tuple[Stub, ...]) -> list[Finding]:
    """As findings, so that the cache keeps them and an editor shows them."""
    from splitlint.analysis.queries.stubbed_tables import missing_columns

    columns = [name for stub in stubs for name in stub.columns]
    return [
        Finding(
            "SPL001",
            "error",
            "high",
            f"the task declares the column `{name}`, which no table has"
            + did_you_mean(name, columns),
            site.file.locate(site.node),
            _LABEL,
            (),
            "Correct the task, or run `splitlint init` to bring the stubs up to date.",
        )
        for name, site in missing_columns(analysis.study, stubs).items()
    ]


def is_misdeclaration(finding: Finding) -> bool:
    return finding.label == _LABEL
