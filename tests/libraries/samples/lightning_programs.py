import lightning as L
import pandas as pd
import pytorch_lightning as pl
import torch
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from sklearn.preprocessing import StandardScaler
from torch.utils.data import DataLoader, TensorDataset, random_split
from torchvision.datasets import MNIST


class Classifier(L.LightningModule):
    def forward(self, x):
        return self.layers(x)

    def training_step(self, batch, index):
        x, y = batch
        return torch.nn.functional.cross_entropy(self(x), y)


class Loaders(pl.LightningDataModule):
    def train_dataloader(self):
        return DataLoader(self.train_set)

    def val_dataloader(self):
        return DataLoader(self.val_set)

    def test_dataloader(self):
        return DataLoader(self.test_set)


model = Classifier()
# %% Loaders given to the trainer
train_set, val_set, test_set = random_split(MNIST("data"), [0.8, 0.1, 0.1])
trainer = L.Trainer(callbacks=[EarlyStopping(monitor="val_loss")])
trainer.fit(model, DataLoader(train_set), DataLoader(test_set))  # leaky SPL503
trainer.fit(model, DataLoader(train_set), DataLoader(val_set))  # clean
trainer.test(model, dataloaders=DataLoader(test_set))
# %% A data module that validates on the test set
class Digits(Loaders):
    def setup(self, stage):
        if stage == "fit":
            self.train_set, self.val_set = MNIST("data"), MNIST("data", train=False)  # leaky
            self.train_set, self.val_set = random_split(MNIST("data"), [55000, 5000])  # clean
        if stage == "test":
            self.test_set = MNIST("data", train=False)
trainer = pl.Trainer(callbacks=ModelCheckpoint(monitor="val_acc", mode="max"))
trainer.fit(model, datamodule=Digits())  # SPL503
trainer.test(ckpt_path="best")
# %% A data module that splits again for each stage
class Digits(Loaders):
    def setup(self, stage=None):
        parts = random_split(MNIST("data"), [0.8, 0.1, 0.1])  # leaky
        parts = random_split(MNIST("data"), [0.8, 0.1, 0.1], torch.Generator().manual_seed(0))  # clean
        self.train_set, self.val_set, self.test_set = parts
digits, trainer = Digits(), L.Trainer()
trainer.fit(model, digits)  # SPL202
trainer.test(model, digits)
# %% A data module that splits once
class Digits(Loaders):
    def __init__(self):
        self.train_set = self.val_set = self.test_set = None
    def setup(self, stage=None):
        if not self.train_set and not self.test_set:
            self.train_set, self.val_set, self.test_set = random_split(MNIST("data"), [0.8, 0.1, 0.1])
digits, trainer = Digits(), L.Trainer()
trainer.fit(model, digits)
trainer.test(model, digits)
# %% A data module that scales before it splits
class Claims(Loaders):
    def __init__(self, path):
        df = pd.read_csv(path)
        X = df.drop(columns="fraud").values
        X = StandardScaler().fit_transform(X)  # leaky SPL101
        data = TensorDataset(torch.tensor(X), torch.tensor(df["fraud"].values))
        self.train_set, self.val_set, self.test_set = random_split(data, [0.8, 0.1, 0.1])
claims, trainer = Claims("claims.csv"), L.Trainer()
trainer.fit(model, claims)
trainer.test(Classifier.load_from_checkpoint("best.ckpt"), datamodule=claims)
