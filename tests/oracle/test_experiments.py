"""The oracle itself, on programs whose truth is plain to see."""

import pytest

from oracle import dress
from oracle.comparison import Judge
from oracle.experiments import Crash, Symptom, observe
from oracle.explanations import explanation
from oracle.programs import Program, with_imports
from oracle.tables import MEASURES, Table

PLAIN = Table("t.csv")
GAPS = Table("t.csv", has_gaps=True)
CLASSES = Table("t.csv", has_classes=True)
SERIES = Table("t.csv", "series")
VISITS = Table("t.csv", "visits")

TAKE = f"X, y = df[{MEASURES}], df['outcome']"
SORT = "df = df.sort_values('date')"
SPLIT = "A, B, a, b = train_test_split(X, y, random_state=0)"
CUT = "A, B, a, b = X[:42], X[42:], y[:42], y[42:]"
SCORE = "print(Ridge().fit(A, a).score(B, b))"
CLASSIFY = "print(GaussianNB().fit(A, a).score(B, b))"
DUMMIES = "X = pd.get_dummies(df[['price', 'region']])"
CHOOSE = "best = max([1, 100], key=lambda alpha: {})"
REFIT = "print(Ridge(alpha=best).fit(A, a).score(B, b))"
ON_TEST = "Ridge(alpha=alpha).fit(A, a).score(B, b)"
LEARNED = {Symptom.TRAINING_CHANGES, Symptom.INPUT_CHANGES}

PROGRAMS = {
    "plain holdout": (PLAIN, [TAKE, SPLIT, SCORE], set()),
    "scaled first": (PLAIN, [TAKE, "X = MinMaxScaler().fit_transform(X)", SPLIT, SCORE], LEARNED),
    "row-wise step": (PLAIN, [TAKE, "X = Normalizer().fit_transform(X)", SPLIT, SCORE], set()),
    "median of all": (GAPS, [TAKE, "X = X.fillna(X.median())", SPLIT, SCORE], LEARNED),
    "median of training": (
        GAPS,
        [TAKE, SPLIT, "A, B = A.fillna(A.median()), B.fillna(A.median())", SCORE],
        set(),
    ),
    "median of each part": (
        GAPS,
        [TAKE, SPLIT, "A, B = A.fillna(A.median()), B.fillna(B.median())", SCORE],
        {Symptom.INPUT_CHANGES},
    ),
    "categories of all": (PLAIN, [TAKE, DUMMIES, SPLIT, SCORE], LEARNED),
    "features chosen on all": (
        CLASSES,
        [TAKE, "X = SelectKBest(k=3).fit_transform(X, y)", SPLIT, CLASSIFY],
        LEARNED,
    ),
    "scaled outside folds": (
        PLAIN,
        [TAKE, "cross_val_score(Ridge(), X / X.max(), y, scoring='neg_mean_squared_error')"],
        LEARNED,
    ),
    "scaled inside folds": (
        PLAIN,
        [TAKE, "cross_val_score(make_pipeline(MaxAbsScaler(), Ridge()), X, y)"],
        set(),
    ),
    "synthetic rows first": (
        CLASSES,
        [TAKE, "X, y = SMOTE(random_state=0).fit_resample(X, y)", SPLIT, CLASSIFY],
        {Symptom.SHARED_ROWS},
    ),
    "synthetic training rows": (
        CLASSES,
        [TAKE, SPLIT, "A, a = SMOTE(random_state=0).fit_resample(A, a)", CLASSIFY],
        set(),
    ),
    "copied test rows": (
        PLAIN,
        [TAKE, SPLIT, "B, b = resample(B, b, random_state=0)", SCORE],
        {Symptom.RESAMPLED},
    ),
    "training score alone": (
        PLAIN,
        [TAKE, "Ridge().fit(X, y).score(X, y)"],
        {Symptom.NEVER_HELD_OUT},
    ),
    "dates dealt": (SERIES, [SORT, TAKE, SPLIT, SCORE], {Symptom.DATES_INTERLEAVE}),
    "lag": (SERIES, [SORT, "df['price'] = df['price'].diff().fillna(0)", TAKE, CUT, SCORE], set()),
    "lead": (
        SERIES,
        [SORT, "df['price'] = df['price'].shift(-1, fill_value=0)", TAKE, CUT, SCORE],
        {Symptom.INPUT_CHANGES},
    ),
    "lead that only training keeps": (
        SERIES,
        [SORT, "df['price'] = df['price'].shift(-1)", TAKE, CUT, "B['price'] = 0", SCORE],
        {Symptom.TRAINING_CHANGES},
    ),
    "shared rows that a sampler leaves out": (
        CLASSES,
        [
            TAKE,
            CUT.replace("42:", "25:"),
            "A, B = A - A.mean(), B - A.mean()",
            "A, a = RandomUnderSampler(random_state=0).fit_resample(A, a)",
            CLASSIFY,
        ],
        {Symptom.SHARED_ROWS},
    ),
    "patients dealt": (VISITS, [TAKE, SPLIT, SCORE], {Symptom.SHARED_ENTITIES}),
    "patients kept whole": (
        VISITS,
        [TAKE, "cross_val_score(Ridge(), X, y, cv=GroupKFold(3), groups=df['patient_id'])"],
        set(),
    ),
    "chosen on test": (
        PLAIN,
        [TAKE, SPLIT, CHOOSE.format(ON_TEST), REFIT],
        {Symptom.CHOICE_CHANGES},
    ),
    "best test score": (
        PLAIN,
        [TAKE, SPLIT, f"print(max({ON_TEST} for alpha in [1, 100]))"],
        {Symptom.CHOICE_CHANGES},
    ),
    "test scores listed": (PLAIN, [TAKE, SPLIT, f"for alpha in [1, 100]: print({ON_TEST})"], set()),
    "chosen by folds, never tested": (
        PLAIN,
        [TAKE, CHOOSE.format("r2_score(y, cross_val_predict(Ridge(alpha), X, y))"), "print(best)"],
        set(),
    ),
    "scaled before out-of-fold predictions": (
        PLAIN,
        [TAKE, "r2_score(y, cross_val_predict(Ridge(), X / X.max(), y))"],
        LEARNED,
    ),
    "chosen by folds": (
        PLAIN,
        [TAKE, SPLIT, CHOOSE.format("cross_val_score(Ridge(alpha=alpha), A, a).mean()"), REFIT],
        set(),
    ),
}


