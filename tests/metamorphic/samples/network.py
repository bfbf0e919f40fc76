# Findings: SPL102 SPL503
import numpy as np
from sklearn.model_selection import train_test_split
from tensorflow import keras

spectra = np.load("spectra.npy")
grades = np.load("grades.npy")
spectra = spectra - spectra.mean(axis=0)
X_train, X_test, y_train, y_test = train_test_split(spectra, grades)
network = keras.Sequential([keras.layers.Dense(8), keras.layers.Dense(1)])
network.compile("adam", "mse")
stopper = keras.callbacks.EarlyStopping(restore_best_weights=True)
network.fit(X_train, y_train, validation_data=(X_test, y_test), callbacks=[stopper])
print(network.evaluate(X_test, y_test))
