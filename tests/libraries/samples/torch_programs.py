import numpy as np
import torch
from sklearn.model_selection import KFold, train_test_split
from torch import nn
from torch.utils.data import ConcatDataset, DataLoader, Subset, SubsetRandomSampler, TensorDataset, random_split
from torchvision import datasets, models

X, y = torch.from_numpy(np.load("x.npy")), torch.from_numpy(np.load("y.npy"))
criterion = nn.CrossEntropyLoss()
model = models.resnet18().to("cuda")


def accuracy(model, loader):
    correct = 0
    with torch.no_grad():
        for xb, yb in loader:
            correct += (model(xb).argmax(1) == yb).sum().item()
    return correct / len(loader.dataset)
# %% Normalising before random_split
X = (X - X.mean(0)) / 2  # leaky SPL102
train_set, test_set = random_split(TensorDataset(X, y), [0.8, 0.2])
for xb, yb in DataLoader(train_set, shuffle=True):
    criterion(model(xb), yb).backward()
print(accuracy(model, DataLoader(test_set)))
# %% A loader on the whole dataset
full = datasets.ImageFolder("photos", transform=augment)
train_set, test_set = random_split(full, [800, 200])
loader = DataLoader(full, batch_size=8)  # leaky
loader = DataLoader(train_set, batch_size=8)  # clean
for xb, yb in loader:
    criterion(model(xb), yb).backward()  # SPL202
    optimizer.step()
print(accuracy(model, DataLoader(test_set)))
# %% One folder split twice, for two transforms
first, second = torch.Generator().manual_seed(0), torch.Generator().manual_seed(0)
train_set, _ = random_split(datasets.ImageFolder("photos", augment), [800, 200])  # leaky
_, test_set = random_split(datasets.ImageFolder("photos", plain), [800, 200])  # leaky
train_set, _ = random_split(datasets.ImageFolder("photos", augment), [800, 200], first)  # clean
_, test_set = random_split(datasets.ImageFolder("photos", plain), [800, 200], second)  # clean
for xb, yb in DataLoader(train_set):
    criterion(model(xb), yb).backward()  # SPL202
    optimizer.step()
print(accuracy(model, DataLoader(test_set)))
# %% Samplers over shuffled positions
data = datasets.CIFAR10("data", train=True)
indices = list(range(len(data)))
np.random.shuffle(indices)
train_idx, valid_idx = indices, indices[:5000]  # leaky
train_idx, valid_idx = indices[5000:], indices[:5000]  # clean
for xb, yb in DataLoader(data, sampler=SubsetRandomSampler(train_idx)):
    criterion(model(xb), yb).backward()  # SPL202
    optimizer.step()
valid_loader = DataLoader(data, sampler=SubsetRandomSampler(valid_idx))
print(accuracy(model, valid_loader))
# %% One network for all folds
data = TensorDataset(X, y)
for train_idx, test_idx in KFold(5).split(data):
    model = nn.Sequential(nn.Linear(4, 2))  # clean
    for xb, yb in DataLoader(Subset(data, train_idx)):
        criterion(model(xb), yb).backward()  # SPL202
        optimizer.step()
    print(accuracy(model, DataLoader(Subset(data, test_idx))))
# %% Augmented copies before the split
plain, flipped = datasets.ImageFolder("photos"), datasets.ImageFolder("photos", flip)
data = ConcatDataset([plain, flipped])  # leaky SPL201
data = plain  # clean
train_set, test_set = random_split(data, [0.8, 0.2])
for xb, yb in DataLoader(train_set):
    criterion(model(xb), yb).backward()
print(accuracy(model, DataLoader(test_set)))
# %% The best epoch, under mixed precision
train_set, val_set = random_split(datasets.MNIST("data"), [55000, 5000])
test_loader = DataLoader(datasets.MNIST("data", train=False))
scaler, best = torch.cuda.amp.GradScaler(), 0
for epoch in range(epochs):
    for xb, yb in DataLoader(train_set):
        scaler.scale(criterion(model(xb), yb)).backward()
    acc = accuracy(model, test_loader)  # leaky
    acc = accuracy(model, DataLoader(val_set))  # clean
    if acc > best:  # SPL501
        best = acc
        torch.save(model.state_dict(), "best.pt")
print(accuracy(model, test_loader))
# %% A scheduler that is told the test loss
X_train, X_test, y_train, y_test = train_test_split(X, y)
scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
for epoch in range(epochs):
    loss = criterion(model(X_train), y_train)
    loss.backward()
    test_loss = criterion(model(X_test), y_test)
    scheduler.step(test_loss)  # leaky SPL503
    scheduler.step(loss)  # clean
# %% Accelerate, timm and TorchMetrics
import timm
import torchmetrics
from accelerate import Accelerator
train_set, val_set, test_set = random_split(TensorDataset(X, y), [0.8, 0.1, 0.1])
accelerator, metric, best = Accelerator(), torchmetrics.AUROC("binary").to("cuda"), 0
net, loader = accelerator.prepare(timm.create_model("resnet18"), DataLoader(train_set))
for epoch in range(epochs):
    for xb, yb in loader:
        accelerator.backward(criterion(net(xb), yb))
    for xb, yb in DataLoader(test_set):  # leaky
    for xb, yb in DataLoader(val_set):  # clean
        metric.update(net(xb), yb)
    auc = metric.compute()
    metric.reset()
    if auc > best:  # SPL501
        best = auc
