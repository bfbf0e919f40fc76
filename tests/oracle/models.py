"""Ways to train, choose and score a model."""

from typing import NamedTuple

from oracle.splits import folds, holdout


class Family(NamedTuple):
    constructor: str
    parameter: str
    values: list[int]


def _family(w):
    kind = "Classifier" if w.table.has_classes else "Regressor"
    return w.pick(
        Family(f"DecisionTree{kind}(random_state=0, {{}})", "max_depth", [1, 4]),
        Family(f"KNeighbors{kind}({{}})", "n_neighbors", [1, 3, 5]),
        *[Family("Ridge({})", "alpha", [1, 100])] * 2 * (not w.table.has_classes),
    )


def _estimator(w, constructor):
    """The model behind the steps that were left to a pipeline, and the prefix of its parameters."""
    if not w.pipeline:
        return constructor, ""
    steps = [*w.pipeline, ("model", constructor)]
    module = "imblearn.pipeline." if "sampler" in dict(steps) else ""
    if w.one_in(2):
        prefix = constructor.partition("(")[0].lower()
        return f"{module}make_pipeline({', '.join(step for _, step in steps)})", f"{prefix}__"
    return f"{module}Pipeline([{', '.join(f'({n!r}, {s})' for n, s in steps)}])", "model__"


def any_model(w):
    if w.table.has_classes:
        options = ["GaussianNB()", "LogisticRegression(max_iter=5)", "KNeighborsClassifier(3)"]
    else:
        options = ["LinearRegression()", "Ridge()", "DecisionTreeRegressor(random_state=0)"]
    return _estimator(w, w.pick(*options))[0]


def _candidate(w, family, value):
    return _estimator(w, family.constructor.format(f"{family.parameter}={value}"))[0]


def train(w, constructor, part):
    arguments = f"{part.X}, {part.y}"
    w.write(
        *w.pick(
            [f"model = {constructor}", f"model.fit({arguments})"],
            [f"model = {constructor}.fit({arguments})"],
            [f"model = fitted({constructor}, {arguments})"],
        )
    )


def score(w, part, model="model"):
    """An expression for a score of which more is better."""
    metric = "accuracy_score" if w.table.has_classes else "r2_score"
    return w.pick(
        f"{model}.score({part.X}, {part.y})",
        f"{metric}({part.y}, {model}.predict({part.X}))",
        f"assess({model}, {part.X}, {part.y})",
    )


def on_holdout(w, training, test, everything):
    """`everything` is the rows of both parts."""
    way = w.pick(*["plain"] * 7, "all rows", "training only", *["choice"] * 4, "search", "search")
    if way == "choice":
        _choose(w, training, test)
    elif way == "search":
        _search(w, training, test, everything)
    else:
        train(w, any_model(w), everything if way == "all rows" else training)
        if way == "training only" or w.one_in(5):
            w.write(f"print('fit', {score(w, training)})")
        if way != "training only":
            w.write(f"print('result', {score(w, test)})")
            if w.one_in(6):
                w.write(f"model.fit({everything.X}, {everything.y})")


def _choose(w, training, test):
    family = _family(w)
    judge = w.pick("test", "test", "validation", "folds", "nobody")
    fitting, judging = training, test
    if judge == "validation":
        fitting, judging = holdout(w, training, ("_fit", "_val"), may_overlap=False)
    splitter, groups = folds(w, training, may_be_count=True) if judge == "folds" else ("", "")

    def merit():
        candidate = _candidate(w, family, "value")
        if judge == "folds":
            data = f"{training.X}, {training.y}, cv={splitter}{groups}"
            return f"cross_val_score({candidate}, {data}).mean()"
        train(w, candidate, fitting)
        if judge == "validation" and w.one_in(3):
            w.write(f"print('log', {score(w, test)})")
        return score(w, judging)

    if judge == "nobody":
        with w.block(f"for value in {family.values}:"):
            w.write(f"print(value, {merit()})")
        return
    _pick_best(w, family.values, merit)
    if judge == "test" and w.one_in(2):
        w.write("print('chosen', best)")
    else:
        train(w, _candidate(w, family, "best"), training)
        w.write(f"print('result', {score(w, test)})")


def _pick_best(w, values, merit):
    """Leaves in `best` the value with the highest `merit`."""
    start, record, finish = w.pick(
        ("merits = {}", "merits[value] = {}", "best = max(merits, key=merits.get)"),
        ("merits = []", "merits.append({})", f"best = {values}[int(np.argmax(merits))]"),
        ("merits = []", "merits.append(({}, value))", "best = sorted(merits)[-1][1]"),
        ("merits = {}", "merits[value] = 1 - {}", "best = int(pd.Series(merits).idxmin())"),
        ("best, top = None, -np.inf", "merit = {}", None),
    )
    w.write(start)
    with w.block(f"for value in {values}:"):
        w.write(record.format(merit()))
        if not finish:
            w.write("if merit > top:", "    best, top = value, merit")
    if finish:
        w.write(finish)


def _grid_search(w, family, splitter):
    estimator, prefix = _estimator(w, family.constructor.format(""))
    key = prefix + family.parameter
    return f"GridSearchCV({estimator}, {{{key!r}: {family.values[:2]}}}, cv={splitter})", key


def _search(w, training, test, everything):
    family = _family(w)
    searched = w.pick(training, training, everything)
    splitter, groups = folds(w, searched, may_be_count=True)
    search, key = _grid_search(w, family, splitter)
    w.write(f"search = {search}", f"search.fit({searched.X}, {searched.y}{groups})")
    model = w.pick("search", "search.best_estimator_", "model")
    if model == "model":
        train(w, _candidate(w, family, f"search.best_params_[{key!r}]"), training)
    w.write(f"print('result', {score(w, test, model)})")


def cross_validate(w, whole):
    splitter, groups = folds(w, whole, may_be_count=True)
    estimator = _grid_search(w, _family(w), "2")[0] if w.one_in(10) else any_model(w)
    if w.one_in(2):
        w.write(f"model = {estimator}")
        estimator = "model"
    error = "accuracy" if w.table.has_classes else "neg_mean_absolute_error"
    scoring = w.pick("", f", scoring={error!r}")
    arguments = f"{estimator}, {whole.X}, {whole.y}, cv={splitter}{groups}{scoring}"
    call = w.pick(f"cross_val_score({arguments})", f"cross_validate({arguments})['test_score']")
    w.write(f"scores = {call}", "print('result', scores.mean())")
