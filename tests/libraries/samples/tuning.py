import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import TimeSeriesSplit, cross_val_score, train_test_split

df = pd.read_csv("claims.csv")
X, y = df.drop(columns="fraud"), df["fraud"]
X_train, X_test, y_train, y_test = train_test_split(X, y)


def assess(depth):
    model = RandomForestClassifier(max_depth=depth)
    return model.fit(X_train, y_train).score(X_test, y_test)  # leaky
    return cross_val_score(model, X_train, y_train).mean()  # clean
# %% Optuna
import optuna
study = optuna.create_study(direction="maximize")
study.optimize(lambda trial: assess(trial.suggest_int("depth", 2, 9)), n_trials=50)  # SPL502
print(RandomForestClassifier(**study.best_params).fit(X_train, y_train).score(X_test, y_test))
# %% hyperopt
from hyperopt import STATUS_OK, fmin, hp, tpe
def objective(params):
    return {"loss": -assess(params["depth"]), "status": STATUS_OK}
best = fmin(fn=objective, space={"depth": hp.randint("depth", 9)}, algo=tpe.suggest)  # SPL502
# %% scikit-optimize
from skopt import gp_minimize
from skopt.utils import use_named_args
@use_named_args(space)
def objective(**params):
    return -assess(params["depth"])
result = gp_minimize(objective, space)  # SPL502
# %% SciPy
from scipy.optimize import differential_evolution
result = differential_evolution(lambda v: -assess(int(v[0])), [(2, 9)])  # SPL502
# %% A Bayesian search on dated rows
from skopt import BayesSearchCV
df = df.sort_values("claim_date")
search = BayesSearchCV(RandomForestClassifier(), space, cv=3)  # leaky
search = BayesSearchCV(RandomForestClassifier(), space, cv=TimeSeriesSplit())  # clean
search.fit(df[["amount"]], df["fraud"])  # SPL302
