import numpy as np
import pandas as pd
import tensorflow as tf
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler
from tensorflow import keras
from tensorflow.keras import layers
from tensorflow.keras.preprocessing.image import ImageDataGenerator

X, y = np.load("features.npy"), np.load("labels.npy")
X_train, X_test, y_train, y_test = train_test_split(X, y)
model = keras.Sequential([layers.Dense(8), layers.Dense(1)])
# %% Early stopping
stop = keras.callbacks.EarlyStopping(patience=3)
model.fit(X_train, y_train, validation_data=(X_test, y_test), callbacks=[stop])  # leaky SPL503
model.fit(X_train, y_train, validation_split=0.1, callbacks=[stop])  # clean
model.evaluate(X_test, y_test)
# %% A checkpoint of the best epoch
save = keras.callbacks.ModelCheckpoint("m.keras", save_best_only=True)  # leaky
save = keras.callbacks.ModelCheckpoint("m.keras")  # clean
model.fit(X_train, y_train, validation_data=[X_test, y_test], callbacks=[save])  # SPL503
model.load_weights("m.keras")
model.evaluate(X_test, y_test)
# %% A checkpoint counts once it is loaded
save = keras.callbacks.ModelCheckpoint("m.keras", save_best_only=True)
model.fit(X_train, y_train, validation_data=(X_test, y_test), callbacks=[save])  # SPL503
model = keras.models.load_model("m.keras")  # leaky
model.evaluate(X_test, y_test)
# %% Weights carried from fold to fold
for train, test in KFold(5).split(X):
    model = keras.models.clone_model(model)  # clean
    model.fit(X[train], y[train])  # SPL202
    print(model.evaluate(X[test], y[test]))
# %% A normalisation layer in a list
norm = layers.Normalization()
norm.adapt(X)  # leaky SPL101
norm.adapt(X_train)  # clean
model = keras.Sequential([norm, layers.Dense(1)])
model.fit(X_train, y_train)
model.evaluate(X_test, y_test)
# %% A layer that is added
words = layers.experimental.preprocessing.TextVectorization()
words.adapt(X)  # leaky SPL101
words.adapt(X_train)  # clean
model.add(words)
model.fit(X_train, y_train)
model.evaluate(X_test, y_test)
# %% A layer in a functional model
norm = layers.Normalization()
norm.adapt(X)  # leaky SPL101
norm.adapt(X_train)  # clean
inputs = keras.Input(shape=(4,))
hidden = layers.Dense(8)(norm(inputs))
model = keras.Model(inputs, layers.Dense(1)(hidden))
model.fit(X_train, y_train)
model.evaluate(X_test, y_test)
# %% The old tokenizer
from keras.preprocessing.sequence import pad_sequences
from keras.preprocessing.text import Tokenizer
tokenizer = Tokenizer(num_words=5000)
tokenizer.fit_on_texts(X)  # leaky SPL101
tokenizer.fit_on_texts(X_train)  # clean
model.fit(pad_sequences(tokenizer.texts_to_sequences(X_train)), y_train)
model.evaluate(pad_sequences(tokenizer.texts_to_sequences(X_test)), y_test)
# %% tf.data reshuffles before take and skip
ds = tf.data.Dataset.from_tensor_slices((X, y))
ds = ds.shuffle(1000, seed=1)  # leaky
ds = ds.shuffle(1000, reshuffle_each_iteration=False)  # clean
test_ds, train_ds = ds.take(200).batch(32), ds.skip(200).batch(32)
model.fit(train_ds, epochs=5)  # SPL202
model.evaluate(test_ds)
# %% tf.data shuffles the training part
ds = tf.data.TFRecordDataset("all.tfrecord").map(parse)
ds = ds.shuffle(1000)  # leaky
test_ds, train_ds = ds.take(200), ds.skip(200).shuffle(500).repeat()
model.fit(train_ds.batch(8).prefetch(1))  # SPL202
model.evaluate(test_ds.batch(8))
# %% A folder dealt with two seeds
load = keras.utils.image_dataset_from_directory
train_ds = load("photos", validation_split=0.2, subset="training", seed=1)
val_ds = load("photos", validation_split=0.2, subset="validation", seed=2)  # leaky
val_ds = load("photos", validation_split=0.2, subset="validation", seed=1)  # clean
model.fit(train_ds, validation_data=val_ds)  # SPL202
# %% A folder's validation batches, split again
train_ds, val_ds = keras.utils.image_dataset_from_directory("photos", validation_split=0.2, subset="both", seed=1)
test_ds, val_ds = val_ds.take(5), val_ds.skip(5)
model.fit(train_ds, validation_data=val_ds, callbacks=[keras.callbacks.EarlyStopping()])
model.evaluate(test_ds)
# %% A generator that lacks its subset
images = ImageDataGenerator(rescale=1 / 255, validation_split=0.2)
train_gen = images.flow_from_directory("photos")  # leaky
train_gen = images.flow_from_directory("photos", subset="training")  # clean
val_gen = images.flow_from_directory("photos", subset="validation")
model.fit(train_gen, validation_data=val_gen)  # SPL202
# %% Generators on two folders
images = ImageDataGenerator()
train_gen, test_gen = images.flow_from_directory("data/train"), images.flow_from_directory("data/test")
stop = keras.callbacks.ReduceLROnPlateau(monitor="val_accuracy")  # leaky
stop = keras.callbacks.ReduceLROnPlateau(monitor="loss")  # clean
model.fit_generator(train_gen, validation_data=test_gen, callbacks=[stop])  # SPL503
model.evaluate_generator(test_gen)
# %% A generator that centres features
images = ImageDataGenerator(featurewise_center=True)  # leaky
images = ImageDataGenerator(rotation_range=20)  # clean
images.fit(X)  # SPL101
model.fit(images.flow(X_train, y_train))
model.evaluate(images.flow(X_test, y_test))
# %% Windows over a scaled series
from tensorflow.keras.preprocessing.sequence import TimeseriesGenerator
series = pd.read_csv("load.csv")[["mw"]].values
scaler = StandardScaler().fit(series)  # leaky SPL101
scaler = StandardScaler().fit(series[:800])  # clean
series = scaler.transform(series)
train, test = series[:800], series[800 - 24 :]
model.fit(TimeseriesGenerator(train, train, length=24))
model.evaluate(TimeseriesGenerator(test, test, length=24))
# %% Windows between given rows
windows = keras.utils.timeseries_dataset_from_array
train_ds = windows(X, y, sequence_length=48)  # leaky
train_ds = windows(X, y, sequence_length=48, end_index=5000)  # clean
test_ds = windows(X, y, sequence_length=48, start_index=5000)
model.fit(train_ds)  # SPL202
model.evaluate(test_ds)
# %% A gradient tape
loss_fn, accuracy = keras.losses.BinaryCrossentropy(), keras.metrics.BinaryAccuracy()
train_ds = tf.data.Dataset.from_tensor_slices((X, y)).batch(32)  # leaky
train_ds = tf.data.Dataset.from_tensor_slices((X_train, y_train)).batch(32)  # clean
for xb, yb in train_ds:
    with tf.GradientTape() as tape:
        loss = loss_fn(yb, model(xb, training=True))
    grads = tape.gradient(loss, model.trainable_weights)  # SPL202
    optimizer.apply_gradients(zip(grads, model.trainable_weights))
