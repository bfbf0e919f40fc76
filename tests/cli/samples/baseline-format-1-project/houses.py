import pandas as pd
from helper import select
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

table = pd.read_csv("houses.csv")
y = table.pop("price")
X = (table - table.mean()) / table.std()
X_train, X_test, y_train, y_test = train_test_split(select(X, y), y)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
