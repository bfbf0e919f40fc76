"""Preprocessing and resampling steps, and the right and wrong ways to apply them."""

from typing import NamedTuple

from oracle.writer import Part


class Transformer(NamedTuple):
    constructor: str
    needs_labels: bool = False
    keeps_columns: bool = True
    keeps_frames: bool = False


class Formula(NamedTuple):
    """`{X}` and `{y}` stand for rows, and each name in `learned` for what is computed from them."""

    result: str
    learned: tuple[tuple[str, str], ...] = ()
    column: str | None = None  # The one column that gets `result`.
    keeps_columns: bool = True


def _formula(result, column=None, keeps_columns=True, **learned):
    return Formula(result, tuple(learned.items()), column, keeps_columns)


_STANDARD = "({X} - {centre}) / {spread}"
_ANYWHERE = {
    "impute": [
        Transformer("SimpleImputer()"),
        Transformer("SimpleImputer(strategy='median')"),
        Transformer("SimpleImputer(strategy='constant', fill_value=0)"),
    ],
    "scale": [
        Transformer("StandardScaler()"),
        Transformer("MinMaxScaler()"),
        Transformer("RobustScaler()"),
        Transformer("MaxAbsScaler()"),
        Transformer("QuantileTransformer(n_quantiles=10)"),
        Transformer("FunctionTransformer(np.arcsinh)", keeps_frames=True),
        Transformer("Centred()", keeps_frames=True),
        _formula("{X} / 255"),
        _formula("np.log1p(np.abs({X}))"),
    ],
    "clip": [_formula("np.clip({X}, -50, 50)")],
    "reduce": [
        Transformer("PCA(n_components=3)", keeps_columns=False),
        Transformer("TruncatedSVD(2, random_state=0)", keeps_columns=False),
        Transformer("PolynomialFeatures(2)", keeps_columns=False),
        Transformer("Normalizer()"),
        Transformer("KBinsDiscretizer(3, encode='ordinal', strategy='uniform')"),
    ],
}
_ON_FRAMES = {
    "impute": [
        _formula("{X}.fillna({means})", means="{X}.mean()"),
        _formula("{X}.fillna({medians})", medians="{X}.median()"),
        _formula("{X}.fillna(0)"),
    ],
    "scale": [
        _formula(_STANDARD, centre="{X}.mean()", spread="{X}.std()"),
        _formula("({X} - {low}) / ({high} - {low})", low="{X}.min()", high="{X}.max()"),
        _formula("{X} / {peak}", peak="{X}.abs().max()"),
        _formula("{X}.sub({X}.mean(axis=1), axis=0)"),
        _formula("{X}['price'] - {usual}", "price", usual="{X}['price'].mean()"),
        _formula("{X}['price'].rank(pct=True)", "price"),
        _formula("pd.qcut({X}['price'], 4, labels=False, duplicates='drop')", "price"),
        _formula("pd.cut({X}['price'], [-np.inf, 9, 11, np.inf], labels=False)", "price"),
        _formula(
            "np.digitize({X}['price'], {edges}).astype(float)",
            "price",
            edges="{X}['price'].quantile([0.3, 0.7])",
        ),
    ],
    "clip": [
        _formula(
            "{X}.clip({floor}, {cap}, axis=1)", floor="{X}.quantile(0.2)", cap="{X}.quantile(0.8)"
        ),
        _formula("{X}.clip(lower=-50, upper=50)"),
    ],
}
_ON_ARRAYS = {
    "impute": [
        _formula("np.where(np.isnan({X}), {means}, {X})", means="np.nanmean({X}, axis=0)"),
        _formula("np.nan_to_num({X})"),
    ],
    "scale": [
        _formula("{X} / {peak}", peak="np.nanmax(np.abs({X}))"),
        _formula(_STANDARD, centre="np.nanmean({X}, axis=0)", spread="np.nanstd({X}, axis=0)"),
    ],
    "clip": [_formula("np.minimum({X}, {cap})", cap="np.nanpercentile({X}, 70, axis=0)")],
}
_ENCODINGS = [
    _formula(
        "{X}['region'].map({counts}).fillna(0)", "region", counts="{X}['region'].value_counts()"
    ),
    _formula(
        "{X}['region'].map({prices}).fillna(0)",
        "region",
        prices="{X}.groupby('region')['price'].mean()",
    ),
    _formula(
        "{X}['region'].map(dict(east=0.0, north=1.0, south=2.0, west=3.0)).fillna(4)", "region"
    ),
    _formula("{X}.groupby('region')['price'].transform('mean').fillna(0)", "region"),
    _formula("({X}['region'] == 'west').astype(float)", "region"),
    _formula(
        "pd.get_dummies({X}, dtype=float).reindex(columns={known}, fill_value=0)",
        keeps_columns=False,
        known="pd.get_dummies({X}).columns",
    ),
]
_TARGET_ENCODING = _formula(
    "{X}['region'].map({rates}).fillna(0)", "region", rates="{y}.groupby({X}['region']).mean()"
)
_BY_CORRELATION = _formula(
    "{X}[{strongest}]", keeps_columns=False, strongest="{X}.corrwith({y}).abs().nlargest(3).index"
)
_BY_SPREAD = _formula("{X}[{widest}]", keeps_columns=False, widest="{X}.var().nlargest(3).index")
_BY_IMPORTANCE = _formula(
    "{X}[{leading}]",
    keeps_columns=False,
    leading="pd.Series(DecisionTreeRegressor(random_state=0).fit({X}, {y}).feature_importances_,"
    " index={X}.columns).nlargest(3).index",
)
_ONE_HOT = Transformer(
    "make_column_transformer((OneHotEncoder(handle_unknown='ignore', sparse_output=False),"
    " ['region']), remainder='passthrough')",
    keeps_columns=False,
)
_NAMES = {
    "encode": "encoder",
    "impute": "imputer",
    "clip": "clipper",
    "scale": "scaler",
    "reduce": "reducer",
}


