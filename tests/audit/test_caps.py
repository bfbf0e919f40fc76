"""No answer is sound on a path where the analysis met one of its limits."""

import pytest

SCORED = """
X, y = df[["a", "b"]], df["price"]
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""


def stacked(count):
    tables = ", ".join(f'pd.read_csv("{number}.csv")' for number in range(count))
    return f"df = pd.concat([{tables}])"


def masked(count):
    mask = " & ".join(f'(df["c{number}"] > 0)' for number in range(count))
    return f'df = pd.read_csv("rows.csv")\ndf = df[{mask}]'


def mapped(count):
    paths = [f"{number}.csv" for number in range(count)]
    return f"df = pd.concat(list(map(lambda path: pd.read_csv(path), {paths})))"


@pytest.mark.parametrize(("table", "limit"), [(stacked, 24), (masked, 6), (mapped, 12)])
def test_a_cap_leaves_every_answer_open(audited, table, limit):
    (within,) = audited(table(limit) + SCORED).designs
    assert {answer.verdict for answer in within.answers} == {"sound"}

    (beyond,) = audited(table(limit + 1) + SCORED).designs
    assert {answer.verdict for answer in beyond.answers} == {"unknown"}
    assert any(f"limit of {limit} " in point.text for point in beyond.answers[0].points)


@pytest.mark.parametrize(("count", "verdict"), [(3, "sound"), (30, "unknown")])
def test_dropped_alternatives_leave_every_answer_open(audited, count, verdict):
    arm = 'elif sys.argv[1] == "{0}":\n    df = pd.read_csv("{0}.csv")\n'
    choice = 'import sys\nif len(sys.argv) < 2:\n    df = pd.read_csv("rows.csv")\n'
    designs = audited(choice + "".join(map(arm.format, range(count))) + SCORED).designs
    assert {answer.verdict for each in designs for answer in each.answers} == {verdict}
