import pandas as pd
from helper import select
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, train_test_split

table = pd.read_csv("flats.csv")
y = table["rent"]
X_train, X_test, y_train, y_test = train_test_split(select(table, y), y)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
print(cross_val_score(Ridge(), select(table.drop(columns="rent"), y), y).mean())
