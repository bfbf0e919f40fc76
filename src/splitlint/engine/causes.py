"""What a finding is known by to baselines and comments, whatever it is merged with or called."""

from __future__ import annotations

from typing import TYPE_CHECKING

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Fault, Finding

if TYPE_CHECKING:
    from splitlint.analysis.diagnosis import Diagnosis


def faults_in(diagnosis: Diagnosis) -> tuple[Fault, ...]:
    """The diagnosis's own fault first, then those that were merged into it."""
    from splitlint.domain.events import Learn

    code, cause, site = diagnosis.code, diagnosis.cause, diagnosis.site
    step = cause.culprit.name if isinstance(cause.culprit, Learn) else ""
    if all_rules()[code].family == "target":
        step = cause.column or step
    own = Fault(code, site.file.locate(site.node), step)
    merged = (fault for each in diagnosis.absorbed for fault in faults_in(each))
    return tuple(dict.fromkeys((own, *merged)))


def faults_of(finding: Finding) -> tuple[Fault, ...]:
    return finding.faults or (Fault(finding.code, finding.location),)
