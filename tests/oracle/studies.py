"""One table's way from the file to a score, as plain statements.

Every choice is made blindly: nothing here knows, or records, whether the result leaks. A program
always names its table's date or patient column somewhere, since nobody could tell otherwise.
"""

from oracle import models, splits, steps
from oracle.tables import MEASURES
from oracle.writer import Part

_SERIES_FEATURES = [
    "{price}.shift(1)",
    "{outcome}.shift(1)",
    "{price}.diff()",
    "{price}.pct_change()",
    "{stock}.ffill()",
    "{price}.shift(-2)",
    "{stock}.bfill()",
]
_WINDOW_FEATURES = [
    "{outcome}.shift(1).rolling(3).mean()",
    "{price}.rolling(3, min_periods=1).mean()",
    "{price}.expanding().mean()",
    "{price}.rolling(5, center=True, min_periods=1).mean()",
]
_DERIVED = [
    "df['price'] / df['price'].mean()",
    "df['price'] / df['width']",
    "pd.qcut(df['price'], 4, labels=False)",
    "pd.cut(df['price'], 4, labels=False)",
    "df['price'].rank(pct=True)",
    "df.groupby('region')['price'].transform('mean')",
    "df['price'] - df.groupby('region')['price'].transform('median')",
    "df['region'].map(df.groupby('region')['price'].mean())",
]


def write_study(w, file):
    """`file` is an expression for the name of the file."""
    purposes = _purposes(w)
    whole = _load(w, file, "encode" in purposes)
    scheme = w.pick("holdout", "holdout", "holdout", "loop", "library")
    early, late = _stages(w, purposes, scheme)
    for purpose in early:
        (whole,) = _step(w, purpose, [whole], w.pick(whole, None), "resample" not in early)
    if not {"encode", "impute"} & set(purposes[len(early) :]) and w.one_in(5):
        steps.distraction(w, whole)
    if not whole.table and "encode" not in purposes[len(early) :] and w.is_frame and w.one_in(4):
        w.write(f"{whole.X} = {whole.X}{w.pick('.values', '.to_numpy()')}")
        w.is_frame = False
        if w.one_in(2):
            w.write(f"{whole.y} = {whole.y}.to_numpy()")
            w.is_series = False
    if scheme == "library":
        models.cross_validate(w, whole)
    elif scheme == "loop":
        _fold_loop(w, whole, late, "resample" not in purposes)
    else:
        parts = splits.holdout(w, whole)
        training, test = _prepared(w, parts, whole, late, "resample" not in purposes)
        models.on_holdout(w, training, test, w.together([training, test]) if late else whole)


def _purposes(w):
    """At most one step for each purpose, in any order that can run."""
    free = [purpose for purpose in ("clip", "scale") if w.one_in(2 if purpose == "scale" else 6)]
    filled = [purpose for purpose in ("reduce", "resample") if w.one_in(4)]
    order = w.shuffled([*free, *filled])
    if w.table.has_gaps:
        latest = min([order.index(purpose) for purpose in filled], default=len(order))
        order.insert(w.pick(*range(latest + 1)), "impute")
    return ["encode", *order] if w.one_in(4) else order


def _stages(w, purposes, scheme):
    """The steps before the split and those after it; the rest go to a pipeline."""
    by_hand = ["clip"] + ["resample"] * (not w.table.has_classes)
    least = max([n + 1 for n, purpose in enumerate(purposes) if purpose in by_hand], default=0)
    end = w.pick(*range(least, len(purposes) + 1), least if scheme == "library" else len(purposes))
    for purpose in purposes[end:]:
        steps.leave_to_pipeline(w, purpose)
    split = end if scheme == "library" else w.pick(*[0] * end, *range(end + 1))
    return purposes[:split], purposes[split:end]


