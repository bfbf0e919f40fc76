"""Measures the language server while a line is typed into a script, one character at a time.

    python benchmarks/server.py [--edits N] [SCRIPT...]

It drives a real `splitlint server` over stdio. The time of an edit is the CPU time of the whole
server process, from the message to the diagnostics and the garbage collection after them. Between
edits, this process times LibCST's parse of the same script. Linux only.
"""

import argparse
import ctypes
import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import libcst

TARGET_RATIO = 3
TARGET_GROWTH_MB = 2
WARM_UP_EDITS = 20
# Every prefix parses, so no edit is let off with a syntax error.
TYPED = "learning_rate_of_the_second_stage"

IMPORTS = '''\
"""Models of claims, churn and spending for the quarterly review."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, classification_report, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = 42
NUMERIC = ["age", "income", "tenure", "balance", "visits"]
'''
STUDY = """

# ---------------------------------------------------------------------------
# TARGET
# ---------------------------------------------------------------------------

df = pd.read_csv("data/TARGET.csv")
print(df.shape)
print(df.head())
print(df.describe())

# How much is missing, and how rare is the outcome?
print(df.isna().sum().sort_values(ascending=False))
print(df["TARGET"].value_counts(normalize=True))

plt.figure(figsize=(10, 4))
plt.hist(df["income"], bins=40)
plt.title("Income")
plt.xlabel("Euros a year")
plt.show()

# Cleaning
df = df.drop_duplicates()
df = df[df["age"] > 17]
df["region"] = df["region"].str.strip().str.lower()
df["income"] = df["income"].fillna(df["income"].median())


def add_TARGET_features(frame):
    '''Ratios that the business team asked for.'''
    frame = frame.copy()
    frame["balance_per_year"] = frame["balance"] / (frame["tenure"] + 1)
    frame["log_income"] = np.log1p(frame["income"])
    frame["is_senior"] = (frame["age"] >= 65).astype(int)
    return pd.get_dummies(frame, columns=["region"], drop_first=True)


df = add_TARGET_features(df)
X = df.drop(columns=["TARGET"])
y = df["TARGET"]

# The linear model needs its inputs on one scale.
scaler = StandardScaler()
X[NUMERIC] = scaler.fit_transform(X[NUMERIC])

X_train, X_test, y_train, y_test = train_test_split(
    X,
    y,
    test_size=0.2,
    random_state=SEED,
    stratify=y,
)
print(f"{len(X_train)} rows to train on, {len(X_test)} to test on")


def report_TARGET(model, name):
    '''Prints the usual figures, and returns the AUC.'''
    predicted = model.predict(X_test)
    auc = roc_auc_score(y_test, model.predict_proba(X_test)[:, 1])
    print(f"{name}: accuracy {accuracy_score(y_test, predicted):.3f}, AUC {auc:.3f}")
    print(classification_report(y_test, predicted))
    return auc


# A baseline first
baseline = make_pipeline(SimpleImputer(), LogisticRegression(max_iter=1000))
scores = cross_val_score(baseline, X_train, y_train, cv=5, scoring="roc_auc")
print("Baseline:", scores.mean(), "+/-", scores.std())

# Then the trees
models = {
    "forest": RandomForestClassifier(n_estimators=300, random_state=SEED),
    "boosting": GradientBoostingClassifier(random_state=SEED),
}
results = {}
for name, model in models.items():
    model.fit(X_train, y_train)
    results[name] = report_TARGET(model, name)

# Tuning takes about ten minutes.
grid = {
    "max_depth": [4, 8, None],
    "min_samples_leaf": [1, 5, 20],
}
search = GridSearchCV(RandomForestClassifier(random_state=SEED), grid, cv=5)
search.fit(X_train, y_train)
print(search.best_params_)
results["tuned"] = report_TARGET(search.best_estimator_, "tuned")

# What does the model look at?
importances = pd.Series(search.best_estimator_.feature_importances_, index=X.columns)
importances.sort_values().tail(10).plot(kind="barh")
plt.title("What predicts TARGET")
plt.tight_layout()
plt.savefig("figures/TARGET.png")

print(pd.Series(results).round(3))
"""
TARGETS = ("claimed", "churned", "upgraded", "defaulted", "complained")


