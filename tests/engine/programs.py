"""Small programs that the engine's tests share."""

IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = 'table = pd.read_csv("houses.csv")\ny = table.pop("price")\n'
FIT = "X = StandardScaler().fit_transform(table)"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)"
SCORE = "model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))\n"
LEAKY = f"{IMPORTS}{LOAD}{FIT}\n{SPLIT}\n{SCORE}"
CLEAN = LEAKY.replace(FIT, "X = table")

HELPER = f"{IMPORTS}def scale(table):\n    {FIT}\n    return X\n"
CLEAN_HELPER = "def scale(table):\n    return table\n"
CALLER = LEAKY.replace(FIT, "from helper import scale\nX = scale(table)")

WRITER = f'{IMPORTS}raw = pd.read_csv("raw.csv")\n' + (
    'raw[["area"]] = StandardScaler().fit_transform(raw[["area"]])\nraw.to_csv("houses.csv")\n'
)
