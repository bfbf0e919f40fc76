"""A run says what it followed, where it lost the trail, and what only the user can say."""

import json

import pytest

HEAD = """\
import acme, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, train_test_split
"""
READ = 'df = pd.read_csv("claims.csv")\n'
SPLIT = "a, b = train_test_split(df)\n"
SCORE = 'print(Ridge().fit(a[["x"]], a.y).score(b[["x"]], b.y))\n'
LOST = HEAD + 'df = acme.load("claims")\n' + SPLIT + SCORE
OPEN = HEAD + READ + 'df = df.drop(columns=["customer_id"])\n' + SPLIT + SCORE


@pytest.fixture
def report(splitlint, write):
    def check(code, *options):
        write("train.py", code)
        return json.loads(splitlint("check", "--output-format", "json", *options).stdout)

    return check


def test_a_run_ends_with_its_coverage_and_passes(splitlint, write):
    write("train.py", LOST)
    write("sound.py", HEAD + READ + SPLIT + SCORE)
    expected = "Followed 1 of 2 scores from their data. Lost the trail at train.py:4 (`acme.load`)."
    for _ in ("cold", "cached"):
        result = splitlint("check")
        assert (result.returncode, result.stdout.splitlines()[-1]) == (0, expected)
    assert splitlint("check", "--quiet").stdout == ""


@pytest.mark.parametrize(
    ("body", "line", "message", "advice"),
    [
        (
            READ + "df = acme.clean(df)\n" + SPLIT + SCORE,
            5,
            "goes through `acme.clean`",
            "elementwise",
        ),
        (READ + "a, b = acme.deal(df)\n" + SCORE, 5, "how `acme.deal` picks", '"split"'),
        (
            READ + "cross_val_score(Ridge(), df[['x']], df.y, cv=acme.Folds())",
            5,
            "into folds",
            '"splitter"',
        ),
        ("def judge(model, X, y):\n    print(model.score(X, y))", 4, "call `judge`", "calls it"),
        (READ + "df = df.tidy(2)\n" + SPLIT + SCORE, 5, "`df.tidy`", "tool.splitlint.methods"),
        (READ + "df = acme.Kit().polish(df)\n" + SPLIT + SCORE, 5, ".polish`", "by hand"),
        (READ + "Ridge().fit(df[['x']], df.y)", 5, "no score was seen", "scores it"),
        (READ + "m = Ridge()\nm.set_params(alpha=1).fit(df[['x']], df.y)", 6, "`m`", "scores it"),
        (READ + "print(acme.model().score(df[['x']], df.y))", 5, "training of", "not trained"),
    ],
)
def test_the_advice_suits_what_was_lost(report, body, line, message, advice):
    [lost] = report(HEAD + body)["coverage"]["lost_trails"]
    assert lost["line"] == line
    assert message in lost["message"]
    assert advice in lost["suggestion"]


FIT = "import matplotlib.pyplot as plt\nmodel = Ridge().fit(df[['x']], df.y)\n"
DRAW = "plt.plot(df.x, model.predict(df[['x']]))\n"


@pytest.mark.parametrize(
    ("body", "count"),
    [
        (FIT + DRAW, 0),
        (FIT + "_, axes = plt.subplots()\naxes.plot(model.coef_)\n", 0),
        (FIT + "plt.plot(df.x, df.y)\n", 1),
        (FIT + DRAW + "import joblib\njoblib.dump(model, 'model.pkl')\n", 1),
        ("df = df[:80]\n" + FIT + DRAW, 1),
    ],
    ids=["curve", "weights", "only the data", "saved", "rows are left out"],
)
def test_a_model_that_is_only_drawn_has_no_score_to_lose(report, body, count):
    assert len(report(HEAD + READ + body)["coverage"]["lost_trails"]) == count


def test_the_advised_model_settles_the_trail(report, write):
    [lost] = report(LOST)["coverage"]["lost_trails"]
    assert 'role = "dataset"' in lost["suggestion"]
    write("splitlint.toml", '[[calls]]\nnames = ["acme.load"]\nrole = "dataset"\n')
    assert report(LOST)["coverage"] == {"scores": 1, "followed": 1, "lost_trails": []}


def test_a_helper_is_followed_from_its_caller(report, write):
    body = "".join(f"    {line}" for line in (SPLIT, SCORE))
    write("study.py", f"{HEAD}def judge(df):\n{body}")
    caller = HEAD + "from study import judge\n" + READ + "judge(df)\n"
    assert report(caller)["coverage"] == {"scores": 1, "followed": 1, "lost_trails": []}


def test_each_answer_settles_a_question(report):
    [question] = report(OPEN)["questions"]
    assert len(question["answers"]) == 2
    for answer in question["answers"]:
        after = report(f"{OPEN}# splitlint: task {answer['declaration']}\n")
        assert after["questions"] == []
        assert [each["code"] for each in after["findings"]] == ["SPL401"] * answer["leaks"]


