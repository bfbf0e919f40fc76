"""Whole programs: one or two studies, in random dress, with their imports."""

import re
import textwrap
from itertools import count, islice
from typing import NamedTuple

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from oracle import dress
from oracle.studies import write_study
from oracle.tables import MEASURES, Table
from oracle.writer import Dice, Writer

_HELPERS = """
def fitted(estimator, features, labels=None):
    estimator.fit(features, labels)
    return estimator

def assess(estimator, features, labels):
    return estimator.score(features, labels)

def divide(*arrays, shuffle=True):
    return train_test_split(*arrays, test_size=0.3, shuffle=shuffle, random_state=0)

class Centred(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.centre_ = np.nanmedian(X, axis=0)
        return self

    def transform(self, X):
        return X - self.centre_
"""
_MODULES = {
    "pickle": "pickle",
    "np": "numpy as np",
    "pd": "pandas as pd",
    "imblearn": "imblearn.pipeline",
}
_MEMBERS = {
    "types": "SimpleNamespace",
    "imblearn.over_sampling": "SMOTE RandomOverSampler",
    "imblearn.under_sampling": "RandomUnderSampler",
    "sklearn.base": "BaseEstimator TransformerMixin",
    "sklearn.compose": "make_column_transformer",
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.feature_selection": "SelectKBest f_classif f_regression",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "LinearRegression LogisticRegression Ridge",
    "sklearn.metrics": "accuracy_score r2_score",
    "sklearn.model_selection": "GridSearchCV GroupKFold GroupShuffleSplit KFold ShuffleSplit "
    "StratifiedKFold TimeSeriesSplit cross_val_predict cross_val_score cross_validate "
    "train_test_split",
    "sklearn.naive_bayes": "GaussianNB",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "sklearn.pipeline": "Pipeline make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer KBinsDiscretizer MaxAbsScaler MinMaxScaler "
    "Normalizer OneHotEncoder PolynomialFeatures QuantileTransformer RobustScaler StandardScaler",
    "sklearn.tree": "DecisionTreeClassifier DecisionTreeRegressor",
    "sklearn.utils": "resample",
}
_FILES = {"plain": "parcels", "series": "sales", "panel": "branches", "visits": "clinic"}
_FUTURE = "# splitlint: task predicts=future time-column=date\n"
_TASKS = {
    "series": _FUTURE,
    "panel": _FUTURE,
    "visits": "# splitlint: task predicts=new-entities entity-columns=patient_id\n",
}


class Program(NamedTuple):
    text: str
    tables: tuple[Table, ...]
    renamed: tuple[tuple[str, str], ...] = ()  # What it calls the tables' columns.


def _table(dice, prefix=""):
    kind = dice.pick(
        "plain", "plain", "plain", "plain", "series", "series", "panel", *["visits"] * 2
    )
    return Table(f"{prefix}{_FILES[kind]}.csv", kind, dice.one_in(2), dice.one_in(3))


def _study(draw, table, file=None):
    writer = Writer(draw, table)
    write_study(writer, file or repr(table.file))
    return "\n".join(writer.lines)


@st.composite
def plain_scripts(draw):
    """The tables, and a script that models them at its top level."""
    dice = Dice(draw)
    first = _table(dice)
    layout = dice.pick(*["one"] * 13, "in turn", "interleaved", "loop")
    if layout == "one":
        tables, body = (first,), dress.statements(_study(draw, first))
    elif layout == "loop":
        tables = (first, first._replace(file=f"other_{first.file}"))
        study = textwrap.indent(_study(draw, first, "file"), "    ")
        body = dress.statements(f"for file in {[table.file for table in tables]}:\n{study}")
    else:
        tables = (first, _table(dice, "other_"))
        body, other = (dress.statements(_study(draw, table)) for table in tables)
        body = body + other if layout == "in turn" else _interleaved(dice, body, other)
    helpers = [each for each in dress.statements(_HELPERS) if each.name in dress.names_in(body)]
    return tables, dress.Script(helpers, body)


