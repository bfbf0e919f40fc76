"""The calls that are known to keep nothing of a value, and to accept it once a fix has changed it.

What is not listed here counts as not understood, so leaving a name out can only cost a fix.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable

import libcst as cst

from splitlint.fixes.program.def_use import Outline
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    elements,
    keywords,
    name_of,
    root,
    string,
    word_set,
)
from splitlint.fixes.program.statements import reads_in
from splitlint.syntax.descent import walk

SHOWS = word_set("print display pprint")
LOGS = word_set("debug info warning")
CHARTS = word_set("plot scatter bar barh hist boxplot title set_title")
CHART_LIBRARIES = word_set("matplotlib seaborn")
MODEL_LIBRARIES = word_set("sklearn imblearn xgboost lightgbm catboost")
TABLE_LIBRARIES = word_set("numpy pandas")
# With these, a variable can be read without being named.
REFLECTION = word_set("globals locals vars eval exec")

FITS = word_set("fit fit_transform fit_resample fit_sample fit_on_texts")
TRANSFORMS = word_set("transform inverse_transform texts_to_sequences")
PREDICTS = word_set("predict predict_proba predict_log_proba decision_function")
SCORES = word_set("score evaluate")
METRIC = re.compile(r"\w+_(score|error|loss|report|matrix|curve)|auc")
SCORE_KEY = re.compile(r"(mean|std|rank|split\d+)_(test|train)_\w+")
SIZES = word_set("shape columns index dtypes size ndim")
SEARCH_RESULTS = word_set("best_estimator_ best_params_ best_index_ __class__ __name__")

# None of these needs its input to lie in some range, as `log`, `sqrt` and `cut` do.
METHODS = word_set(
    "copy astype to_numpy to_frame toarray tolist ravel flatten reshape head tail sample describe "
    "info mean median mode std var min max sum abs round quantile corr argmax argmin idxmax idxmin "
    "nlargest value_counts nunique unique isnull isna notnull notna any all clip fillna ffill "
    "dropna drop filter select_dtypes assign rename join reindex reset_index sort_values "
    "sort_index groupby shift diff rolling add sub mul items keys values get format split "
    "get_n_splits get_support get_params count"
)
# These take the value as an argument: `column.map(means)`.
METHODS_GIVEN = METHODS | word_set("map apply transform where replace")
BOUNDS = word_set("clip minimum maximum")
COLLECTS = word_set("append extend")
FUNCTIONS = word_set(
    "array asarray mean median std var min max sum nanmean nanmedian nanstd nanmin nanmax abs "
    "round exp expm1 argmax argmin unique bincount isnan nan_to_num where minimum maximum clip "
    "concat concatenate hstack vstack column_stack get_dummies to_numeric"
)
COMPOSERS = word_set("make_pipeline make_column_transformer make_union clone")
BUILDERS = word_set("DataFrame Series")
BUILTINS = word_set(
    "type str repr format int float round abs min max sum sorted list tuple dict range "
    "enumerate next"
)
# Any other function that is given a score may choose by it.
SCORE_SUMMARIES = word_set(
    "mean median std var sum sqrt round abs float str repr format array asarray tolist item "
    "DataFrame Series dict list"
)

# A callback that is not listed may save the model.
_FIT_OPTIONS = word_set(
    "X x y groups eval_set eval_metric X_val y_val validation_data validation_split epochs "
    "batch_size verbose early_stopping_rounds"
)
_CALLBACKS = word_set("early_stopping EarlyStopping log_evaluation ReduceLROnPlateau")
_VALIDATION_OPTIONS = word_set(
    "estimator X y groups cv scoring n_jobs verbose return_train_score error_score method"
)
# Their results lie in no fixed range, on which later code could count.
UNBOUNDED_STEP = re.compile(
    r"(Standard|Robust)Scaler|\w+Imputer|(nan)?(mean|median|std|var)|mode|scale|PCA|TruncatedSVD"
    r"|Select\w+|RFE|VarianceThreshold|\w+Vectorizer|PowerTransformer"
)
COLUMN_KEEPING_STEP = re.compile(r"\w+Scaler|\w+Imputer|(Power|Quantile)Transformer")
_TAKES_ANY_VALUE = re.compile(
    r"\w+(Classifier|Regressor|Regression|Scaler|Imputer|SearchCV|KFold|Split|Sampler)|Ridge|Lasso"
    r"|ElasticNet|(Linear)?SV[CR]|GaussianNB|PCA|TruncatedSVD|Select\w+|Normalizer|SMOTE"
    r"|PolynomialFeatures|Pipeline|make_pipeline|f_classif|f_regression"
)
# These may be told to keep more columns than an imputer leaves.
_COUNTS_COLUMNS = re.compile(r"PCA|TruncatedSVD|Select\w+")


def library_of(outline: Outline, node: Expression) -> str:
    """The package that `np` in `np.linalg.norm` is imported from; "" if it is not sure."""
    while isinstance(node, cst.Attribute):
        node = node.value
    name, packages = name_of(node), set()
    binders = outline.binders.get(name, [])
    if name and not binders and not hasattr(builtins, name):
        names = ((each, getattr(each.small, "names", ())) for each in outline.imports)
        binders = [each for each, listed in names if isinstance(listed, cst.ImportStar)]
    for statement in binders:
        small = statement.small
        if isinstance(small, cst.ImportFrom) and not small.relative:
            packages.add(name_of(root(small.module)))
        elif isinstance(small, cst.Import):
            for item in small.names:
                package = name_of(root(item.name))
                if name == (name_of(item.asname.name) if item.asname else package):
                    packages.add(package)
        else:
            return ""
    return packages.pop() if len(packages) == 1 else ""


def is_plain_fit(outline: Outline, call: cst.Call) -> bool:
    callbacks = argument(call, None, "callbacks")
    listed = [callee(outline.value(each)) for each in elements(outline.value(callbacks))]
    is_known = callbacks is None or (bool(listed) and _CALLBACKS.issuperset(listed))
    return is_known and keywords(call).keys() - {"callbacks"} <= _FIT_OPTIONS


def is_plain_validation(outline: Outline, call: cst.Call) -> bool:
    """Whether the models of the folds stay inside the call."""
    return keywords(call).keys() <= _VALIDATION_OPTIONS and has_plain_scoring(outline, call)


def has_plain_scoring(outline: Outline, call: cst.Call) -> bool:
    """A function that is given as `scoring` or `refit` gets the model, which may now be another."""
    for name in keywords(call).keys() & {"scoring", "refit"}:
        given = keywords(call)[name].value
        value = outline.value(given) or given
        entries = [each.value for each in value.elements] if isinstance(value, cst.Dict) else []
        for each in entries or elements(value) or [value]:
            is_constant = string(each) or name_of(each) in ("None", "True", "False")
            if not is_constant and callee(outline.value(each)) != "make_scorer":
                return False
    return True


def takes_any_value(outline: Outline, estimator: Expression) -> bool:
    """Whether it is seen to be made only of parts that accept, say, a negative number."""
    return _is_made_of(outline, estimator, _TAKES_ANY_VALUE.fullmatch)


def takes_any_width(outline: Outline, estimator: Expression) -> bool:
    """Whether it is seen to be made only of parts that accept a column less."""

    def accepts(name: str) -> object:
        return _TAKES_ANY_VALUE.fullmatch(name) and not _COUNTS_COLUMNS.fullmatch(name)

    return _is_made_of(outline, estimator, accepts)


def _is_made_of(outline: Outline, estimator: Expression, accepts: Callable[[str], object]) -> bool:
    pending = [estimator]
    for node in pending:
        if callee(node) == "fit" and isinstance(node, cst.Call):
            pending.append(getattr(node.func, "value", node.func))
            continue
        for read in reads_in(outline.statement(node), node):
            if library_of(outline, read) in MODEL_LIBRARIES:
                owners = (each for each in outline.above(read) if root(each) is read)
                words = [each.attr.value for each in owners if isinstance(each, cst.Attribute)]
                if not accepts(words[0] if words else read.value):
                    return False
            elif read.value not in ("None", "True", "False"):
                if (value := outline.value(read)) is None:
                    return False
                pending += [value] * (value not in pending)
        if any(isinstance(each, cst.Lambda) for each in walk(node)):
            return False
    return True
