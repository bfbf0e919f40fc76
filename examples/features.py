"""Loading and preparing the customer table."""

import pandas as pd
from sklearn.preprocessing import StandardScaler

NUMERIC = ["tenure_months", "monthly_charge", "support_calls"]


def load_customers(path="data/customers.csv"):
    customers = pd.read_csv(path)
    return customers[NUMERIC], customers["churned"]


def standardise(features):
    scaler = StandardScaler()
    return scaler.fit_transform(features)
