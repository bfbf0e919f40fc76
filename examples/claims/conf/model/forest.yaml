_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 30
min_samples_leaf: 5
random_state: 0
