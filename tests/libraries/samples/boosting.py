import catboost as cb
import lightgbm as lgb
import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, train_test_split
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("claims.csv")
X, y = df.drop(columns="fraud"), df["fraud"]
X_rest, X_test, y_rest, y_test = train_test_split(X, y, random_state=0)
X_train, X_val, y_train, y_val = train_test_split(X_rest, y_rest, random_state=0)
# %% XGBoost stops by the last watched set
model = xgb.XGBClassifier(early_stopping_rounds=20)
model.fit(X_train, y_train, eval_set=[(X_val, y_val), (X_test, y_test)])  # leaky SPL503
model.fit(X_train, y_train, eval_set=[(X_test, y_test), (X_val, y_val)])  # clean
print(model.score(X_test, y_test))
# %% XGBoost native training with a callback
dtrain, dtest = xgb.DMatrix(X_train, label=y_train), xgb.DMatrix(X_test, label=y_test)
stop = [xgb.callback.EarlyStopping(rounds=10)]  # leaky
stop = []  # clean
booster = xgb.train({}, dtrain, 500, evals=[(dtrain, "train"), (dtest, "eval")], callbacks=stop)  # SPL503
print(roc_auc_score(y_test, booster.predict(dtest)))
# %% XGBoost native training on all rows
booster = xgb.train({}, xgb.DMatrix(X, y))  # leaky SPL202
booster = xgb.train({}, xgb.DMatrix(X_train, y_train))  # clean
print(roc_auc_score(y_test, booster.inplace_predict(X_test)))
# %% XGBoost folds on dated rows
df = df.sort_values("claim_date")
matrix = xgb.DMatrix(df[["amount", "age"]], df["fraud"])
print(xgb.cv({}, matrix, nfold=5))  # leaky SPL302
print(xgb.cv({}, matrix, folds=list(TimeSeriesSplit().split(df))))  # clean
# %% XGBoost folds after scaling
X = StandardScaler().fit_transform(X)  # leaky SPL103
print(xgb.cv({}, xgb.DMatrix(X, y)))
# %% LightGBM stops by every watched set
model = lgb.LGBMClassifier()
watched = [(X_test, y_test), (X_val, y_val)]  # leaky
watched = [(X_train, y_train), (X_val, y_val)]  # clean
model.fit(X_train, y_train, eval_set=watched, callbacks=[lgb.early_stopping(50)])  # SPL503
print(model.score(X_test, y_test))
# %% LightGBM takes one pair for a list
model = lgb.LGBMClassifier(early_stopping_round=5)
model.fit(X_train, y_train, eval_set=(X_test, y_test))  # leaky SPL503
model.fit(X_train, y_train, eval_set=(X_val, y_val))  # clean
print(model.score(X_test, y_test))
# %% LightGBM watched features
model = lgb.LGBMClassifier(early_stopping_round=5)
model.fit(X_train, y_train, eval_X=(X_val, X_test), eval_y=(y_val, y_test))  # leaky SPL503
model.fit(X_train, y_train, eval_X=X_val, eval_y=y_val)  # clean
print(model.score(X_test, y_test))
# %% LightGBM stopping among the parameters
train_set = lgb.Dataset(X_train, y_train)
params = {"objective": "binary", "early_stopping_round": 30}  # leaky
params = {"objective": "binary"}  # clean
booster = lgb.train(params, train_set, valid_sets=[train_set.create_valid(X_test, y_test)])  # SPL503
print(roc_auc_score(y_test, booster.predict(X_test)))
# %% LightGBM folds over repeated patients
print(df.groupby("patient_id").size())
data = lgb.Dataset(X, y)
print(lgb.cv({}, data, nfold=5))  # leaky SPL401
print(lgb.cv({}, data, folds=GroupKFold().split(X, y, df["patient_id"])))  # clean
# %% CatBoost keeps its best iteration by default
model = cb.CatBoostClassifier(iterations=500)  # leaky
model = cb.CatBoostClassifier(iterations=500, use_best_model=False)  # clean
model.fit(X_train, y_train, eval_set=(X_test, y_test))  # SPL503
print(model.score(X_test, y_test))
# %% CatBoost with several pools
val_pool, test_pool = cb.Pool(X_val, y_val), cb.Pool(X_test, y_test)
model = cb.CatBoostClassifier()
model.fit(cb.Pool(X_train, y_train), eval_set=[val_pool, test_pool])  # leaky SPL503
model.fit(cb.Pool(X_train, y_train), eval_set=[test_pool, val_pool])  # clean
print(model.eval_metrics(test_pool, ["AUC"]))
# %% CatBoost native training
params = {"loss_function": "Logloss"}  # leaky
params = {"loss_function": "Logloss", "use_best_model": False}  # clean
model = cb.train(cb.Pool(X_train, y_train), params, eval_set=cb.Pool(X_test, y_test))  # SPL503
print(roc_auc_score(y_test, model.predict(X_test)))
# %% CatBoost folds on dated rows
df = df.sort_values("claim_date")
pool = cb.Pool(df[["amount", "age"]], df["fraud"])
print(cb.cv(pool, {}, fold_count=5))  # leaky SPL302
print(cb.cv(pool, {}, fold_count=5, type="TimeSeries", shuffle=False))  # clean
# %% The label in a pool
model = cb.CatBoostClassifier()
train, test = train_test_split(df)
model.fit(cb.Pool(train, label=train["fraud"]))  # leaky SPL601
model.fit(cb.Pool(train.drop(columns="fraud"), label=train["fraud"]))  # clean
print(model.score(test.drop(columns="fraud"), test["fraud"]))
# %% scikit-learn's boosting, given rows to watch
from sklearn.ensemble import HistGradientBoostingClassifier
model = HistGradientBoostingClassifier(early_stopping=True)
model.fit(X_train, y_train, X_val=X_test, y_val=y_test)  # leaky SPL503
model.fit(X_train, y_train, X_val=X_val, y_val=y_val)  # clean
print(model.score(X_test, y_test))
# %% A booster that goes on from one trained on all rows
first = lgb.train({}, lgb.Dataset(X, y))  # leaky SPL202
first = lgb.train({}, lgb.Dataset(X_val, y_val))  # clean
booster = lgb.train({}, lgb.Dataset(X_train, y_train), init_model=first)
print(roc_auc_score(y_test, booster.predict(X_test)))
