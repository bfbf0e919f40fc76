"""What the audit asks for: once each, in order, and enough to settle what it is asked for."""

import json

import pytest

from splitlint.audit.run import audit_files
from splitlint.config.resolver import Resolver

READ = 'df = pd.read_csv("rows.csv")\n'
SPLIT = "train, test = train_test_split(df)\n"
SCORE = 'print(Ridge().fit(train[["a"]], train["price"]).score(test[["a"]], test["price"]))\n'
SCALE = 'df[["a"]] = StandardScaler().fit_transform(df[["a"]])\n'
SAME = "predicts=same-population"
LOST = {
    "a loader": f"df = acme.fetch('rows')\n{SPLIT}{SCORE}",
    "a function": f"{READ}df = acme.tidy(df)\n{SPLIT}{SCORE}",
    "a function of a column": f"{READ}df['a'] = acme.encode(df['b'])\n{SPLIT}{SCORE}",
    "a table's method": f"{READ}df = df.tidy(2)\n{SPLIT}{SCORE}",
    "a split": f"{READ}train, test = acme.deal(df)\n{SCORE}",
    "a splitter": f"{READ}cross_val_score(Ridge(), df[['a']], df['price'], cv=acme.Folds())\n",
}
UNDECLARED = {
    "no sign": READ + SPLIT + SCORE,
    "an id": f"{READ}df = df.drop(columns=['patient_id'])\n{SPLIT}{SCORE}",
    "a date": f"{READ}df = df.drop(columns=['sale date'])\n{SPLIT}{SCORE}",
}


@pytest.fixture
def project(tmp_path):
    def run(*names):
        files = [tmp_path / name for name in names] or sorted(tmp_path.glob("*.py"))
        audit = audit_files(files, Resolver().settings_for, jobs=1)
        assert audit.errors == []
        for design in (design for file in audit.files for design in file.designs):
            for point in (point for answer in design.answers for point in answer.points):
                assert (audit.action_for(point) is None) == (point.verdict == "sound"), point
        return audit

    return run


@pytest.mark.parametrize("code", LOST.values(), ids=LOST)
def test_each_library_model_settles_its_score(project, script, write, code):
    script(f"import acme\n{code}", SAME)
    before = project()
    (action,) = before.actions.values()
    (snippet,) = action.remedy.snippets
    assert (before.verdict, action.cleared) == ("unknown", 1)
    write("pyproject.toml", snippet.text)
    after = project()
    assert (after.verdict, after.actions) == ("sound", {})


@pytest.mark.parametrize("code", UNDECLARED.values(), ids=UNDECLARED)
def test_each_declaration_settles_the_target(project, script, code):
    script(code)
    (action,) = project().actions.values()
    verdicts = []
    for snippet in action.remedy.snippets:
        script(f"{code}{snippet.text}\n")
        after = project()
        assert after.files[0].designs[0].answers[0].verdict == "sound"
        assert not any(each.remedy.snippets for each in after.actions.values())
        verdicts.append(after.verdict)
    assert verdicts.count("sound") == 1
    assert "leaking" in verdicts


@pytest.mark.parametrize(
    "code",
    [
        f"{READ}test = df\nr2_score(df.y, acme.Net.load_from_checkpoint('a').predict(df[['a']]))",
        f"df = acme.Net.load_from_checkpoint('a.ckpt')\n{SPLIT}{SCORE}",
        f"{READ}seen = set()\nseen.add(df)\ndf = acme.Kit().polish(seen, df)\n{SPLIT}{SCORE}",
        f"import glob\ndf = glob.glob(acme.PATTERN)\n{SPLIT}{SCORE}",
        f"def run(df):\n    df = df.tidy()\n    {SPLIT}    {SCORE}",
    ],
)
def test_no_model_is_offered_that_does_not_suit_the_call(project, script, code):
    script(f"import acme\n{code}", SAME)
    audit = project()
    assert audit.verdict == "unknown"
    assert {each.remedy.kind for each in audit.actions.values()} == {"review"}


