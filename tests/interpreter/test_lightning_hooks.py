"""The order of Lightning's hooks, held against Lightning itself where that is installed."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

SHARED = [
    "setup",
    "on_fit_start",
    "on_train_start",
    "on_train_epoch_start",
    "on_train_batch_start",
    "on_train_batch_end",
    "on_validation_start",
    "on_validation_epoch_start",
    "on_validation_batch_start",
    "on_validation_batch_end",
    "on_validation_epoch_end",
    "on_validation_end",
    "on_train_epoch_end",
    "on_train_end",
    "on_fit_end",
    "on_test_start",
    "on_test_epoch_start",
    "on_test_batch_start",
    "on_test_batch_end",
    "on_test_epoch_end",
    "on_test_end",
]


def hooks(owner, names, result="None"):
    method = '    def {0}(self, *args, **kwargs):\n        reveal("{1}.{0}")\n        return {2}\n'
    return "".join(method.format(name, owner, result) for name in names)


LOADERS = [f"{part}_dataloader" for part in ("train", "val", "test")]
PROGRAM = f"""\
import pytorch_lightning as pl
import torch
class Data(pl.LightningDataModule):
{hooks("data", ["prepare_data", "setup"])}
{hooks("data", LOADERS, "torch.utils.data.DataLoader(torch.ones(1, 1))")}
class Watcher(pl.Callback):
{hooks("callback", SHARED)}
class Network(pl.LightningModule):
    def configure_optimizers(self):
        return torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=0.1)
{hooks("module", [*SHARED, "prepare_data", "training_step", "validation_step", "test_step"])}
trainer = pl.Trainer(
    callbacks=[Watcher()], max_epochs=1, num_sanity_val_steps=0, logger=False, accelerator="cpu",
    enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False,
)
network, data = Network(), Data()
trainer.fit(network, data)
trainer.test(network, data, verbose=False)
"""


def both(*names):
    return [f"{owner}.{name}" for name in names for owner in ("callback", "module")]


def assessing(part):
    return [
        *both(f"on_{part}_start", f"on_{part}_epoch_start", f"on_{part}_batch_start"),
        f"module.{part}_step",
        *both(f"on_{part}_batch_end", f"on_{part}_epoch_end", f"on_{part}_end"),
    ]


SETTING_UP = ["data.prepare_data", "module.prepare_data", "data.setup", *both("setup")]
ORDER = [
    *SETTING_UP,
    *both("on_fit_start"),
    *("data.train_dataloader", "data.val_dataloader"),
    *both("on_train_start", "on_train_epoch_start", "on_train_batch_start"),
    "module.training_step",
    *both("on_train_batch_end"),
    *assessing("validation"),
    *both("on_train_epoch_end", "on_train_end", "on_fit_end"),
    *SETTING_UP,
    "data.test_dataloader",
    *assessing("test"),
]


def test_hooks_are_followed_in_order(ask):
    followed = ask(PROGRAM)
    second_stage = len(followed) - followed[::-1].index(SETTING_UP[0]) - 1
    stages = followed[:second_stage], followed[second_stage:]
    # A second epoch repeats the first.
    assert [name for stage in stages for name in dict.fromkeys(stage)] == ORDER


@pytest.mark.skipif(not find_spec("pytorch_lightning"), reason="Lightning is not installed")
def test_lightning_calls_them_in_that_order(tmp_path):
    command = [sys.executable, "-c", f"reveal = print\n{PROGRAM}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.split() == ORDER
