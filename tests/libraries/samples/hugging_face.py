import evaluate
import pandas as pd
from datasets import Dataset, DatasetDict, concatenate_datasets, load_dataset
from sklearn.model_selection import train_test_split
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

tokenizer = AutoTokenizer.from_pretrained("bert-base-uncased")
model = AutoModelForSequenceClassification.from_pretrained("bert-base-uncased")
args = TrainingArguments("out")


def tokenize(batch):
    return tokenizer(batch["text"], truncation=True)
# %% The best checkpoint by the test part
data = load_dataset("imdb").map(tokenize, batched=True).remove_columns(["text"]).shuffle(seed=1)
data = data.rename_column("label", "labels").with_format("torch")
args = TrainingArguments("out", load_best_model_at_end=True)  # leaky
trainer = Trainer(model, args, train_dataset=data["train"], eval_dataset=data["test"])
trainer.train()  # SPL503
print(trainer.evaluate())
# %% A validation part of the training rows
from transformers import EarlyStoppingCallback
raw = load_dataset("imdb")
parts = raw["train"].train_test_split(test_size=0.1)
data = DatasetDict(train=parts["train"], validation=parts["test"], test=raw["test"]).map(tokenize)
watched = data["test"]  # leaky
watched = data["validation"]  # clean
trainer = Trainer(model, args, train_dataset=data["train"], eval_dataset=watched, callbacks=[EarlyStoppingCallback(2)])
trainer.train()  # SPL503
print(trainer.evaluate(data["test"]))
# %% A shuffle is fixed, so take and skip are apart
data = load_dataset("c4", "en", split="train", streaming=True).shuffle(seed=42, buffer_size=10_000)
train_set, test_set = data, data.take(1000)  # leaky
train_set, test_set = data.skip(1000), data.take(1000)  # clean
trainer = Trainer(model, args, train_dataset=train_set)
trainer.train()  # SPL202
print(trainer.evaluate(eval_dataset=test_set))
# %% Ranges that overlap
data = load_dataset("csv", data_files="reviews.csv", split="train").shuffle(42)
train_set, test_set = data.select(range(1000)), data.select(range(800, 1200))  # leaky
train_set, test_set = data.select(range(1000)), data.select(range(1000, 1200))  # clean
trainer = Trainer(model, args, train_dataset=train_set.map(tokenize))
trainer.train()  # SPL202
output = trainer.predict(test_set.map(tokenize))
print(evaluate.load("f1").compute(predictions=output.predictions.argmax(-1), references=output.label_ids))
# %% A split that is made twice
data = Dataset.from_pandas(pd.read_csv("reviews.csv"))
train_set, test_set = data.train_test_split(0.2)["train"], data.train_test_split(0.2)["test"]  # leaky
train_set, test_set = data.train_test_split(0.2, seed=1)["train"], data.train_test_split(0.2, seed=1)["test"]  # clean
trainer = Trainer(model, args, train_dataset=train_set, eval_dataset=test_set)
trainer.train()  # SPL202
print(trainer.evaluate())
# %% Parts that are joined for training
data = load_dataset("glue", "mrpc")
train_set = concatenate_datasets([data["train"], data["test"]])  # leaky
train_set = concatenate_datasets([data["train"], data["validation"]])  # clean
trainer = Trainer(model, args, train_dataset=train_set)
trainer.train()  # SPL202
print(trainer.evaluate(data["test"]))
# %% Notes of one patient on both sides
notes = pd.read_csv("notes.csv")
print(notes["patient_id"].nunique())
notes = notes.drop_duplicates("patient_id")  # clean
parts = Dataset.from_pandas(notes).train_test_split(test_size=0.2)  # SPL401
trainer = Trainer(model, args, train_dataset=parts["train"], eval_dataset=parts["test"])
trainer.train()
print(trainer.evaluate())
# %% A hand-written loop
from torch.utils.data import DataLoader
data, best = load_dataset("glue", "mrpc").map(tokenize), 0
for epoch in range(epochs):
    for batch in DataLoader(data["train"]):
        model(**batch).loss.backward()
    metric = evaluate.load("accuracy")
    for batch in DataLoader(data["test"]):  # leaky
    for batch in DataLoader(data["validation"]):  # clean
        metric.add_batch(predictions=model(batch["input_ids"]).logits.argmax(-1), references=batch["labels"])
    accuracy = metric.compute()["accuracy"]
    if accuracy > best:  # SPL501
        best = accuracy
# %% The second part of a split, split again
parts = load_dataset("csv", data_files="reviews.csv")["train"].train_test_split(test_size=0.2)
rest = parts["test"].train_test_split(test_size=0.5)
data = DatasetDict({"train": parts["train"], "valid": rest["train"], "test": rest["test"]})
data.set_format("torch")
data = data.filter(lambda row: len(row["text"]) > 0).map(tokenize)
args = TrainingArguments("out", load_best_model_at_end=True)
trainer = Trainer(model, args, train_dataset=data["train"], eval_dataset=data["test"])  # leaky
trainer = Trainer(model, args, train_dataset=data["train"], eval_dataset=data["valid"])  # clean
trainer.train()  # SPL503
print(trainer.predict(data["test"]).metrics)
# %% Small samples of the shipped parts
data = load_dataset("yelp_review_full").map(tokenize, batched=True)
small_train = data["train"].shuffle(seed=42).select(range(1000))
small_test = data["train"].shuffle(seed=7).select(range(500))  # leaky
small_test = data["test"].shuffle(seed=42).select(range(500))  # clean
trainer = Trainer(model=model, args=args, train_dataset=small_train, eval_dataset=small_test)
trainer.train()  # SPL202
# %% Files by part
data = load_dataset("json", data_files={"train": "train.json", "test": "test.json"})
other = load_dataset("json", data_files={"train": "other.json"})
trainer = Trainer(model, args, train_dataset=data["train"], eval_dataset=data["test"])
trainer.train()
test_set = other["train"]
print("test", trainer.evaluate(test_set))
