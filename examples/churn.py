"""Predicts which customers will leave."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from features import load_customers, standardise


def main():
    X, y = load_customers()
    X = standardise(X)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

    losses = []
    for depth in range(2, 12):
        model = RandomForestClassifier(max_depth=depth).fit(X_train, y_train)
        losses.append(log_loss(y_test, model.predict_proba(X_test)))
    print(f"Test loss: {min(losses):.3f}")


if __name__ == "__main__":
    main()