def choose_step(w, purpose, has_own_index):
    """`has_own_index` says that no index value repeats, which aligning two Series needs."""
    can_align = w.is_frame and w.is_series and has_own_index and not w.table.has_classes
    if purpose == "encode":
        return w.pick(*_ENCODINGS, _ONE_HOT, *[_TARGET_ENCODING] * 2 * can_align)
    options = _ANYWHERE[purpose] + (_ON_FRAMES if w.is_frame else _ON_ARRAYS).get(purpose, [])
    if purpose == "reduce":
        test = "f_classif" if w.table.has_classes else "f_regression"
        options += [Transformer(f"SelectKBest({test}, k=3)", True, False)] * 2
        options += [_BY_CORRELATION, _BY_IMPORTANCE] * can_align + [_BY_SPREAD] * w.is_frame
    return w.pick(*options)


def leave_to_pipeline(w, purpose):
    if purpose == "resample":
        sampler = w.pick("RandomOverSampler(random_state=0)", "RandomUnderSampler(random_state=0)")
        w.pipeline.append(("sampler", w.pick("SMOTE(k_neighbors=2, random_state=0)", sampler)))
    elif purpose == "encode":
        w.pipeline.append(("encoder", _ONE_HOT.constructor))
    else:
        options = [step for step in _ANYWHERE[purpose] if isinstance(step, Transformer)]
        w.pipeline.append((_NAMES[purpose], w.pick(*options).constructor))


def apply_step(w, purpose, step, parts, teacher):
    """Learns from `teacher`, or from each part itself if that is None; gives the new parts."""
    if not step.keeps_columns:
        unpacked = [w.unpacked(part) for part in parts]
        teacher = dict(zip(parts, unpacked, strict=True)).get(teacher, teacher)
        parts = unpacked
    if isinstance(step, Formula):
        return _apply_formula(w, purpose, step, parts, teacher)
    results = _transformed(w, _NAMES[purpose], step, parts, teacher)
    if not parts[0].table and not step.keeps_frames:
        if w.is_frame and step.keeps_columns and w.one_in(2):
            results = [
                f"pd.DataFrame({result}, columns={part.X}.columns, index={part.X}.index)"
                for result, part in zip(results, parts, strict=True)
            ]
        else:
            w.is_frame = False
    return _assigned(w, purpose, parts, results)


