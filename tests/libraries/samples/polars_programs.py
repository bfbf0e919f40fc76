import polars as pl
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_score, train_test_split

df = pl.scan_csv("sales.csv").collect()


def report(train, test, columns):
    model = Ridge().fit(train.select(columns).to_numpy(), train["sales"].to_numpy())
    print(model.score(test.select(columns).to_numpy(), test["sales"].to_numpy()))
# %% A mean in an expression
df = df.with_columns(pl.col("price").fill_null(pl.col("price").mean()))  # leaky SPL102
df = df.with_columns(pl.col("price").fill_null(0))  # clean
report(*train_test_split(df), ["price"])
# %% A function of a named column
df = df.with_columns(scaled=pl.col("price") / pl.max("price"))  # leaky SPL102
df = df.with_columns(scaled=pl.col("price") / pl.max_horizontal("price", "cost"))  # clean
report(*train_test_split(df), ["scaled"])
# %% A filling strategy
df = df.fill_null(strategy="mean")  # leaky SPL102
df = df.fill_null(strategy="zero")  # clean
report(*train_test_split(df), ["price"])
# %% A mean within groups
df = df.with_columns(pl.col("price").mean().over("city").alias("usual"))  # leaky SPL103
df = df.with_columns(pl.col("price").mean().over("customer_id").alias("usual"))  # clean
print(cross_val_score(Ridge(), df.select("usual"), df["sales"], groups=df["customer_id"], cv=GroupKFold()))
# %% A lead within groups
lazy = pl.scan_parquet("sales.parquet").sort("date")
df = lazy.with_columns(pl.col("price").shift(-1).over("store").alias("other")).collect()  # leaky SPL304
df = lazy.with_columns(pl.col("price").shift(1).over("store").alias("other")).collect()  # clean
report(df.head(800), df.slice(800), ["other"])
# %% A centred window
df = df.sort("date").with_columns(smooth=pl.col("price").rolling_mean(7, center=True))  # leaky SPL304
df = df.sort("date").with_columns(smooth=pl.col("price").rolling_mean(7))  # clean
report(df.filter(pl.col("date") < cutoff), df.filter(pl.col("date") >= cutoff), ["smooth"])
# %% Lagged rows in random order
df = df.sort("date").with_columns(lag=pl.col("sales").shift(1))
train, test = train_test_split(df)  # leaky SPL301
train, test = df[:800], df[800:]  # clean
report(train, test, ["lag"])
# %% Slices that overlap
df = df.sample(fraction=1.0, shuffle=True, seed=0)
train, test = df.slice(0, 900), df.slice(800, 200)  # leaky
train, test = df.slice(0, 800), df.slice(800, 200)  # clean
model = Ridge().fit(train.drop("id", "sales"), train["sales"])  # SPL202
print(model.score(test.drop("id", "sales"), test["sales"]))
# %% The label among the features
train, test = train_test_split(df)
features = pl.exclude("id")  # leaky
features = pl.exclude("id", "sales")  # clean
model = Ridge().fit(train.select(features), train.get_column("sales"))  # SPL601
print(model.score(test.select(features), test.get_column("sales")))
# %% A condition on the label
df = df.with_columns(pl.when(pl.col("sales") > 100).then(1).otherwise(0).alias("big"))  # leaky
df = df.with_columns(pl.when(pl.col("price") > 100).then(1).otherwise(0).alias("big"))  # clean
train, test = train_test_split(df)
model = Ridge().fit(train.select("big", "cost"), train["sales"])  # SPL602
print(model.score(test.select("big", "cost"), test["sales"]))
# %% A first argument that is no axis
df = df.with_columns(pl.col("price").qcut(4).alias("band"))  # leaky SPL102
df = df.with_columns(pl.col("price").cut([10, 20]).alias("band"))  # clean
report(*train_test_split(df), ["band"])
# %% Degrees of freedom are no axis
df = df.with_columns(scaled=df["price"] / df["price"].std(1))  # leaky SPL102
df = df.with_columns(scaled=df["price"] / 100)  # clean
report(*train_test_split(df), ["scaled"])
