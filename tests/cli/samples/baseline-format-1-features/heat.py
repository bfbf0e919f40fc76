import pandas as pd
from sklearn.linear_model import Ridge

heat = pd.read_csv("heat.csv").sort_values("hour")
heat["recent"] = heat["demand"].rolling(6).mean()
heat["step"] = heat["demand"].diff()
X, y = heat[["recent", "step", "outside"]], heat["demand"]
model = Ridge().fit(X[:-100], y[:-100])
print(model.score(X[-100:], y[-100:]))
