"""A quick run of the oracle; `benchmarks/oracle.py` makes the long one."""

from itertools import islice

from oracle.comparison import FAMILY_OF, Judge, Verdict
from oracle.deployments import deployments, outcome
from oracle.programs import programs, sample, stream, with_neutral_columns
from oracle.targets import label_reaches_inputs, programs_with_features
from splitlint.fixes import planner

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
    assert len(repairs) >= COUNT / 20
    faults = [f"{each}\n{each.before.program.text}\n{each.text}" for each in repairs if each.fault]
    assert not faults, "\n".join(faults)


def test_it_agrees_too_where_columns_have_neutral_names(tmp_path):
    neutral = filter(None, map(with_neutral_columns, sample(programs(), 12, from_seed=5)))
    verdicts = [each for each in map(Judge(tmp_path).verdict, neutral) if isinstance(each, Verdict)]
    assert len(verdicts) >= 8
    wrong = [f"{each}\n{each.program.text}" for each in verdicts if not each.agrees]
    assert len(wrong) <= 1, "\n".join(wrong)


def test_a_target_rule_reports_just_where_the_label_reaches_the_inputs(tmp_path):
    judge, truths = Judge(tmp_path), []
    for number, program in enumerate(sample(programs_with_features(), 40, from_seed=4)):
        program = with_neutral_columns(program) if number % 2 else program
        truths.append(label_reaches_inputs(program))
        codes = {each.code for each in judge.findings(program)}
        assert bool(codes & {"SPL601", "SPL602"}) == truths[-1], program.text
    assert 5 <= sum(truths) <= 35


def test_no_safe_fix_changes_what_is_saved_served_or_imported(tmp_path):
    results = (outcome(each, tmp_path) for each in sample(deployments(), 40, from_seed=4))
    outcomes = [each for each in results if each]
    assert {each.deployment.use for each in outcomes} == {"saved", "served", "imported"}
    assert [each for each in outcomes if each.fault] == []


def test_the_harm_shows_where_fixes_ignore_other_uses(tmp_path, monkeypatch):
    monkeypatch.setattr(planner, "require_only_scores_change", lambda _draft, _case: None)
    results = (outcome(each, tmp_path) for each in islice(stream(deployments(), 4), 300))
    assert any(each and each.fault for each in results)
