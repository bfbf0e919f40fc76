"""The corrected shape of the code, in the user's names, for a finding that has no edit."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.domain.facts import LookAhead
from splitlint.domain.row_purposes import names_of
from splitlint.domain.rows import Rows, Split
from splitlint.domain.sites import Site
from splitlint.domain.table import Copies
from splitlint.fixes.edit.case import Case
from splitlint.fixes.program.expressions import callee, positional, receiver, root

_LONGEST = 40
_VALIDATION = "fit_part, val_part = train_test_split({train}, test_size=0.2)"
_DROP = "{features} = {features}.drop(columns={column})"
_SHAPES = {
    "SPL101": "{making}{worker}.fit({taught_by})  # below the split\n"
    "{train}, {test} = {worker}.transform({train}), {worker}.transform({test})",
    "SPL101 model": "{making}{worker}.fit({taught_by})"
    "  # below the split; then apply it to {test} as well",
    "SPL102": "figure = {statistic}  # below the split\n"
    "# apply this one figure to {train} and to {test}",
    "SPL103": "pipeline = make_pipeline({worker}, {model})\n"
    "cross_val_score(pipeline, {given}, {labels})  # on rows that no step has seen",
    "SPL103 model": "for train_rows, test_rows in folds.split({given}):\n"
    "    {worker}.fit({given}.iloc[train_rows], {labels}.iloc[train_rows])",
    "SPL103 statistic": "for train_rows, test_rows in folds.split({table}):\n"
    "    figure = {fold_statistic}  # apply it to both parts",
    "SPL104": "{test} = {worker}.transform({test})  # as it was fitted on {train}",
    "SPL104 statistic": "figure = {statistic}  # apply it to {test} too",
    "SPL105": 'encoder = OneHotEncoder(handle_unknown="ignore").fit({train})',
    "SPL201 by hand": "# split first, and leave {test} as it is\n{train} = resample({train})",
    "SPL201": "# split first, and leave {test} as it is\n"
    "{train}, {labels} = {worker}.fit_resample({train}, {labels})",
    "SPL202": "{train}, {test} = train_test_split(rows)  # one split, of all rows\n"
    "# train {model} on {train} alone",
    "SPL203": "{train}, held_out = train_test_split({train})  # score {model} on held_out",
    "SPL204": "# resample {train} only, and score {model} on {test} as it was",
    "SPL301": "is_past = {time} < {time}.quantile(0.8)  # where the table still has its dates\n"
    "{train}, {test} = {table}[is_past], {table}[~is_past]",
    "SPL301 no column": "cut = int(0.8 * len({table}))  # in order of time, and not shuffled\n"
    "{train}, {test} = {table}[:cut], {table}[cut:]",
    "SPL302": "days = np.unique({time})\n"
    "for past, ahead in TimeSeriesSplit().split(days):\n"
    "    is_past, is_ahead = {time}.isin(days[past]), {time}.isin(days[ahead])",
    "SPL302 no column": "folds = TimeSeriesSplit().split({table})  # rows in order of time",
    "SPL303": "{frame} = {frame}.sort_values({column})  # before the parts are taken",
    "SPL304 shift": "{series}.shift(1)",
    "SPL304 fill": "{series}.ffill()  # and drop the first rows, if they stay empty",
    "SPL304 window": "{series}.rolling(window).mean()",
    "SPL304 filter": "pd.Series({given}).ewm(span=window).mean()",
    "SPL304 join": 'pd.merge_asof(left, right, on=time, direction="backward")',
    "SPL304 align": '{series}.reindex(index, method="ffill")',
    "SPL304": "past = {given}[:input_length]  # take the figure from these steps alone",
    "SPL305": "folds = TimeSeriesSplit(gap=horizon).split({table})",
    "SPL306": "{frame}.groupby(keys)[column].transform(lambda s: s.shift(1).expanding().mean())",
    "SPL307": "position.shift(1) * returns",
    "SPL401": "splitter = {group_splitter}\n"
    "train_rows, test_rows = next(splitter.split({table}, groups={entity}))",
    "SPL401 folds": "folds = {group_splitter}.split({table}, groups={entity})",
    "SPL501": _VALIDATION + "\n# choose on val_part, then score the winner on {test}, once",
    "SPL503": _VALIDATION + "\n# train on fit_part, watch val_part, and keep {test} unseen",
    "SPL504": "cross_val_score({worker}, {features}, {labels})  # folds around the whole search",
    "SPL506": "scores.mean() - scores.std()  # if higher is better",
    "SPL601": _DROP,
}
_ALIKE = {"SPL402": "SPL401", "SPL502": "SPL501", "SPL505": "SPL501"}
_ALIKE |= {"SPL602": "SPL601", "SPL603": "SPL601"}


def example(case: Case) -> str:
    code = _ALIKE.get(case.diagnosis.code, case.diagnosis.code)
    shape = _SHAPES.get(f"{code} {_variant(case)}") or _SHAPES.get(code, "")
    return shape.format_map(_names(case))


def _variant(case: Case) -> str:
    culprit = case.diagnosis.cause.culprit
    if isinstance(culprit, Copies):
        return "" if callee(case.node).startswith("fit_") else "by hand"
    if isinstance(culprit, LookAhead):
        return culprit.how
    if isinstance(culprit, Split) and case.rule.family == "group":
        return "folds" if culprit.is_fold else ""
    if isinstance(culprit, Split):
        return "" if case.column else "no column"
    return culprit.kind if isinstance(culprit, Learn) else ""


def _names(case: Case) -> dict[str, str]:
    """Each falls back on a customary name."""
    site, culprit = case.diagnosis.site, case.diagnosis.cause.culprit
    first = next(iter(case.spoiled), None)
    fitted = _arguments(first.training.site) if first else []
    if first and not receiver(first.training.site.node):  # `cross_val_score(model, X, y)`
        model, *fitted = fitted or [""]
    else:
        model = _receiver(first.training.site) if first else ""
    features, labels, *_ = [*fitted, "", ""]
    train = first and _variable(first.training.rows)
    test = first and _variable(first.rows)
    if not train or not test or train == test:
        train, test = "train", "test"
    given = _arguments(site)
    is_validation = isinstance(culprit, Split) and culprit.is_fold and not receiver(site.node)
    table = next(filter(None, given[is_validation:]), "rows")
    frame = first and next(iter(first.training.rows.sources[0].names), "")
    if isinstance(culprit, Split) and case.column in culprit.data.columns and table.isidentifier():
        frame = table
    frame = frame or "df"
    column = repr(case.column) if case.column[:1] not in ("", "#") else "column"
    is_step = isinstance(culprit, Learn)
    is_supervised = isinstance(culprit, Learn) and culprit.labels is not None
    labels = labels if labels.isidentifier() else "y"
    worker, making = _receiver(site) or "step", ""
    # `PCA(2).fit_transform(X)`: spelled out again, the step would be a new and unfitted one.
    if case.diagnosis.code in ("SPL101", "SPL104") and isinstance(receiver(site.node), cst.Call):
        worker, making = "step", f"step = {worker}\n" if worker != "step" else ""
    return {
        "train": train,
        "test": test,
        "model": model or "model",
        "features": features if features.isidentifier() else "X",
        "labels": labels,
        "taught_by": f"{train}, {labels}" if is_supervised else train,
        "making": making,
        "worker": worker,
        "series": _receiver(site) or "values",
        "given": next(filter(None, given), "X"),
        "table": frame if is_step else table,
        "frame": frame,
        "column": column,
        "time": f"{frame}[{column}]",
        "entity": f"{frame}[{column}]" if case.column else "ids",
        "statistic": _taken_from(site, train) if is_step else "",
        "fold_statistic": _taken_from(site, "{}.iloc[train_rows]") if is_step else "",
        "group_splitter": "GroupKFold()" if _variant(case) else "GroupShuffleSplit(n_splits=1)",
    }


def _short(site: Site, node: cst.CSTNode | None) -> str:
    code = site.file.code(node) if node else ""
    return code if len(code) <= _LONGEST else ""


def _receiver(site: Site) -> str:
    return _short(site, receiver(site.node))


def _arguments(site: Site) -> list[str]:
    given = positional(site.node) if isinstance(site.node, cst.Call) else []
    return [_short(site, each) for each in given]


def _variable(rows: Rows) -> str:
    return next((name for name in names_of(rows) if name.isidentifier()), "")


def _taken_from(site: Site, rows: str) -> str:
    """The statistic's own code, with other rows in place of its table."""
    node = site.node
    given = positional(node) if isinstance(node, cst.Call) else []
    is_function = root(node) is None or receiver(node) is root(node)  # `np.mean(df.a)`
    tables = [*filter(None, map(root, given if is_function and given else [node]))]
    changed = node
    if tables and isinstance(node, cst.Call):
        changed = node.deep_replace(tables[0], cst.parse_expression(rows.format(tables[0].value)))
    code = site.file.code(changed.with_changes(lpar=(), rpar=())) if changed is not node else ""
    return code if code and len(tables) == 1 else f"statistic({rows.format('rows')})"
