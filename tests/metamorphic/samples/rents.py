# Findings: SPL501 SPL602
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso
from sklearn.metrics import mean_absolute_error

flats = pd.read_csv("flats.csv")
flats["rent_per_room"] = flats["rent"] / flats["rooms"]
train = flats.sample(frac=0.8, random_state=0)
test = flats.drop(train.index)
features = ["rooms", "floor", "rent_per_room"]
errors = {}
for name, model in {"lasso": Lasso(), "forest": RandomForestRegressor()}.items():
    model.fit(train[features], train["rent"])
    errors[name] = mean_absolute_error(test["rent"], model.predict(test[features]))
winner = min(errors, key=errors.get)
print(winner, errors[winner])
