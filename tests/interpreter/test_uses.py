"""What became of an event is appended to the trace, and a cap that loses something is a doubt."""

from splitlint.domain.doubts import Reason
from splitlint.domain.events import Choice, Evaluation, Score, Usage
from splitlint.domain.uses import Uses

SPLIT = "train, test = train_test_split(df)\n"


def caps(machine):
    return {each.subject for each in machine.trace.doubts if each.reason is Reason.CAP}


def test_a_score_is_named_and_shown(run):
    code = "r2 = Ridge().fit(train, train.y).score(test, test.y)\nprint('Test', r2)"
    trace = run(SPLIT + code).trace
    uses, [evaluation], [score] = Uses(trace), trace.all(Evaluation), trace.all(Score)
    assert uses.scores(evaluation) == [score]
    assert [(use.how, use.text) for use in uses.of(score)] == [
        (Usage.NAMED, "r2"),
        (Usage.SHOWN, "Test"),
    ]


def test_the_worst_score_only_describes(run):
    code = "s = [Ridge(a).fit(train, train.y).score(test, test.y) for a in (1, 2)]\nmin(s), max(s)"
    trace = run(SPLIT + code).trace
    described = [bool(Uses(trace).of(each, Usage.DESCRIBED)) for each in trace.all(Choice)]
    assert described == [True, False]


def test_forgetting_a_training_is_a_doubt_only_if_its_rows_go_too(run):
    epochs = "model = Ridge()\n{}" + "model.partial_fit(df, df.y)\n" * 9
    assert caps(run(epochs.format(""))) == set()
    first = "model.partial_fit(other, other.y)\n"
    assert caps(run(epochs.format(first))) == {"7 earlier trainings of one model"}


def test_comparing_too_many_scores_is_a_doubt(run):
    code = SPLIT + "model = Ridge().fit(train, train.y)\nmax([{}])"
    one = "model.score(test, test.y), "
    assert caps(run(code.format(one * 40))) == set()
    assert caps(run(code.format(one * 41))) == {"40 scores in one comparison"}
