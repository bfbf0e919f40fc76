import pytest

TABLE = """
df = pd.read_csv("rows.csv")
X, y = df[["a", "b"]], df["price"]
"""
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))\n"
CLEAN = TABLE + SPLIT + SCORE
SCALED = "X = StandardScaler().fit_transform(X)"
DATED = """
df = pd.read_csv("rows.csv", parse_dates=["day"]).sort_values("day")
df["before"] = df["price"].shift(1)
X, y = df[["before"]], df["price"]
"""
BOTH = "predicts=future,new-entities time-column=day entity-columns=shop_id"
LETTERS = {"sound": "S", "unknown": "?", "leaking": "L"}


def verdicts(design):
    """Target, split, learned steps, final assessment, meaning."""
    return "".join(LETTERS[answer.verdict] for answer in design.answers)


def points(design, question):
    return next(answer.points for answer in design.answers if answer.question == question)


def folds(splitter, groups=""):
    return f"cross_val_score(Ridge(), X, y, cv={splitter}{groups})\n"


PROGRAMS = {
    "clean": (CLEAN, "SSSSS"),
    "scaled first": (f"{TABLE}{SCALED}\n{SPLIT}{SCORE}", "SSLSL"),
    "scaled in a pipeline": (
        TABLE + "cross_val_score(make_pipeline(StandardScaler(), Ridge()), X, y)",
        "SSSSS",
    ),
    "label among the features": (CLEAN.replace('"a", "b"', '"a", "price"'), "LSSSL"),
    "fitted on all rows": (CLEAN.replace("fit(X_train, y_train)", "fit(X, y)"), "SLS?L"),
    "only a training score": (TABLE + "Ridge().fit(X, y).score(X, y)", "S?S??"),
    "best of test scores": (
        TABLE + SPLIT + "max(Ridge(a).fit(X_train, y_train).score(X_test, y_test) for a in [1, 2])",
        "SSSLL",
    ),
    "holdout used twice": (CLEAN + SCORE, "SSS??"),
    "low confidence": (f"{TABLE}X = pd.get_dummies(X)\n{SPLIT}{SCORE}", "SS?S?"),
    "unknown call before the split": (
        f"import acme\n{TABLE}X = acme.tidy(X)\n{SPLIT}{SCORE}",
        "?S?S?",
    ),
    "unknown call on a column": (
        f"import acme\n{TABLE}X['c'] = acme.encode(X['a'])\n{SPLIT}{SCORE}",
        "SS?S?",
    ),
    "unknown statistic": (
        f"import acme\n{TABLE}X = X.fillna(acme.typical(X))\n{SPLIT}{SCORE}",
        "SS?S?",
    ),
    "unknown call for a chart": (
        f"import acme\n{TABLE}acme.tidy(df)['a'].plot()\n{SPLIT}{SCORE}",
        "SSSSS",
    ),
    "two statistics on one line": (f"{TABLE}X = (X - X.mean()) / X.std()\n{SPLIT}{SCORE}", "SSLSL"),
    "unknown splitter": (
        f"import acme\n{TABLE}{SPLIT.replace('train_test_split', 'acme.deal')}{SCORE}",
        "???S?",
    ),
    "parameters": (
        f"def run(X, y):\n    {SPLIT}    Ridge().fit(X_train, y_train).score(X_test, y_test)",
        "?S?S?",
    ),
    "model from a file": (
        f"import joblib\n{TABLE}r2_score(y, joblib.load('model.pkl').predict(X))",
        "?????",
    ),
    "two files": (
        f"{TABLE}test = pd.read_csv('test.csv')\n"
        "Ridge().fit(X, y).score(test[['a', 'b']], test['price'])",
        "SSSSS",
    ),
    "never scored": (TABLE + SPLIT + "Ridge().fit(X_train, y_train).predict(X_test)", "SSS??"),
    "search with no holdout": (TABLE + "GridSearchCV(Ridge(), {}).fit(X, y)", "SSS??"),
}


@pytest.mark.parametrize(("code", "expected"), PROGRAMS.values(), ids=PROGRAMS)
def test_verdicts(audited, code, expected):
    file = audited(code)
    assert [verdicts(design) for design in file.designs] == [expected]
    assert LETTERS[file.verdict] == expected[-1]