print(accuracy(net, DataLoader(test_set)))
# %% A metric object that is called on each batch
from torchmetrics.classification import BinaryF1Score
train_set, val_set, test_set = random_split(TensorDataset(X, y), [0.8, 0.1, 0.1])
f1, history = BinaryF1Score(), []
for epoch in range(epochs):
    for xb, yb in DataLoader(train_set):
        criterion(model(xb), yb).backward()
    for xb, yb in DataLoader(test_set):  # leaky
    for xb, yb in DataLoader(val_set):  # clean
        f1(model(xb), yb)
    history.append(f1.compute())
print(max(history))  # SPL501
print(accuracy(model, DataLoader(test_set)))
# %% A dataset class with subsets
from sklearn.preprocessing import MinMaxScaler
class Readings(torch.utils.data.Dataset):
    def __init__(self, X, y):
        self.X, self.y = X, y
    def __len__(self):
        return len(self.X)
    def __getitem__(self, i):
        return self.X[i], self.y[i]
data = Readings(MinMaxScaler().fit_transform(X), y)  # leaky SPL101
data = Readings(X / 255, y)  # clean
order = torch.randperm(len(data)).tolist()
train_set, test_set = Subset(data, order[:-50]), Subset(data, order[-50:])
for xb, yb in DataLoader(train_set, sampler=torch.utils.data.WeightedRandomSampler(weights, 100)):
    criterion(model(xb), yb).backward()
print(accuracy(model, DataLoader(test_set)))
# %% Shipped parts that are joined and dealt again
data = ConcatDataset([datasets.MNIST("data"), datasets.MNIST("data", train=False)])
train_set, test_set = random_split(data, [0.8, 0.2])
for xb, yb in DataLoader(train_set):
    criterion(model(xb), yb).backward()
print(accuracy(model, DataLoader(test_set)))
# %% Folders by phase
import os
sets = {phase: datasets.ImageFolder(os.path.join(root, phase)) for phase in ("train", "val")}
loaders = {phase: DataLoader(sets[phase]) for phase in sets}
for phase in ("train", "val"):
    for xb, yb in loaders[phase]:
        loss = criterion(model(xb), yb)
        if phase == "train":
            loss.backward()
print(accuracy(model, loaders["val"]))
# %% A dataset whose part is left at its default
train_set = datasets.SVHN("data")
_, test_set = random_split(datasets.SVHN("data", split="train"), [0.8, 0.2])  # leaky
test_set = datasets.SVHN("data", split="test")  # clean
for xb, yb in DataLoader(train_set):
    criterion(model(xb), yb).backward()  # SPL202
    optimizer.step()
print(accuracy(model, DataLoader(test_set)))
# %% A quantile before random_split
X = X / torch.quantile(X, 0.99, dim=0)  # leaky SPL102
X = X / torch.quantile(X, 0.99, dim=1, keepdim=True)  # clean
train_set, test_set = random_split(TensorDataset(X, y), [0.8, 0.2])
for xb, yb in DataLoader(train_set):
    criterion(model(xb), yb).backward()
print(accuracy(model, DataLoader(test_set)))
# %% Both parts joined under concat's other name
X_train, X_test, y_train, y_test = train_test_split(X, y)
X_train, y_train = torch.concatenate([X_train, X_test]), torch.concatenate([y_train, y_test])  # leaky
criterion(model(X_train), y_train).backward()  # SPL202
optimizer.step()
print(criterion(model(X_test), y_test))
# %% A rarer loss is no network
X_train, X_test, y_train, y_test = train_test_split(X, y)
margin, losses = nn.SoftMarginLoss(), []
for epoch in range(10):
    margin(model(X_train), y_train).backward()
    losses.append(margin(model(X_test), y_test).item())
print(min(losses))  # leaky SPL501
# %% The lowest error of a TorchMetrics class
from torchmetrics.regression import RelativeSquaredError
X_train, X_test, y_train, y_test = train_test_split(X, y)
error, errors = RelativeSquaredError(), []
for epoch in range(10):
    criterion(model(X_train), y_train).backward()
    errors.append(error(model(X_test), y_test))
print(min(errors))  # leaky SPL501
# %% Another library seeds both splits
from lightning import seed_everything
seed_everything(0)  # clean
train_set, _ = random_split(datasets.ImageFolder("photos", augment), [800, 200])
seed_everything(0)  # clean
_, test_set = random_split(datasets.ImageFolder("photos", plain), [800, 200])
for xb, yb in DataLoader(train_set):
    criterion(model(xb), yb).backward()  # SPL202
    optimizer.step()
print(accuracy(model, DataLoader(test_set)))
# %% Tensors split by sizes
X = X - X.mean(0)  # leaky SPL102
X_train, X_test = torch.split(X, [800, 200])
y_train, y_test = torch.split(y, [800, 200])
criterion(model(X_train), y_train).backward()
print(criterion(model(X_test), y_test))
