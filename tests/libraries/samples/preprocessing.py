import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline

df = pd.read_csv("claims.csv")
X, y = df.drop(columns="fraud"), df["fraud"]


def report(X):
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(LogisticRegression().fit(X_train, y_train).score(X_test, y_test))
# %% Target encoding
import category_encoders as ce
report(ce.TargetEncoder(cols=["city"]).fit_transform(X, y))  # leaky SPL101
report(ce.HashingEncoder(cols=["city"]).fit_transform(X, y))  # clean
# %% An encoded column that is dropped
from category_encoders.count import CountEncoder
X = CountEncoder(cols=["city"]).fit_transform(X)  # SPL101
report(X)  # leaky
report(X.drop(columns="city"))  # clean
# %% Imputing with Feature-engine
from feature_engine.imputation import CategoricalImputer
report(CategoricalImputer(imputation_method="frequent").fit_transform(X))  # leaky SPL101
report(CategoricalImputer(imputation_method="missing").fit_transform(X))  # clean
# %% Capping with Feature-engine
from feature_engine.outliers import ArbitraryOutlierCapper, Winsorizer
report(Winsorizer(variables=["amount"]).fit_transform(X))  # leaky SPL101
report(ArbitraryOutlierCapper({"amount": 1e6}).fit_transform(X))  # clean
# %% Selecting with Feature-engine
from feature_engine.selection import SelectByShuffling
selector = SelectByShuffling(LogisticRegression())
print(cross_val_score(LogisticRegression(), selector.fit_transform(X, y), y))  # leaky SPL103
print(cross_val_score(make_pipeline(selector, LogisticRegression()), X, y))  # clean
# %% Selecting with mlxtend
from mlxtend.feature_selection import ColumnSelector, SequentialFeatureSelector as SFS
report(SFS(LogisticRegression(), k_features=5).fit(X, y).transform(X))  # leaky SPL101
report(ColumnSelector(cols=(0, 1)).fit_transform(X))  # clean
# %% UMAP
import matplotlib.pyplot as plt
import umap
embedding = umap.UMAP().fit_transform(X)  # SPL101
plt.scatter(embedding[:, 0], embedding[:, 1])
report(embedding)  # leaky
report(X)  # clean
# %% Box-Cox
from scipy import special, stats
X["amount"], power = stats.boxcox(X["amount"])  # leaky SPL102
X["amount"] = special.boxcox1p(X["amount"], 0.15)  # clean
report(X)
# %% z-scores
from scipy.stats import zscore
report(zscore(X))  # leaky SPL102
report(zscore(X, axis=1))  # clean
# %% Oversampling
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
print(cross_val_score(LogisticRegression(), *SMOTE().fit_sample(X, y)))  # leaky SPL201
print(cross_val_score(make_pipeline(SMOTE(), LogisticRegression()), X, y))  # clean
# %% The old imputer and folds
from sklearn.cross_validation import KFold
from sklearn.preprocessing import Imputer
X = X.values
X = Imputer(strategy="median").fit_transform(X)  # leaky SPL103
for train, test in KFold(len(X), 10, shuffle=True):
    print(LogisticRegression().fit(X[train], y[train]).score(X[test], y[test]))
# %% Kernel approximations
from sklearn.kernel_approximation import Nystroem, RBFSampler
report(Nystroem().fit_transform(X))  # leaky SPL101
report(RBFSampler().fit_transform(X))  # clean
# %% Discriminant analysis as a transformer
from sklearn.lda import LDA
report(LDA().fit_transform(X, y))  # leaky SPL101
print(cross_val_score(make_pipeline(LDA(), LogisticRegression()), X, y))  # clean
# %% Features picked by permutation importance
from sklearn.inspection import permutation_importance
X_train, X_test, y_train, y_test = train_test_split(X, y)
model = LogisticRegression().fit(X_train, y_train)
result = permutation_importance(model, X, y)  # leaky SPL102
result = permutation_importance(model, X_train, y_train)  # clean
kept = X.columns[result.importances_mean > 0]
print(LogisticRegression().fit(X_train[kept], y_train).score(X_test[kept], y_test))
# %% A display that scores by itself
from sklearn.metrics import RocCurveDisplay
X_train, X_test, y_train, y_test = train_test_split(X, y)
model = LogisticRegression().fit(X, y)  # leaky SPL202
model = LogisticRegression().fit(X_train, y_train)  # clean
RocCurveDisplay.from_estimator(model, X_test, y_test)
# %% A scorer by name
from sklearn.metrics import get_scorer
X_train, X_test, y_train, y_test = train_test_split(X, y)
model = LogisticRegression().fit(X, y)  # leaky SPL202
model = LogisticRegression().fit(X_train, y_train)  # clean
print(get_scorer("roc_auc")(model, X_test, y_test))
# %% A logarithm that learns its offset
from feature_engine.transformation import LogCpTransformer
report(LogCpTransformer().fit_transform(X))  # leaky SPL101
report(LogCpTransformer(C=1).fit_transform(X))  # clean
# %% Columns given by position to Feature-engine
from feature_engine.encoding import MeanEncoder
X = MeanEncoder(["city"]).fit_transform(X, y)  # SPL101
report(X)  # leaky
report(X.drop(columns="city"))  # clean
# %% An encoder from its own module
from category_encoders.quantile_encoder import QuantileEncoder
report(QuantileEncoder(cols=["city"]).fit_transform(X, y))  # leaky SPL101
# %% Rows drawn with replacement by the standard library
import random
rows = random.choices(X.values, k=5000)  # leaky SPL201
rows = random.sample(X.values, k=5000)  # clean
report(rows)