@pytest.mark.parametrize(
    ("splitter", "time", "entities", "meaning"),
    [
        (folds("5"), "leaking", "leaking", "random rows of `rows.csv` whose `shop_id` was"),
        (folds("TimeSeriesSplit()"), "sound", "leaking", "nothing about new values of `shop_id`."),
        (folds("GroupKFold()", ", groups=df['shop_id']"), "leaking", "sound", "about later dates."),
        (folds("GroupKFold()", ", groups=df['town']"), "leaking", "leaking", "values of `town`"),
        (folds("own_splitter"), "unknown", "unknown", "May estimate"),
    ],
)
def test_time_and_entities_are_judged_separately(audited, splitter, time, entities, meaning):
    (design,) = audited(DATED + splitter, BOTH).designs
    found = {point.text.partition(":")[0]: point.verdict for point in points(design, "split")}
    assert (found["Time"], found["Entities"]) == (time, entities)
    assert meaning in design.meaning


def test_a_split_on_a_date_is_not_a_split_on_an_entity(audited):
    code = """
train, test = df[df["day"] < "2020-01-01"], df[df["day"] >= "2020-01-01"]
Ridge().fit(train[["before"]], train["price"]).score(test[["before"]], test["price"])
"""
    file = audited(DATED + code, task="")
    assert verdicts(file.designs[0]) == "SSSSS"
    assert file.designs[0].meaning == (
        "Estimates performance on later rows of `rows.csv`; says nothing about new entities."
    )
    assert file.declarations[0].text == "# splitlint: task predicts=future time-column=day"


def test_a_search_is_sound_if_a_holdout_follows(audited):
    file = audited(CLEAN.replace("Ridge()", "GridSearchCV(Ridge(), {})"))
    assert [(d.uses[0].kind, d.verdict) for d in file.designs] == [
        ("holdout", "sound"),
        ("tuning", "sound"),
    ]
    assert "flatters the winner" in file.designs[1].meaning


def test_each_step_is_listed_with_its_rows_and_line(audited):
    steps = """X = X.fillna(X.median())
X_train, X_test, y_train, y_test = train_test_split(X, y)
scaler = StandardScaler().fit(X_train)
X_train, X_test = scaler.transform(X_train), scaler.transform(X_test)
"""
    (design,) = audited(TABLE + steps + SCORE).designs
    median, scaler = points(design, "learned-steps")
    assert (median.verdict, median.code, median.locations[0].line) == ("leaking", "SPL102", 11)
    assert (scaler.verdict, scaler.locations[0].line) == ("sound", 13)
    assert scaler.text == "`StandardScaler` learns from `X_train` only."


@pytest.mark.parametrize(
    ("comment", "configuration", "standing"),
    [
        ("  # splitlint: ignore[SPL101] -- fine", "", "suppressed"),
        ("", 'ignore = ["preprocessing"]', "not selected"),
        ("", 'per-file-ignores = { "*.py" = ["SPL101"] }', "not selected"),
    ],
)
def test_a_hidden_leak_still_leaks(audited, write, comment, configuration, standing):
    write("pyproject.toml", f"[tool.splitlint]\n{configuration}")
    file = audited(f"{TABLE}{SCALED}{comment}\n{SPLIT}{SCORE}")
    assert verdicts(file.designs[0]) == "SSLSL"
    assert [(each.finding.code, each.standing) for each in file.findings] == [("SPL101", standing)]


def test_nothing_is_sound_in_a_file_that_was_analysed_in_part(audited):
    file = audited(f"# %%\n{CLEAN}# %%\nX = = 1\n")
    assert verdicts(file.designs[0]) == "?????"
    assert "not analysed" in file.problems[0].text


def test_the_worse_route_decides(audited):
    file = audited(f"import sys\n{TABLE}if sys.argv[1]:\n    {SCALED}\n{SPLIT}{SCORE}")
    assert [verdicts(design) for design in file.designs] == ["SSLSL"]
    assert file.score_count == 1


def test_a_training_score_beside_a_held_out_one_is_not_judged(audited):
    file = audited(CLEAN + "model.score(X_train, y_train)\nmodel.predict(pd.read_csv('new.csv'))")
    assert file.verdict == "sound"
    assert [use.kind for use in file.other_uses] == ["training-score", "predictions"]


