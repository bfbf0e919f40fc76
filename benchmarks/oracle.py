"""Compares the linter and its fixes with what generated programs really do.

    python benchmarks/oracle.py --programs 5000 --seed 1

Prints each disagreement with its program, then the totals. `tests/oracle/experiments.py` defines
a leak, and `tests/oracle/comparison.py` a miss, a false alarm and a fix that holds. The exit
status is 1 if fewer than 99% of the programs agree, if `tests/oracle/explanations.py` cannot
explain a false alarm, or if a fix does not hold.

With `--deployed` the programs also save their models, serve new rows or are imported, and the exit
status is 1 if a safe fix changes those results. `tests/oracle/deployments.py` defines them.
"""

import difflib
import shelve
import sys
import tempfile
from collections import Counter
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from oracle.comparison import CLAIMS, FAMILY_OF, Judge, Verdict
from oracle.deployments import deployments, outcome
from oracle.explanations import explanation
from oracle.programs import programs, stream

from splitlint.base.catalog import all_rules

TARGET = 0.99


def family(finding):
    return all_rules()[finding.code].family


def families_of(verdict, symptom):
    """A look-ahead feature shows the symptoms of preprocessing, but belongs to another family."""
    reporting = [each for each in verdict.findings if symptom in CLAIMS.get(each.code, ())]
    return set(map(family, reporting)) or {FAMILY_OF[symptom]}


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.2%})"


def listed(counts):
    return "".join(f"\n{count:7}  {name}" for name, count in counts.most_common())


def explained(alarm, cause):
    return f"{alarm.code} ({alarm.confidence}): {cause or 'unexplained'}"


def show_disagreement(verdict, explanations):
    lines = (f"{n:3} {line}" for n, line in enumerate(verdict.program.text.splitlines(), 1))
    print(f"--- {verdict}", *explanations, *lines, "", sep="\n")


def show_fault(repair):
    before, after = repair.before.program.text.splitlines(), repair.text.splitlines()
    changes = difflib.unified_diff(before, after, n=len(before), lineterm="")
    print(f"--- {repair}", *islice(changes, 3, None), "", sep="\n")


def show_findings(verdicts):
    count = len(verdicts)
    print(f"agreement: {share(sum(each.agrees for each in verdicts), count)}")
    print(f"programs without a leak: {sum(not each.truth.proven for each in verdicts)}")
    print(f"{'family':14}{'leaky':>7}{'missed':>8}{'false alarms':>14}{'agreement':>11}")
    for name in dict.fromkeys(FAMILY_OF.values()):
        leaky = sum(any(name in families_of(v, s) for s in v.truth.proven) for v in verdicts)
        missed = [name in map(FAMILY_OF.get, each.misses) for each in verdicts]
        alarmed = [name in map(family, each.false_alarms) for each in verdicts]
        right = 1 - sum(map(max, missed, alarmed)) / count
        print(f"{name:14}{leaky:7}{sum(missed):8}{sum(alarmed):14}{right:11.2%}")
    unproven = sum(
        finding not in each.false_alarms and each.truth.proven.isdisjoint(CLAIMS[finding.code])
        for each in verdicts
        for finding in each.findings
    )
    total = sum(len(each.findings) for each in verdicts)
    print(f"findings that rest on a confounded symptom: {share(unproven, total)}")


def show_default_confidence(verdicts):
    defaults = [each.by_default for each in verdicts]
    agreeing = share(sum(each.agrees for each in defaults), len(defaults))
    print(
        f"without findings of low confidence: {agreeing}; "
        f"{sum(bool(v.misses) for v in defaults)} with a miss, "
        f"{sum(bool(v.false_alarms) for v in defaults)} with a false alarm"
    )
    hidden = (each.hidden_rules for each in verdicts if each.by_default.misses)
    rules = Counter(" and ".join(codes) or "none" for codes in hidden)
    print(f"those with a miss, by the rules that report it with low confidence:{listed(rules)}")


def show_repairs(verdicts, repairs):
    findings = [finding for each in verdicts for finding in each.findings]
    found = Counter(each.code for each in findings)
    offered = Counter(each.code for each in findings if each.fix)
    print("fixes offered:", ", ".join(f"{c} {offered[c]}/{found[c]}" for c in sorted(found)))
    ran = [each.after for each in repairs if isinstance(each.after, Verdict)]
    print(f"fixed versions that run: {share(len(ran), len(repairs))}")
    print(f"fixed versions that hold: {share(sum(not r.fault for r in repairs), len(repairs))}")
    silent = [each for each in ran if not each.findings]
    clean = sum(not each.truth.proven for each in silent)
    print(f"of those with no finding left, free of leaks: {share(clean, len(silent))}")


def safe_fixes_keep_results(count, seed):
    with tempfile.TemporaryDirectory() as folder:
        results = (outcome(each, Path(folder)) for each in stream(deployments(), seed))
        outcomes = list(islice(filter(None, results), count))
    for each in outcomes:
        if each.fault:
            texts = (each.deployment.program.text, each.fixed, each.deployment.second_module)
            print(f"--- {each.fault}", *texts, sep="\n")
    for use in ("saved", "served", "imported"):
        own = [each for each in outcomes if each.deployment.use == use]
        fixed, broken = sum(bool(e.fixed) for e in own), sum(bool(e.fault) for e in own)
        print(f"{use}: {len(own)} programs, {fixed} with a safe fix, {broken} harmed by it")
    return not any(each.fault for each in outcomes)


@click.command(help=__doc__)
@click.option("--programs", "count", type=click.IntRange(1), default=5000, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--cache", metavar="FILE", help="Keep the oracle's results; delete if it changes.")
@click.option(
    "--deployed", is_flag=True, help="Test safe fixes on programs that do more than score."
)
def main(count, seed, cache, deployed):
    if deployed:
        sys.exit(0 if safe_fixes_keep_results(count, seed) else 1)
    verdicts, repairs, discarded = [], [], 0
    explanations, unexplained = Counter(), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        shelve.open(cache) if cache else nullcontext() as truths,
    ):
        judge = Judge(Path(folder), truths)
        candidates = stream(programs(), seed)
        while len(verdicts) < count:
            verdict = judge.verdict(next(candidates))
            if not isinstance(verdict, Verdict):
                discarded += 1
                continue
            verdicts.append(verdict)
            if not verdict.agrees:
                causes = [explanation(judge, verdict, each) for each in verdict.false_alarms]
                own = list(map(explained, verdict.false_alarms, causes))
                explanations.update(own)
                unexplained += causes.count(None)
                show_disagreement(verdict, own)
            for repair in judge.repairs(verdict):
                repairs.append(repair)
                if repair.fault:
                    show_fault(repair)
    print(f"seed {seed}: {count} programs, and {discarded} more that do not run")
    show_findings(verdicts)
    print(f"false alarms: {explanations.total()}, {unexplained} unexplained{listed(explanations)}")
    show_default_confidence(verdicts)
    show_repairs(verdicts, repairs)
    agrees = sum(each.agrees for each in verdicts) >= TARGET * count
    sys.exit(0 if agrees and not unexplained and not any(each.fault for each in repairs) else 1)


if __name__ == "__main__":
    main()
