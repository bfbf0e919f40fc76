# Findings: SPL104 SPL401
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

stays = pd.read_csv("stays.csv")
print(stays.groupby("patient_id").size().describe())
X = stays[["age", "pulse"]].to_numpy()
y = stays["readmitted"].to_numpy()
accuracies = []
for fitting, scoring in KFold(5, shuffle=True).split(X):
    scaler = StandardScaler()
    model = LogisticRegression().fit(scaler.fit_transform(X[fitting]), y[fitting])
    accuracies.append(model.score(scaler.fit_transform(X[scoring]), y[scoring]))
print(sum(accuracies) / len(accuracies))
