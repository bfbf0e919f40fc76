# Findings: SPL302 SPL304
import pandas as pd
from sklearn.model_selection import cross_val_score
from xgboost import XGBRegressor

demand = pd.read_csv("demand.csv", parse_dates=["date"]).sort_values("date")
demand["yesterday"] = demand["units"].shift(1)
demand["weather"] = demand["temperature"].rolling(7, center=True).mean()
demand = demand.dropna()
inputs = demand[["yesterday", "weather"]]
scores = cross_val_score(XGBRegressor(), inputs, demand["units"], cv=5)
print(scores.mean())
