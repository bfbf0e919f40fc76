# Findings:
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

wines = pd.read_csv("wines.csv")
X = wines.drop(columns="cultivar")
y = wines["cultivar"]
chart = PCA(2).fit_transform(X.fillna(X.mean()))
plt.scatter(chart[:, 0], chart[:, 1])
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)
search = GridSearchCV(make_pipeline(SimpleImputer(), SVC()), {"svc__C": [1, 10]})
search.fit(X_train, y_train)
print(search.score(X_test, y_test))
final = search.best_estimator_.fit(X, y)
