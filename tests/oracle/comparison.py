"""Sets the linter's findings against what the experiments show.

Findings of every confidence count, both for and against the linter. A *miss* is a proven symptom
that no finding accounts for. A *false alarm* is a finding none of whose symptoms shows at all.
A fix *holds* if the program still runs, and the oracle finds no leak in it but those that are
still reported, or that were missed before.
"""

from pathlib import Path
from typing import NamedTuple

from oracle.experiments import Crash, Symptom, Truth, observe
from oracle.fixing import fix_document, fix_finding
from oracle.programs import Program
from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document

_LEARNED = {Symptom.TRAINING_CHANGES, Symptom.INPUT_CHANGES}
CLAIMS = {
    **dict.fromkeys(["SPL101", "SPL102", "SPL103", "SPL105", "SPL304"], _LEARNED),
    "SPL104": {Symptom.INPUT_CHANGES},
    "SPL201": {Symptom.SHARED_ROWS, Symptom.RESAMPLED},
    "SPL202": {Symptom.SHARED_ROWS},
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
    program: Program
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

    @property
    def by_default(self):
        """Without the findings that the default confidence hides."""
        return self._replace(findings=[f for f in self.findings if f.confidence != "low"])

    @property
    def hidden_rules(self):
        """The rules that report, with low confidence only, what is missed by default."""
        missed = set(self.by_default.misses)
        return sorted(
            {f.code for f in self.findings if missed.intersection(CLAIMS.get(f.code, ()))}
        )

    def __str__(self):
        lines = [f"missed: {symptom.value}" for symptom in self.misses]
        lines += [
            f"false alarm: line {each.location.line}: {each.code} {each.message}"
            for each in self.false_alarms
        ]
        return "\n".join(lines)


class Repair(NamedTuple):
    """A program after one fix, or after all of them."""

    before: Verdict
    codes: list[str]
    text: str
    after: Verdict | Crash

    @property
    def fault(self):
        if isinstance(self.after, Crash):
            return f"does not run: {self.after.error}"
        left = [each.value for each in self.after.misses if each not in self.before.misses]
        return f"still shows: {', '.join(left)}" if left else None

    def __str__(self):
        return f"fix of {', '.join(self.codes)}: {self.fault}"


class Judge:
    """Programs are taken to lie in the empty `folder`. `truths` remembers the oracle's results."""

    def __init__(self, folder: Path, truths=None):
        self._path = folder / "program.py"
        self._truths = {} if truths is None else truths

    def verdict(self, program):
        """A `Crash` if the program does not run."""
        key = repr(program)
        if key not in self._truths:
            self._truths[key] = observe(program)
        truth = self._truths[key]
        if isinstance(truth, Crash):
            return truth
        return Verdict(program, truth, self.findings(program))

    def findings(self, program):
        return Checker().check(self._document(program), SETTINGS).findings

    def repairs(self, verdict):
        """Each fix on its own, and then all together as `--fix --unsafe-fixes` applies them."""
        document = self._document(verdict.program)
        fixable = [each for each in verdict.findings if each.fix]
        versions = {}
        for finding in fixable:
            if fixed := fix_finding(document, finding, SETTINGS):
                versions.setdefault(fixed.text, []).append(finding)
        if fixable and (result := fix_document(document, SETTINGS, unsafe=True)).fixed:
            versions.setdefault(result.document.text, result.fixed)
        for text, findings in versions.items():
            after = self.verdict(verdict.program._replace(text=text))
            yield Repair(verdict, sorted({each.code for each in findings}), text, after)

    def _document(self, program):
        return Document.from_text(self._path, program.text)
