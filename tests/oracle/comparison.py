"""Sets the linter's findings against what the experiments show.

Findings of every confidence count, both for and against the linter. A *miss* is a proven symptom
that no finding accounts for. A *false alarm* is a finding none of whose symptoms shows at all.
"""

from pathlib import Path
from typing import NamedTuple

from oracle.experiments import Symptom, Truth
from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document

_LEARNED = {Symptom.TRAINING_CHANGES, Symptom.INPUT_CHANGES}
CLAIMS = {
    **dict.fromkeys(["SPL101", "SPL102", "SPL103", "SPL105", "SPL304"], _LEARNED),
    "SPL104": {Symptom.INPUT_CHANGES},
    **dict.fromkeys(["SPL201", "SPL202"], frozenset([Symptom.SHARED_ROWS])),
    "SPL203": {Symptom.NEVER_HELD_OUT},
    "SPL204": {Symptom.RESAMPLED},
    **dict.fromkeys(["SPL301", "SPL302", "SPL303"], frozenset([Symptom.DATES_INTERLEAVE])),
    **dict.fromkeys(["SPL401", "SPL402"], frozenset([Symptom.SHARED_ENTITIES])),
    **dict.fromkeys(["SPL501", "SPL502", "SPL503"], frozenset([Symptom.CHOICE_CHANGES])),
}
FAMILY_OF = {
    Symptom.TRAINING_CHANGES: "preprocessing",
    Symptom.INPUT_CHANGES: "preprocessing",
    Symptom.SHARED_ROWS: "overlap",
    Symptom.RESAMPLED: "overlap",
    Symptom.NEVER_HELD_OUT: "overlap",
    Symptom.DATES_INTERLEAVE: "time",
    Symptom.SHARED_ENTITIES: "group",
    Symptom.CHOICE_CHANGES: "selection",
}
# These advise on method, and claim nothing that the experiments measure. Any other rule without an
# entry in `CLAIMS` has no cause to fire on a generated program, and is a false alarm if it does.
_ADVICE = {"SPL305", "SPL504", "SPL505", "SPL506"}
SETTINGS = Settings(rules=frozenset(all_rules()) - _ADVICE, min_confidence="low")


class Verdict(NamedTuple):
    truth: Truth
    findings: list[Finding]

    @property
    def misses(self):
        claimed = {symptom for each in self.findings for symptom in CLAIMS.get(each.code, ())}
        return sorted(self.truth.proven - claimed, key=str)

    @property
    def false_alarms(self):
        seen = self.truth.proven | self.truth.confounded
        return [each for each in self.findings if seen.isdisjoint(CLAIMS.get(each.code, ()))]

    @property
    def agrees(self):
        return not self.misses and not self.false_alarms

    def __str__(self):
        lines = [f"missed: {symptom.value}" for symptom in self.misses]
        lines += [
            f"false alarm: line {each.location.line}: {each.code} {each.message}"
            for each in self.false_alarms
        ]
        return "\n".join(lines)


def lint(program, folder: Path):
    """`folder` is an empty one, in which the program is taken to lie."""
    document = Document.from_text(folder / "program.py", program.text)
    return Checker().check(document, SETTINGS).findings