def test_errors_come_first_then_warnings_then_questions(project, script):
    script(READ + SPLIT + SCORE, name="a.py")
    script(UNDECLARED["an id"], name="b.py")
    script(READ + SCALE + SPLIT + SCORE, SAME, name="c.py")
    script(READ + SPLIT + SCORE.replace('"a"', '"a", "price"'), SAME, name="d.py")
    remedies = [each.remedy for each in project().actions.values()]
    assert [each.finding.severity if each.finding else each.kind for each in remedies] == [
        "error",
        "warning",
        "answer",
        "declare",
    ]


def test_findings_that_ask_for_the_same_are_one_thing_to_do(project, script):
    fills = "".join(f"df['{c}'] = df['{c}'].fillna(df['{c}'].median())\n" for c in "ab")
    script(READ + fills + SPLIT + SCORE.replace('"a"', '"a", "b"'), SAME)
    (action,) = project().actions.values()
    assert ([place.finding.code for place in action.places], action.cleared) == (["SPL102"] * 2, 1)


def test_a_cause_in_a_helper_is_told_once(project, script):
    script(f"def load():\n    {READ}    {SCALE}    return df\n", name="data.py")
    for name in ("a.py", "b.py"):
        script(f"from data import load\ndf = load()\n{SPLIT}{SCORE}", SAME, name)
    (action,) = project().actions.values()
    assert (len(action.places), action.scores, action.designs) == (1, 2, (1, 2))


def test_a_score_in_a_helper_is_told_once_and_from_its_callers(project, script):
    script(f"def judge(df):\n    {SPLIT}    {SCORE}", SAME, "study.py")
    for name in ("a.py", "b.py"):
        script(f"from study import judge\n{READ}judge(df)\n", SAME, name)
    audit = project()
    assert [score.verdict for score in audit.scores] == ["sound"]
    assert [d.is_repeat for file in audit.files for d in file.designs] == [False, True]
    (action,) = project("study.py").actions.values()
    assert action.places[0].reason.startswith("Nothing was seen to call `judge`")


@pytest.mark.parametrize(
    "code",
    [
        f"import sys\ndf = pd.read_csv(sys.argv[1])\n{SPLIT}{SCORE}",
        f"import acme\ndf = pd.read_sql(acme.QUERY, acme.connect())\n{SPLIT}{SCORE}",
        READ
        + "".join(f"def f{n}(df):\n    return f{n + 1}(df)\n" for n in range(60))
        + f"def f60(df):\n    {SCALE}    return df\ndf = f0(df)\n{SPLIT}{SCORE}",
    ],
    ids=["an unknown path", "an unknown query", "a leak 60 calls deep"],
)
def test_what_was_not_seen_is_not_sound(project, script, code):
    script(code, SAME)
    assert project().verdict != "sound"


def test_a_leak_without_a_model_counts(project, script):
    code = """
        prices = pd.read_csv("prices.csv", parse_dates=["day"], index_col="day").sort_index()
        returns = prices["close"].pct_change()
        position = (returns > 0).astype(int)
        print((position * returns).cumsum())
    """
    script(code)
    audit = project()
    assert (audit.verdict, audit.scores) == ("leaking", [])
    assert [each.remedy.finding.code for each in audit.actions.values()] == ["SPL307"]


def test_the_fixes_are_the_findings_of_check(splitlint, checkout):
    check, audit = (
        json.loads(splitlint(command, "examples", "--output-format=json", cwd=checkout).stdout)
        for command in ("check", "audit")
    )
    fixes = [
        (action["code"], place["location"])
        for action in audit["actions"]
        for place in action["places"]
        if action["kind"] == "fix"
    ]
    assert sorted((code, place["path"], place["line"]) for code, place in fixes) == sorted(
        (each["code"], each["path"], each["line"]) for each in check["findings"]
    )