def program(table, lines):
    body = dress.statements("\n".join(["df = pd.read_csv('t.csv')", *lines]))
    return Program(with_imports(dress.Script([], body)), (table,))


@pytest.mark.parametrize(("table", "lines", "symptoms"), PROGRAMS.values(), ids=PROGRAMS)
def test_the_experiments_show_exactly_the_symptoms_of_a_known_leak(table, lines, symptoms):
    assert observe(program(table, lines)).proven == symptoms


def test_a_program_does_not_run_if_one_of_its_folds_fails():
    folds = "cross_val_score(KNeighborsRegressor(25), X, y, cv=TimeSeriesSplit(2))"
    assert isinstance(observe(program(PLAIN, [TAKE, folds])), Crash)


@pytest.mark.parametrize(
    ("step", "model", "cause"),
    [
        (
            "X = X - X.mean()",
            "make_pipeline(StandardScaler(), Ridge())",
            "cancelled by StandardScaler",
        ),
        (
            "X = X - X.mean()",
            "make_pipeline(MinMaxScaler(), PCA(), Ridge())",
            "cancelled by MinMaxScaler and PCA",
        ),
        ("X = X + 0 * X.mean()", "make_pipeline(PCA(), Ridge())", None),
    ],
)
def test_a_false_alarm_is_explained_only_by_steps_that_cancel_it(tmp_path, step, model, cause):
    judge = Judge(tmp_path)
    verdict = judge.verdict(program(PLAIN, [TAKE, step, SPLIT, SCORE.replace("Ridge()", model)]))
    assert [explanation(judge, verdict, each) for each in verdict.false_alarms] == [cause]


def test_a_false_alarm_that_rests_on_one_draw_shows_with_other_seeds(tmp_path):
    judge = Judge(tmp_path)
    lines = [
        TAKE,
        "A, _, a, _ = train_test_split(X, y, train_size=0.4, random_state=0)",
        "_, B, _, b = train_test_split(X, y, test_size=2, random_state=4)",  # Misses A by luck.
        SCORE,
    ]
    verdict = judge.verdict(program(PLAIN, lines))
    causes = [explanation(judge, verdict, each) for each in verdict.false_alarms]
    assert causes == ["shows with other seeds"]


def test_a_score_on_training_rows_is_explained_only_if_no_other_rows_are_scored(tmp_path):
    judge = Judge(tmp_path)
    whole, part, tested = (
        judge.verdict(program(PLAIN, [TAKE, CUT, f"print(Ridge().fit({fitted}).score({scored}))"]))
        for fitted, scored in [("X, y", "X, y"), ("X, y", "B, b"), ("A, a", "B, b")]
    )
    (alarm,) = whole.findings
    assert explanation(judge, part, alarm) == "every scored row was trained on"
    assert explanation(judge, tested, alarm) is None