def _load(w, file, has_region):
    is_sorted = w.table.is_dated and not w.one_in(12)
    is_parsed = w.table.is_dated and (not is_sorted or w.one_in(2))
    dates = ", parse_dates=['date']" if is_parsed else ""
    w.write(f"df = pd.read_csv({file}{dates})")
    columns = MEASURES + ["region"] * has_region
    others = ["outcome"] + ["region"] * (not has_region)
    if w.table.is_dated:
        columns += _order_in_time(w) if is_sorted else []
        others += ["date", "store", "stock"]
    elif w.table.kind == "visits":
        columns += _describe_patients(w)
        others += ["patient_id", "visit"]
    elif w.one_in(5):
        w.write("df = df.sample(frac=1, random_state=0)")
    if w.one_in(5):
        w.write(f"df['derived'] = {w.pick(*_DERIVED)}")
        (others if w.one_in(3) else columns).append("derived")
    whole = w.of_table("", "df")
    if w.one_in(3):
        w.write(f"columns = {columns}")
        return whole
    X = w.pick(f"df[{columns}].copy()", f"df.drop(columns={others})", f"df.drop({others}, axis=1)")
    w.write(f"X = {X}", f"y = {w.pick(whole.y, 'df.outcome')}")
    if whole.groups:
        w.write(f"groups = {whole.groups}")
    return Part("", "X", "y", whole.groups and "groups")


def _order_in_time(w):
    """Gives the names of the features that it adds."""
    w.write(
        w.pick(
            "df = df.sort_values('date')",
            "df = df.sort_values('date').reset_index(drop=True)",
            "df.sort_values(by='date', inplace=True)",
            "df = df.sort_values('date', ascending=False).iloc[::-1]",
        )
    )
    is_panel = w.table.kind == "panel"
    source = "df.groupby('store')" if is_panel else "df"
    options = _SERIES_FEATURES + _WINDOW_FEATURES * (not is_panel)
    options = [each for each in options if not (w.table.has_classes and "{outcome}" in each)]
    added = ["recent"] if w.one_in(2) else []
    if added:
        series = {name: f"{source}[{name!r}]" for name in ("price", "outcome", "stock")}
        w.write(f"df['recent'] = {w.pick(*options).format(**series)}")
        w.write("df['recent'] = df['recent'].fillna(0)")
    if not w.table.has_classes and not added and w.one_in(3):
        w.write(f"df['outcome'] = {source}['outcome'].shift(-1)")
        w.write("df = df.dropna(subset=['outcome'])")
    if w.one_in(6):
        disorders = ["sample(frac=1, random_state=0)", "sort_values('date', ascending=False)"]
        w.write(f"df = df.{w.pick(*disorders, *['''sort_values(['store', 'date'])'''] * is_panel)}")
    return added


def _describe_patients(w):
    if w.one_in(3):
        w.write("df['usual_price'] = df.groupby('patient_id')['price'].transform('mean').fillna(0)")
        return ["usual_price"]
    w.write(w.pick("print(df['patient_id'].nunique(), len(df))", "print(df['patient_id'].head())"))
    return []


def _step(w, purpose, parts, teacher, has_own_index):
    if purpose == "resample":
        count = len(parts) if w.one_in(8) else 1
        rest = parts[count:]
        more = steps.resampled(w, parts[:count])
        return more + (rest if more[0].table else [w.unpacked(part) for part in rest])
    step = steps.choose_step(w, purpose, has_own_index)
    return steps.apply_step(w, purpose, step, parts, teacher)


def _prepared(w, parts, whole, purposes, has_own_index):
    for position, purpose in enumerate(purposes):
        everything = w.together(parts) if position else whole
        teacher = w.pick(*[parts[0]] * 5, everything, None)
        parts = _step(w, purpose, parts, teacher, has_own_index)
    return parts


def _fold_loop(w, whole, purposes, has_own_index):
    splitter, groups = splits.folds(w, whole)
    pairs = f"{splitter}.split({whole.X}, {whole.y}{groups})"
    w.write("scores = []")
    plain, counted = f"first, second in {pairs}", f"fold, (first, second) in enumerate({pairs})"
    with w.block(f"for {w.pick(plain, counted)}:"):
        parts = splits.take(w, whole, ("_train", w.pick("_test", "_val")), ["first", "second"])
        training, test = _prepared(w, parts, whole, purposes, has_own_index)
        is_careless = not purposes and w.one_in(8)
        models.train(w, models.any_model(w), whole if is_careless else training)
        w.write(f"scores.append({models.score(w, test)})")
    w.write("print('result', np.mean(scores))")