accuracy.update_state(y_test, model(X_test))
print(accuracy.result())
# %% A subclassed model
class Net(keras.Model):
    def call(self, inputs):
        return self.dense(inputs)
model = Net()
model.fit(X, y)  # leaky SPL202
model.fit(X_train, y_train)  # clean
print(keras.losses.mse(y_test, model(X_test)))
# %% The SciKeras wrapper starts afresh in each fold
from scikeras.wrappers import KerasClassifier
X = StandardScaler().fit_transform(X)  # leaky SPL103
print(cross_val_score(KerasClassifier(build), X, y))
# %% The old wrapper
from keras.wrappers.scikit_learn import KerasRegressor
wrapped = KerasRegressor(build_fn=build)
X = StandardScaler().fit_transform(X)  # leaky SPL103
for train, test in KFold(5).split(X):
    wrapped.fit(X[train], y[train])
    print(wrapped.score(X[test], y[test]))
# %% Two generators over one folder
folder = arguments.folder
train_images = ImageDataGenerator(rotation_range=20, validation_split=0.2)
test_images = ImageDataGenerator(validation_split=0.3)  # leaky
test_images = ImageDataGenerator(validation_split=0.2)  # clean
train_gen = train_images.flow_from_directory(folder, subset="training")
val_gen = test_images.flow_from_directory(folder, subset="validation")
model.fit(train_gen)  # SPL202
model.evaluate(val_gen)
# %% Generators whose share is not known
train_gen = ImageDataGenerator(**options).flow(X_train, y_train, subset="training")
val_gen = ImageDataGenerator(**options).flow(X_train, y_train, subset="validation")
model.fit(train_gen, validation_data=val_gen)
# %% Two inputs, and a watched pair
model.fit([X_train, X_train], y_train, validation_data=([X_test, X_test], y_test), callbacks=[keras.callbacks.EarlyStopping()])  # leaky SPL503
model.fit([X_train, X_train], y_train, validation_data=([X_test, X_test], y_test))  # clean
model.evaluate([X_test, X_test], y_test)
# %% A layer adapted on a mapped dataset
ds = tf.data.Dataset.from_tensor_slices((X, y))
train_ds, test_ds = ds.take(800), ds.skip(800)
words = layers.TextVectorization()
words.adapt(ds.map(lambda text, label: text))  # leaky SPL101
words.adapt(train_ds.map(lambda text, label: text))  # clean
model.fit(train_ds.map(lambda text, label: (words(text), label)))
model.evaluate(test_ds.map(lambda text, label: (words(text), label)))
# %% Weights that are restored for each fold
initial = model.get_weights()
for train, test in KFold(5).split(X):
    model.set_weights(initial)  # clean
    model.fit(X[train], y[train])  # SPL202
    print(model.evaluate(X[test], y[test]))