def test_a_training_loss_beside_a_held_out_score_is_no_leak(audited):
    code = """
        import numpy as np, torch
        from torch.utils.data import DataLoader
        net, loss = torch.nn.Linear(3, 3), torch.nn.functional.mse_loss
        step = torch.optim.Adam(net.parameters())
        train, test = (DataLoader(np.load(name)) for name in ("train.npy", "test.npy"))
        for epoch in range(50):
            for batch in train:
                loss(net(batch), batch).backward()
                step.step()
            print([loss(net(batch), batch).item() for batch in train])
            print([loss(net(batch), batch).item() for batch in test])
    """
    assert [(d.uses[0].kind, d.verdict) for d in audited(code).designs] == [("holdout", "sound")]


def test_a_shuffle_is_not_drawn_as_a_split(audited):
    file = audited(CLEAN.replace("X, y = df", "df = df.sample(frac=1)\nX, y = df"))
    assert [node.kind for node in file.graph.nodes].count("split") == 1


def test_a_step_on_a_table_of_group_means_is_not_cleared(audited):
    code = "means = df.groupby('a')['b'].mean()\nX['c'] = X['a'].map(means / means.max())\n"
    (design,) = audited(TABLE + code + SPLIT + SCORE).designs
    assert "sound" not in [point.verdict for point in points(design, "learned-steps")]


def test_each_step_of_a_pipeline_is_listed(audited):
    model = "make_pipeline(SimpleImputer(), StandardScaler(), Ridge())"
    code = "from sklearn.impute import SimpleImputer" + CLEAN.replace("Ridge()", model)
    assert [point.text for point in points(audited(code).designs[0], "learned-steps")] == [
        "`SimpleImputer` learns from `X_train` only.",
        "`StandardScaler` learns from `X_train` only.",
    ]


def test_unscored_predictions_point_to_their_findings(audited):
    file = audited(f"{TABLE}{SCALED}\n{SPLIT}{SCORE}model.predict(X_test)")
    assert [(use.kind, use.codes) for use in file.other_uses] == [("predictions", ("SPL101",))]


def test_a_model_that_is_never_scored_is_unknown(audited):
    file = audited(TABLE + "Ridge().fit(X, y)")
    assert (file.verdict, file.designs) == ("unknown", ())


@pytest.mark.parametrize("scoring", [SCORE, folds("5")])
def test_twenty_models_make_one_picture(audited, scoring):
    one, twenty = (audited(f"{TABLE}{SCALED}\n{SPLIT}{scoring * n}") for n in (1, 20))
    assert [design.model_count for design in twenty.designs] == [20]
    assert twenty.graph.edges == one.graph.edges
    assert "20 models" in [node.title for node in twenty.graph.nodes]


def test_the_leaking_path_runs_from_the_cause_to_the_score(audited):
    nodes, edges = audited(f"{TABLE}{SCALED}\n{SPLIT}{SCORE}").graph
    assert {(nodes[e.start].kind, nodes[e.end].kind): e.leaks for e in edges} == {
        ("source", "step"): False,
        ("step", "split"): True,
        ("split", "model"): True,
        ("split", "score"): True,
        ("model", "score"): True,
    }
    assert all(point.locations for node in nodes for point in node.points)
    assert not any(edge.leaks for edge in audited(CLEAN).graph.edges)


@pytest.mark.parametrize(
    ("code", "comment"),
    [
        (CLEAN, "predicts=same-population"),
        (DATED.replace("day", "sale day") + folds("5"), "predicts=future time-column='sale day'"),
        (
            TABLE + folds("GroupKFold()", ", groups=df['patient_id']"),
            "predicts=new-entities entity-columns=patient_id",
        ),
    ],
)
def test_the_suggested_declaration_can_be_pasted(audited, code, comment):
    suggested = audited(code, task="").declarations[0].text
    assert suggested == f"# splitlint: task {comment}"
    declared = audited(f"{suggested}\n{code}", task="")
    assert (declared.problems, declared.declarations) == ((), ())
    assert points(declared.designs[0], "target")[0].text.endswith("as declared.")


def test_an_undeclared_target_without_evidence_is_unknown(audited):
    assert verdicts(audited(CLEAN, task="").designs[0]) == "?SSS?"