def _interleaved(dice, first, second):
    second = dress.substituted(second, {name: f"{name}_b" for name in dress.variables(second)})
    queues = [iter(first), iter(second)]
    return [next(queues[turn]) for turn in dice.shuffled([0] * len(first) + [1] * len(second))]


def _dressed(dice, script):
    def position():
        return dice.pick(*range(len(script.body)))

    if dice.one_in(8):
        script = dress.renamed(script)
    if dice.one_in(4) and (at := position()):
        script = dress.aliased(script, at, dice.pick(*dress.variables(script.body[:at])))
    if dice.one_in(6):
        script = dress.in_container(script, dice.one_in(2), dice.pick(1, 2, 3))
    for _ in range(dice.pick(0, 0, 1, 2)):
        start = position()
        script = dress.in_helper(script, start, start + dice.pick(1, 2, 3, 5))
    outer = dice.pick("none", "none", "none", "none", "main", "class")
    if outer == "class":
        return dress.in_class(script, [position(), position()])
    return dress.in_main(script) if outer == "main" else script


def with_imports(script, style="members"):
    """The script's text. `style` says how the libraries' names are reached."""
    used = dress.names_in(script.definitions + script.body)
    imports = [f"import {module}" for name, module in _MODULES.items() if name in used]
    spellings = {}
    for module, members in _MEMBERS.items():
        names = [name for name in members.split() if name in used]
        package, _, last = module.partition(".")
        if not names:
            continue
        if style == "members" or package != "sklearn":
            imports.append(f"from {module} import {', '.join(names)}")
        elif style == "modules":
            imports.append(f"from {package} import {last}")
            spellings |= {name: f"{last}.{name}" for name in names}
        else:
            imports.append(f"import {module} as sk_{last}")
            spellings |= {name: f"sk_{last}.{name}" for name in names}
    script = dress.Script(*(dress.substituted(part, spellings) for part in script))
    return "\n".join(imports) + f"\n\n{script}"


@st.composite
def programs(draw):
    tables, script = draw(plain_scripts())
    return Program(in_random_dress(Dice(draw), tables, script), tables)


def in_random_dress(dice, tables, script, *, keeps_names=False):
    """The program's text. With `keeps_names`, another module can import its variables."""
    style = dice.pick("members", "members", "members", "modules", "aliases")
    kinds = {table.kind for table in tables}
    task = _TASKS.get(kinds.pop(), "") if len(kinds) == 1 and dice.one_in(3) else ""
    return task + with_imports(script if keeps_names else _dressed(dice, script), style)


def with_neutral_columns(program):
    """Columns whose names say nothing, so a task has to be declared. None if it has several."""
    kinds = {table.kind for table in program.tables}
    if len(kinds) > 1:
        return None
    columns = [*MEASURES, "region", "outcome", "date", "store", "stock", "patient_id", "visit"]
    names = {name: f"k{number}" for number, name in enumerate(columns)}
    text = program.text if program.text.startswith("#") else _TASKS.get(*kinds, "") + program.text
    text = re.sub(rf"\b({'|'.join(names)})\b", lambda found: names[found[0]], text)
    return Program(text, program.tables, tuple(names.items()))


def stream(strategy, from_seed):
    """Distinct examples without end; the same ones for the same seed."""
    seen = set()
    for number in count():
        for example in _batch(strategy, f"{from_seed}/{number}"):
            if example not in seen:
                seen.add(example)
                yield example


def sample(strategy, size, from_seed):
    return list(islice(stream(strategy, from_seed), size))


def _batch(strategy, from_seed):
    """After ten examples Hypothesis starts to vary earlier ones, so a batch has no more."""
    examples = []

    @seed(from_seed)
    @settings(
        max_examples=10,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(example):
        examples.append(example)

    collect()
    return examples