@pytest.mark.parametrize(("code", "rule"), [(LOST, "SPL003"), (OPEN, "SPL004")])
def test_strict_makes_findings_that_can_be_adopted(splitlint, write, report, code, rule):
    assert [each["code"] for each in report(code, "--strict")["findings"]] == [rule]
    write("splitlint.toml", "strict = true\n")
    assert splitlint("check").returncode == 1
    assert splitlint("check", "--no-strict").returncode == 0
    splitlint("check", "--write-baseline", "old.json")
    assert splitlint("check", "--baseline", "old.json").returncode == 0
    splitlint("check", "--add-ignore")
    assert splitlint("check").returncode == 0


def test_sarif_has_them_as_notes(splitlint, write):
    write("train.py", LOST)
    [run] = json.loads(splitlint("check", "--output-format", "sarif").stdout)["runs"]
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert (note["level"], note["associatedRule"]["id"]) == ("note", "SPL003")
    assert (run["results"], run["properties"]["coverage"]) == ([], {"scores": 1, "followed": 0})


def test_a_run_that_is_not_strict_keeps_the_strict_entries_of_a_baseline(splitlint, write):
    write("train.py", LOST)
    splitlint("check", "--strict", "--write-baseline", "known.json")
    splitlint("check", "--write-baseline", "known.json")
    assert splitlint("check", "--strict").returncode == 1
    assert splitlint("check", "--strict", "--baseline", "known.json").returncode == 0


def test_checking_a_helper_tells_of_the_trails_that_it_loses(splitlint, write):
    write("pyproject.toml", "")
    write("helper.py", "import acme\ndef tidy(df):\n    return acme.clean(df)\n")
    write("train.py", HEAD + READ + "from helper import tidy\ndf = tidy(df)\n" + SPLIT + SCORE)
    write("other.py", "import helper\n" + LOST)
    lines = splitlint("check", "helper.py").stdout.splitlines()
    assert lines[-1] == "Lost the trail at helper.py:3 (`acme.clean`)."


def test_a_repeated_study_is_named_where_it_is_left_and_followed_again_for_a_new_switch(report):
    body = [READ, *(f'df["c{n}"] = df["x"] + 1\n' for n in range(200))]
    body += ["if fill:\n", '    df["x"] = df["x"].fillna(df["x"].mean())\n', SPLIT, SCORE]
    study = "def study(fill):\n" + "".join("    " + line for line in body)
    study += "def go(fill):\n    study(fill)\n"
    found = report(HEAD + study + "go(False)\n" * 40 + "go(True)\n", "--strict")["findings"]
    assert {each["code"] for each in found} == {"SPL003", "SPL102"}
    assert all("one costly function" in e["message"] for e in found if e["code"] == "SPL003")


@pytest.mark.parametrize(("code", "rule"), [(LOST, "SPL003"), (OPEN, "SPL004")])
def test_naming_a_remark_makes_it_a_finding(write, report, code, rule):
    def codes(*options):
        return [each["code"] for each in report(code, *options)["findings"]]

    assert codes("--select", rule) == codes("--extend-select", rule.lower()) == [rule]
    assert codes("--select", "ALL") == codes("--select", "SPL0") == []
    write("splitlint.toml", 'extend-select = ["lost-trail"]\n')
    assert codes() == [rule] * (rule == "SPL003")
    assert codes("--no-strict") == codes("--ignore", rule) == []


@pytest.mark.parametrize(
    ("text", "cause"), [("columns: [x\n", "not valid YAML"), (None, "not in the project")]
)
@pytest.mark.parametrize(("columns", "followed"), [('cfg["columns"]', 0), ('["x"]', 1)])
def test_unread_settings_are_told_of(write, report, text, cause, columns, followed):
    write("pyproject.toml", "")
    if text:
        write("params.yaml", text)
    load = 'import yaml\ncfg = yaml.safe_load(open("params.yaml"))\n'
    coverage = report(HEAD + load + READ + SPLIT + SCORE.replace('["x"]', columns))["coverage"]
    assert coverage["followed"] == followed
    assert [each["message"] for each in coverage["lost_trails"]] == [
        f"the settings in `params.yaml` ({cause}) could not be read"
    ]


MODULE = """\
import lightning, torch
class Net(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(3, 2)
    def forward(self, x):
        return self.layer(x)
    def training_step(self, batch, index):
        x, y = batch
        return torch.nn.functional.cross_entropy(self(x), y)
"""
TEST_STEP = """\
    def test_step(self, batch, index):
        x, y = batch
        self.log("test_acc", (self(x).argmax(1) == y).float().mean())
"""
TRAINER = """\
import lightning
from torch.utils.data import DataLoader, random_split
from torchvision.datasets import MNIST
from net import Net
a, b = random_split(MNIST("."), [0.8, 0.2])
trainer, net = lightning.Trainer(), Net()
trainer.fit(net, DataLoader(a))
trainer.test(net, DataLoader(b))
"""


@pytest.mark.parametrize("more", ["", TEST_STEP], ids=["trains", "tests"])
def test_a_lightning_module_alone_lacks_only_its_caller(report, more):
    lost = report(MODULE + more)["coverage"]["lost_trails"]
    assert {each["message"].partition(" `")[0] for each in lost} <= {"nothing was seen to call"}
    assert lost or not more


def test_a_lightning_module_is_followed_from_its_trainer(report, write):
    write("net.py", MODULE + TEST_STEP)
    coverage = report(TRAINER)["coverage"]
    assert coverage["lost_trails"] == []
    assert coverage["followed"] == coverage["scores"] > 0
