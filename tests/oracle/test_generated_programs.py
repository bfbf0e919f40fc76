"""A quick run of the oracle; `benchmarks/oracle.py` makes the long one."""

from oracle.comparison import FAMILY_OF, Judge, Verdict
from oracle.programs import programs, sample

COUNT = 80
# Which programs a seed gives depends on the version of Hypothesis, and a few in a thousand
# disagree for reasons that no reading of the code can settle.
MOST_DISAGREEMENTS = 2


def test_the_linter_and_its_fixes_agree_with_what_the_programs_do(tmp_path):
    judge = Judge(tmp_path)
    results = map(judge.verdict, sample(programs(), COUNT, from_seed=4))
    verdicts = [each for each in results if isinstance(each, Verdict)]
    assert len(verdicts) >= 0.95 * COUNT
    assert sum(not each.truth.proven for each in verdicts) >= COUNT / 8
    shown = {FAMILY_OF[symptom] for each in verdicts for symptom in each.truth.proven}
    assert shown == set(FAMILY_OF.values())

    wrong = [f"{each}\n{each.program.text}" for each in verdicts if not each.agrees]
    assert len(wrong) <= MOST_DISAGREEMENTS, "\n".join(wrong)

    repairs = [repair for each in verdicts for repair in judge.repairs(each)]
    assert len(repairs) >= COUNT / 8
    faults = [f"{each}\n{each.before.program.text}\n{each.text}" for each in repairs if each.fault]
    assert not faults, "\n".join(faults)
