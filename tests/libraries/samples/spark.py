from pyspark.ml import Pipeline
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.feature import Imputer, StandardScaler, VectorAssembler
from pyspark.ml.regression import GBTRegressor
from pyspark.ml.tuning import CrossValidator, TrainValidationSplit
from pyspark.sql import SparkSession, Window, functions as F

spark = SparkSession.builder.appName("sales").getOrCreate()
df = spark.read.parquet("sales.parquet")
assembler = VectorAssembler(inputCols=["price", "extra"], outputCol="features")
trees, evaluator = GBTRegressor(labelCol="sales"), RegressionEvaluator(labelCol="sales")
by_store = Window.partitionBy("store").orderBy("date")


def report(train, test):
    fitted = Pipeline(stages=[assembler, trees]).fit(train)
    print(evaluator.evaluate(fitted.transform(test)))


def report_later(df):
    report(df.where(F.col("date") < "2024-01-01"), df.where(F.col("date") >= "2024-01-01"))
# %% An imputer before randomSplit
imputer = Imputer(inputCols=["cost"], outputCols=["extra"])
train, test = imputer.fit(df).transform(df).randomSplit([0.8, 0.2], seed=1)  # leaky SPL101
train, test = df.randomSplit([0.8, 0.2], seed=1)  # clean
fitted = imputer.fit(train)  # clean
train, test = fitted.transform(train), fitted.transform(test)  # clean
report(train, test)
# %% A scaler outside the cross-validator
scaler = StandardScaler(inputCol="features", outputCol="scaled")
trees = GBTRegressor(featuresCol="scaled", labelCol="sales")
df = assembler.transform(df)
df, model = scaler.fit(df).transform(df), trees  # leaky SPL103
model = Pipeline(stages=[scaler, trees])  # clean
print(CrossValidator(estimator=model, evaluator=evaluator, numFolds=5).fit(df).avgMetrics)
# %% A collected mean
mean = df.select(F.avg("cost")).first()[0]  # leaky SPL102
mean = 0  # clean
report(*df.na.fill({"extra": mean}).randomSplit([0.8, 0.2]))
# %% An aggregate
mean = df.agg(F.mean(F.col("cost"))).collect()[0][0]  # leaky SPL102
mean = 0  # clean
report(*df.withColumn("extra", F.col("cost") - mean).randomSplit([0.8, 0.2]))
# %% A search fitted on all rows
train, test = assembler.transform(df).randomSplit([0.8, 0.2])
search = TrainValidationSplit(estimator=trees, evaluator=evaluator)
best = search.fit(train.union(test)).bestModel  # leaky SPL202
best = search.fit(train).bestModel  # clean
print(evaluator.evaluate(best.transform(test)))
# %% A lead
report_later(df.withColumn("extra", F.lead("price", 1).over(by_store)))  # leaky SPL304
report_later(df.withColumn("extra", F.lag("price", 1).over(by_store)))  # clean
# %% A lag over descending dates
newest_first = Window.partitionBy("store").orderBy(F.col("date").desc())
report_later(df.withColumn("extra", F.lag(F.col("price")).over(newest_first)))  # leaky SPL304
report_later(df.withColumn("extra", F.lead(F.col("price")).over(newest_first)))  # clean
# %% A window that reaches forward
report_later(df.withColumn("extra", F.avg("price").over(by_store.rowsBetween(-3, 3))))  # leaky SPL304
report_later(df.withColumn("extra", F.avg("sales").over(by_store.rowsBetween(-7, -1))))  # clean
# %% Lagged rows at random
df = df.withColumn("extra", F.lag("sales").over(by_store))
report(*df.randomSplit([0.8, 0.2]))  # leaky SPL301
report_later(df)  # clean
# %% A sample and the rest
train = df.sample(False, 0.8, 42)
test = df.sample(False, 0.2, 7)  # leaky
test = df.subtract(train)  # clean
fitted = trees.fit(assembler.transform(train))  # SPL202
print(evaluator.evaluate(fitted.transform(assembler.transform(test))))
# %% The label among the assembled columns
train, test = df.drop("id", "note").randomSplit([0.8, 0.2])
assembler = VectorAssembler(inputCols=["price", "sales"], outputCol="features")  # leaky
fitted = trees.fit(assembler.transform(train))  # SPL601
print(evaluator.evaluate(fitted.transform(assembler.transform(test))))
# %% A table from the catalogue, with reader options
df = spark.read.format("csv").option("header", True).load("sales.csv")
df = Imputer(inputCol="cost", outputCol="extra").fit(df).transform(df)  # leaky SPL101
df = df.withColumn("extra", F.log("cost")).drop("id", "note")  # clean
report(*df.randomSplit([0.8, 0.2]))
# %% Stages that are set by methods
trees = GBTRegressor().setLabelCol("sales").setFeaturesCol("features")
train, test = df.randomSplit([0.8, 0.2])
fitted = Pipeline().setStages([assembler, trees]).fit(df)  # leaky SPL202
fitted = Pipeline().setStages([assembler, trees]).fit(train)  # clean
print(evaluator.evaluate(fitted.transform(test)))
# %% A table whose origin is not known
def prepare(df):
    train, test = df.drop("id", "note").where("sales > 0").randomSplit([0.8, 0.2])
    report(train, test)
# %% A sample whose fraction comes first
df = df.sample(True, 3.0)  # leaky SPL201
df = df.sample(0.1)  # clean
report(*df.randomSplit([0.8, 0.2]))