# %% The best epoch in the history
history = model.fit(X_train, y_train, validation_data=(X_test, y_test))
print(max(history.history["val_accuracy"]))  # leaky SPL501
print(history.history["val_accuracy"][-1])  # clean
# %% A folder that is reshuffled before take and skip
ds = keras.utils.image_dataset_from_directory("photos")  # leaky
ds = keras.utils.image_dataset_from_directory("photos", shuffle=False)  # clean
ds = ds.map(lambda x, y: (x / 255, y))
train_ds, test_ds = ds.take(70), ds.skip(70)
model.fit(train_ds)  # SPL202
model.evaluate(test_ds)
# %% Named columns in a dataset
df = pd.read_csv("heart.csv")
df["age"] = df["age"] / df["age"].max()  # leaky SPL102
labels = df.pop("target")
ds = tf.data.Dataset.from_tensor_slices((dict(df), labels)).with_options(options)
model.fit(ds.skip(100).batch(8))
model.evaluate(ds.take(100).batch(8))
# %% A generator shuffles only within its subset
images = ImageDataGenerator(validation_split=0.2)
train_gen = images.flow_from_directory("photos", subset="training", shuffle=True)
val_gen = images.flow_from_directory("photos", subset="validation", shuffle=True)
model.fit(train_gen, validation_data=val_gen)
# %% A generator of arrays shuffles only within its subset
images = ImageDataGenerator(validation_split=0.2)
train_gen = images.flow(X, y, subset="training", shuffle=True, seed=1)
val_gen = images.flow(X, y, subset="validation", shuffle=True, seed=2)
model.fit(train_gen, validation_data=val_gen)
# %% Listed files are reshuffled on each pass
files = tf.data.Dataset.list_files("photos/*.png", seed=1)  # leaky
files = tf.data.Dataset.list_files("photos/*.png", shuffle=False)  # clean
test_ds, train_ds = files.take(200).map(load), files.skip(200).map(load)
model.fit(train_ds.batch(8), epochs=5)  # SPL202
model.evaluate(test_ds.batch(8))
# %% Files listed from two folders
train_ds, test_ds = (tf.data.Dataset.list_files(f"{part}/*.png").map(load) for part in ("train", "test"))
model.fit(train_ds.batch(8), epochs=5)
model.evaluate(test_ds.batch(8))
# %% A loss function that picks a model
X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train)
losses = []
for width in (8, 16, 32):
    model = keras.Sequential([layers.Dense(width), layers.Dense(1)])
    model.fit(X_fit, y_fit)
    losses.append(keras.losses.mean_squared_logarithmic_error(y_test, model.predict(X_test)))
print(min(losses))  # leaky SPL501
# %% A metric function that picks a model
scores = []
for width in (8, 16, 32):
    model = keras.Sequential([layers.Dense(width), layers.Dense(1)])
    model.fit(X_train, y_train)
    scores.append(keras.metrics.binary_accuracy(y_test, model.predict(X_test)))
print(max(scores))  # leaky SPL501
# %% Tensors split by sizes
X = X - X.mean(0)  # leaky SPL102
X_train, X_test = tf.split(X, [800, 200])
y_train, y_test = tf.split(y, [800, 200])
model.fit(X_train, y_train)
model.evaluate(X_test, y_test)
# %% Tensors split in halves
X_train, X_test = tf.split(X, 2)
y_train, y_test = tf.split(y, 2)
model.fit(X_train, y_train, validation_data=(X_test, y_test))
