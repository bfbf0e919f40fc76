"""Changes later rows with the real libraries, and sees whether earlier values move."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from twins.programs import findings_in

ROWS, CUTS = 70, range(30, 40)
PANDAS = [
    "df.x.shift(2)",
    "df.x.shift(-1)",
    "df.x.shift(3).shift(-2)",
    "df.x.shift(-3).shift(2)",
    'df.x.shift(freq="-1D")',
    'df.x.shift(2, freq="D")',
    "df.x.diff(-1)",
    "np.diff(df.x, append=np.nan)",
    "np.diff(df.x, prepend=np.nan)",
    "df.x.rolling(15, center=True).mean().shift(6)",
    "df.x.rolling(15, center=True).mean().shift(7)",
    "df.x.rolling(4, center=True).mean().shift(1)",
    "df.x.shift(1).rolling(5, center=True).mean()",
    "df.x.shift(2).rolling(5, center=True).mean()",
    "df.x.rolling(pd.api.indexers.FixedForwardWindowIndexer(window_size=5)).mean()",
    "df.x[::-1].rolling(3).mean().sort_index()",
    "df.x.rolling(5).rank()",
    "df.x.rolling(5).apply(np.max)",
    "df.x.expanding().rank(pct=True)",
    "df.x.rank()",
    'df.groupby("shop").x.transform("shift", -1)',
    'df.groupby("shop").x.transform("shift", periods=1)',
    'df.groupby("shop").x.transform("first")',
    'df.groupby("shop").x.transform("last")',
    'df.groupby(level=0).x.transform("mean")',
    'df.groupby(level="date").x.rank()',
    'df.groupby(df.index).x.transform("mean")',
    'df.groupby(df.index.month).x.transform("mean")',
    'df.groupby(pd.Grouper(freq="W")).x.transform("mean")',
    'df.x.resample("MS").mean().reindex(df.index, method="ffill")',
    'df.x.resample("ME").mean().reindex(df.index, method="ffill")',
    'df.x.resample("W").max().reindex(df.index, method="ffill")',
    'df.x.resample("5D").max().reindex(df.index, method="ffill")',
    'df.x.resample("5D", label="right").max().reindex(df.index, method="ffill")',
    'df.x.resample("MS").first().reindex(df.index, method="ffill")',
    'df.x.resample("MS").mean().shift(1).reindex(df.index, method="ffill")',
    'df.x.resample("W").transform("mean")',
    'df.gappy.dropna().resample("D").nearest()',
    'df.gappy.dropna().resample("D").ffill()',
    'df.gappy.dropna().resample("D").interpolate()',
    'df.gappy.dropna().asfreq("D", method="bfill")',
    'df.gappy.dropna().asfreq("D", method="ffill")',
    "df.gappy.ffill().bfill()",
    "df.gappy.ffill(limit=1).bfill()",
    'df.gappy.interpolate(method="zero")',
    'df.gappy.interpolate(limit_area="outside")',
    'df.gappy.interpolate(limit_area="inside")',
    'df.x.shift(-1, freq="D")',
    'df.x.shift(freq=pd.Timedelta("-1D"))',
    "df.x.shift(freq=pd.Timedelta(days=-1))",
    "df.x.shift(freq=-pd.Timedelta(days=1))",
    "df.x.shift(freq=pd.DateOffset(days=1))",
    'df.x.pct_change(freq="-1D")',
    'df.groupby("shop").gappy.transform("bfill")',
    'df.groupby("shop").x.transform(pd.Series.shift, -1)',
    'df.groupby("shop").x.transform(lambda s, n: s.shift(n), -1)',
    'df.groupby("shop").x.transform(lambda s: s / s.iloc[0])',
    'df.groupby(df.index.date).x.transform("mean")',
    'df.groupby(df.index.get_level_values("date")).x.transform("mean")',
    "df.groupby(df.index.normalize()).x.rank()",
    'df.groupby(pd.Grouper(level="date")).x.rank()',
    'df.groupby(pd.Grouper(freq="D")).x.rank()',
    'df.x.rolling("7D", center=True).mean().shift(1)',
    "df.x.rolling(5).corr(df.x.shift(-1))",
    'df.x.rolling(5).agg("max")',
    'df.x.resample("MS").agg("mean").reindex(df.index).ffill()',
    'df.x.resample("MS").apply(np.mean).reindex(df.index).ffill()',
    'df.x.resample("MS").mean().resample("D").ffill()',
    'df.gappy.dropna().resample("D").bfill()',
    'df.gappy.dropna().resample("D").asfreq().ffill()',
    'df.gappy.interpolate(method="nearest")',
    "np.ediff1d(df.x, to_end=0)",
    'np.convolve(df.x, np.ones(3), "same")',
    "np.fft.irfft(np.fft.rfft(df.x)[:9], len(df))",
]
PANDAS_EXPRESSIONS = [
    'pd.col("x").shift(-1)',
    'pd.col("x").rolling(3).mean()',
    'pd.col("x").rolling(3, center=True).mean()',
    'pd.col("x") - pd.col("x").mean()',
]
POLARS = [
    'pl.col("x").shift(-1).over("shop", order_by="date")',
    'pl.col("x").shift(-1).over("shop", order_by="date", descending=True)',
    'pl.col("x").shift(1).over("shop", order_by="date", descending=True)',
    'pl.col("x").rolling_var(5)',
    'pl.col("x").rolling_var(5, center=True)',
    'pl.col("x").rolling_mean(4, center=True).shift(1)',
    'pl.col("x").rolling_quantile(0.5, window_size=5, center=True)',
    'pl.col("x").cum_sum()',
    'pl.col("x").cum_sum(reverse=True)',
    'pl.col("x").cum_max(reverse=True).shift(1)',
    'pl.col("gappy").interpolate_by("date")',
    'pl.col("x").mean().rolling(index_column="date", period="7d")',
    'pl.col("x").mean().rolling(index_column="date", period="7d", offset="0d")',
    'pl.col("x").mean().rolling(index_column="date", period="7d", offset="-3d")',
    'pl.col("x").mean().rolling(index_column="date", period="7d", offset="-1w")',
    'pl.selectors.by_name("x").shift(-1)',
    'pl.selectors.starts_with("x").rolling_mean(3, center=True)',
    'pl.selectors.starts_with("x").shift(1)',
    'pl.col("x").cum_sum().over("shop", order_by="date", descending=True)',
    'pl.col("x").reverse().cum_sum().reverse()',
    'pl.col("x") - pl.col("x").first().over("shop")',
    'pl.col("x").rank().over("date")',
    'pl.col("x").rolling_map(lambda s: s.sum(), 3, center=True)',
    'pl.col("x").rolling_mean_by("date", "7d")',
    'pl.selectors.starts_with("x") - pl.selectors.starts_with("x").mean()',
]
PROGRAMS = {
    "pandas": 'df = pd.read_csv("a.csv", parse_dates=["date"], index_col="date").sort_index()',
    "polars": 'import polars as pl\ndf = pl.read_csv("a.csv").sort("date")',
}
SCORING = """
train, test = df[:40], df[40:]
print(Ridge().fit(train[["f"]], train["y"]).score(test[["f"]], test["y"]))
"""
needs_expressions = pytest.mark.skipif(not hasattr(pd, "col"), reason="needs pandas 3")


def table(library, changed_from=ROWS):
    x = np.random.default_rng(0).normal(size=ROWS)
    x[changed_from:] += 50 * (-1) ** changed_from
    gappy = np.where(np.arange(ROWS) % 4 == 0, x, np.nan)
    dates = pd.date_range("2024-01-01", periods=ROWS).to_numpy()
    columns = {"date": dates, "shop": np.arange(ROWS) % 2, "x": x, "gappy": gappy}
    if library == "polars":
        return pl.DataFrame(columns, nan_to_null=True)
    return pd.DataFrame(columns).set_index("date")


def looks_ahead(library, statement):
    def feature(df):
        names = {"df": df, "np": np, "pd": pd, "pl": pl}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec(statement, names)
        return names["df"]["f"].to_numpy()

    usual = feature(table(library))
    changed = (feature(table(library, cut))[:cut] for cut in CUTS)
    return not all(np.allclose(each, usual[: len(each)], equal_nan=True) for each in changed)


@pytest.mark.parametrize(
    ("library", "statement"),
    [
        *(("pandas", f"df = df.assign(f={each})") for each in PANDAS),
        *(
            pytest.param("pandas", f"df = df.assign(f={each})", marks=needs_expressions)
            for each in PANDAS_EXPRESSIONS
        ),
        *(("polars", f"df = df.with_columns(f={each})") for each in POLARS),
    ],
)
def test_a_feature_is_reported_just_where_later_rows_move_it(library, statement):
    imports = "import numpy as np\nimport pandas as pd\nfrom sklearn.linear_model import Ridge\n"
    findings = findings_in({"main.py": f"{imports}{PROGRAMS[library]}\n{statement}{SCORING}"})
    shown = [str(each) for each in findings if each.is_shown]
    assert bool(shown) == looks_ahead(library, statement), shown