def _transformed(w, name, step, parts, teacher):
    def arguments(part):
        return f"{part.X}, {part.y}" if step.needs_labels else part.X

    if teacher is None:
        if w.one_in(3):
            return [f"{step.constructor}.fit_transform({arguments(part)})" for part in parts]
        w.write(f"{name} = {step.constructor}")
        return [f"{name}.fit_transform({arguments(part)})" for part in parts]
    results = [f"{name}.transform({part.X})" for part in parts]
    style = w.pick("at once", "at once", "chained", "apart", "helper")
    if style == "chained":
        w.write(f"{name} = {step.constructor}.fit({arguments(teacher)})")
    elif style == "helper":
        w.write(f"{name} = fitted({step.constructor}, {arguments(teacher)})")
    elif style == "at once" and teacher == parts[0]:
        w.write(f"{name} = {step.constructor}")
        results[0] = f"{name}.fit_transform({arguments(teacher)})"
    else:
        w.write(f"{name} = {step.constructor}", f"{name}.fit({arguments(teacher)})")
    return results


def _apply_formula(w, purpose, step, parts, teacher):
    def learned_from(part):
        return {name: text.format(X=part.X, y=part.y) for name, text in step.learned}

    def result(part):
        values = learned_from(part) if teacher is None else {n: n for n, _ in step.learned}
        return step.result.format(X=part.X, **values)

    if teacher:
        w.write(*(f"{name} = {text}" for name, text in learned_from(teacher).items()))
    if not step.column:
        return _assigned(w, purpose, parts, [result(part) for part in parts])
    owners = [part.table or part.X for part in parts]
    needs_own_labels = teacher is None and step is _TARGET_ENCODING
    if len(parts) > 1 and not needs_own_labels and w.one_in(3):
        with w.block(f"for piece in ({', '.join(owners)}):"):
            w.write(f"piece[{step.column!r}] = {result(Part('', 'piece', ''))}")
        return parts
    for owner, part in zip(owners, parts, strict=True):
        text = result(part._replace(X=owner))
        in_place = f"{owner}[{step.column!r}] = {text}"
        w.write(w.pick(in_place, f"{owner} = {owner}.assign({step.column}={text})"))
    return parts


def _assigned(w, purpose, parts, results):
    names = [w.result_name(part, purpose) for part in parts]
    sources = [part.X for part in parts]
    shapes = {text.replace(source, "each") for text, source in zip(results, sources, strict=True)}
    if len(parts) > 1 and len(shapes) == 1 and w.one_in(4):
        w.write(f"{', '.join(names)} = [{shapes.pop()} for each in ({', '.join(sources)})]")
    else:
        w.write(*(f"{name} = {text}" for name, text in zip(names, results, strict=True)))
    return [part._replace(X=name) for part, name in zip(parts, names, strict=True)]


def resampled(w, parts):
    """Adds copies or synthetic rows to each of `parts`, in the same way."""
    ways = ["bootstrap", "jitter"]
    if w.table.has_classes:
        ways += ["SMOTE(k_neighbors=2, random_state=0)", "RandomOverSampler(random_state=0)"] * 2
    way = w.pick(*ways, *["concat"] * 3 * bool(parts[0].table))
    w.has_source = False
    return [_resampled(w, part, way) for part in parts]


def _resampled(w, part, way):
    if way == "concat":
        name = part.table
        extra = f"{name}.sample(len({name}), replace=True, random_state=0)"
        if w.table.has_classes:
            extra = f"{name}[{name}['outcome'] == 'yes']"
        w.write(f"{name} = pd.concat([{name}, {extra}], ignore_index=True)")
        return part
    part = w.unpacked(part)
    X, y = w.result_name(part, "more"), w.pick(part.y, f"y{part.suffix}_more")
    if way == "bootstrap":
        w.write(f"{X}, {y} = resample({part.X}, {part.y}, n_samples=90, random_state=0)")
    elif way == "jitter":
        w.write(f"{X} = {w.joined([part.X, f'{part.X} + 0.01'], w.is_frame)}")
        w.write(f"{y} = {w.joined([part.y, part.y], w.is_series)}")
    elif w.one_in(2):
        w.write(f"sampler = {way}", f"{X}, {y} = sampler.fit_resample({part.X}, {part.y})")
    else:
        w.write(f"{X}, {y} = {way}.fit_resample({part.X}, {part.y})")
    return Part(part.suffix, X, y)


def distraction(w, part):
    """Learns from `part` for nothing but a printout."""
    w.write(
        *w.pick(
            [f"print(np.mean({part.X}, axis=0))"],
            [f"overview = StandardScaler().fit_transform({part.X})", "print(overview[:2])"],
            [f"copied = {part.X}.copy()", "copied -= copied.mean()", "print(copied.shape)"],
        )
    )
