import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

files = pd.read_csv("files.csv")


def report(X, y):
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    print(SVC().fit(X_train, y_train).score(X_test, y_test))
# %% Flipped copies with OpenCV
import cv2
X, y = [], []
for path, label in zip(files["path"], files["label"]):
    image = cv2.resize(cv2.imread(path), (64, 64))
    X.append(image)
    y.append(label)
    X.append(cv2.flip(image, 1))  # leaky
    y.append(label)  # leaky
report(np.array(X), np.array(y))  # SPL201
# %% Centring with Pillow
from PIL import Image
X = np.array([np.array(Image.open(path)) for path in files["path"]])
X = X - X.mean(axis=0)  # leaky SPL102
report(X, files["label"])
# %% Each image scaled by itself
from skimage import color, io
X = []
for path in files["path"]:
    image = color.rgb2gray(io.imread(path))
    X.append(image / image.max())
report(np.array(X), files["label"])
# %% Features of each recording
import librosa
from sklearn.preprocessing import scale
X = []
for path in files["path"]:
    sound, rate = librosa.load(path)
    X.append(np.mean(librosa.feature.mfcc(y=sound, sr=rate).T, axis=0))
X = scale(np.array(X))  # leaky SPL102
report(X, files["label"])
# %% An ARFF file
from scipy.io import arff
rows, description = arff.loadarff("credit.arff")
df = pd.DataFrame(rows)
df["amount"] = df["amount"].fillna(df["amount"].median())  # leaky SPL102
report(df.drop(columns="class"), df["class"])
# %% An HDF5 file with named parts
import h5py
from sklearn.decomposition import PCA
archive = h5py.File("digits.h5")
X_train, X_test = archive["X_train"][:], archive["X_test"][:]
pca = PCA().fit(np.vstack([X_train, X_test]))  # leaky SPL101
pca = PCA().fit(X_train)  # clean
model = SVC().fit(pca.transform(X_train), archive["y_train"][:])
print(model.score(pca.transform(X_test), archive["y_test"][:]))
