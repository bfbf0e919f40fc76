from sklearn.feature_selection import SelectKBest


def select(X, y):
    step = SelectKBest(k=5)
    return step.fit_transform(X, y)
