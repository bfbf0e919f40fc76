# Findings: SPL101 SPL201
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

reviews = pd.read_csv("reviews.csv")
vectoriser = TfidfVectorizer(min_df=3)
terms = vectoriser.fit_transform(reviews["text"])
terms, spam = SMOTE().fit_resample(terms, reviews["spam"])
X_train, X_test, y_train, y_test = train_test_split(terms, spam)
classifier = LinearSVC().fit(X_train, y_train)
predicted = classifier.predict(X_test)
print(f1_score(y_test, predicted))