class Server:
    def __init__(self):
        command = [sys.executable, "-m", "splitlint", "server"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(self.clock))
        capabilities = {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}
        self.ask("initialize", {"processId": None, "rootUri": None, "capabilities": capabilities})

    def tell(self, method, params, **fields):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.tell(method, params, id=1)
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def receive(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(length))

    def diagnostics(self, version):
        while (params := self.receive()["params"]).get("version") != version:
            pass
        return params["diagnostics"]

    def cpu_seconds_at_rest(self):
        """Waits until the server has done whatever follows its answer."""
        while True:
            states = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2]
            if states.split()[0] == "S":
                return time.clock_gettime(self.clock.value)
            time.sleep(0.002)

    def megabytes(self):
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def stop(self):
        self.ask("shutdown", None)
        self.tell("exit", None)
        self.process.communicate()


def parse_seconds(text):
    started = time.process_time()
    libcst.parse_module(text)
    return time.process_time() - started


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


def measure(path, edits):
    """Prints one line, and tells whether both targets are met."""
    text = path.read_text(encoding="utf-8-sig")
    server = Server()
    document = {"uri": path.absolute().as_uri(), "version": 0}
    opened = {**document, "languageId": "python", "text": text}
    server.tell("textDocument/didOpen", {"textDocument": opened})
    findings = len(server.diagnostics(0))
    spent, parses, memory = [], [], []
    before = server.cpu_seconds_at_rest()
    lengths = islice(cycle(range(1, len(TYPED) + 1)), WARM_UP_EDITS + edits)
    for version, length in enumerate(lengths, 1):
        # At the top, so that every finding moves.
        edited = f"{TYPED[:length]} = {version}\n{text}"
        change = {"textDocument": {**document, "version": version}}
        server.tell("textDocument/didChange", {**change, "contentChanges": [{"text": edited}]})
        server.diagnostics(version)
        parses.append(parse_seconds(edited))
        after = server.cpu_seconds_at_rest()
        spent.append(after - before)
        memory.append(server.megabytes())
        before = after
    server.stop()
    spent, parses, memory = (series[WARM_UP_EDITS:] for series in (spent, parses, memory))
    tenth = max(edits // 10, 1)
    levels = [statistics.median(memory[start : start + tenth]) for start in range(0, edits, tenth)]
    ratio = p95(spent) / p95(parses)
    median_ratio = statistics.median(spent) / statistics.median(parses)
    print(
        f"{path.name}: {len(text.splitlines())} lines, {findings} findings, {edits} edits\n"
        f"  CPU ms, median and 95th percentile: "
        f"edit {statistics.median(spent) * 1000:.1f} and {p95(spent) * 1000:.1f}, "
        f"parse {statistics.median(parses) * 1000:.1f} and {p95(parses) * 1000:.1f}\n"
        f"  edit / parse: {median_ratio:.2f} and {ratio:.2f} (target: at most {TARGET_RATIO})\n"
        f"  resident MB, by tenth of the edits: {' '.join(f'{level:.1f}' for level in levels)}"
    )
    return ratio <= TARGET_RATIO and levels[-1] - levels[0] <= TARGET_GROWTH_MB


def measure_code_action(path, edits):
    """The median wall seconds from an edit to its diagnostics, and of a request for its fix."""
    text, server = path.read_text(encoding="utf-8"), Server()
    document = {"uri": path.absolute().as_uri()}
    opened = {**document, "version": 0, "languageId": "python", "text": text}
    server.tell("textDocument/didOpen", {"textDocument": opened})
    server.diagnostics(0)
    waits = []
    for version in range(1, edits + 1):
        started = time.perf_counter()
        change = {"textDocument": {**document, "version": version}}
        edited = f"size = {version}\n{text}"
        server.tell("textDocument/didChange", {**change, "contentChanges": [{"text": edited}]})
        where = server.diagnostics(version)[0]["range"]
        shown = time.perf_counter()
        request = {"textDocument": document, "range": where, "context": {"diagnostics": []}}
        actions = server.ask("textDocument/codeAction", request)
        waits.append((shown - started, time.perf_counter() - shown))
        if not any(action.get("isPreferred") for action in actions):
            sys.exit(f"{path.name} got no fix")
    server.stop()
    return tuple(map(statistics.median, zip(*waits, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scripts", nargs="*", type=Path, help="default: a built-in script")
    parser.add_argument("--edits", type=int, default=1000)
    options = parser.parse_args()
    gc.disable()  # Collections would make the parse look slower than it is.
    with tempfile.TemporaryDirectory() as folder:
        built_in = Path(folder, "review.py")
        built_in.write_text(IMPORTS + "".join(STUDY.replace("TARGET", name) for name in TARGETS))
        results = [measure(path, options.edits) for path in options.scripts or [built_in]]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
