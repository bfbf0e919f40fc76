"""Programs that make features and pick them by name, and the experiment for SPL601 and SPL602.

The label is among the inputs if what the model is given for a held-out row changes when only that
row's label does.
"""

import numpy as np
from hypothesis import strategies as st

from oracle import dress
from oracle.programs import Program, in_random_dress
from oracle.recording import Run, instrumented
from oracle.tables import Table, contents
from oracle.writer import Dice

_TABLE = Table("sales.csv", "series")
_NO_INPUTS = ["date", "region", "stock", "store"]
_FORMULAS = [
    "{x} / df['width']",
    "np.log1p({x}.abs())",
    "np.where(df['width'] > 0, {x} * 0.8, 0)",
    "{x}.diff()",
    "{x}.rolling(3, min_periods=1).mean()",
    "{x}.expanding().mean()",
    "{x}.ewm(span=3).mean()",
    "{x}.shift(1)",
    "{x}.shift(1).rolling(3).mean()",
    "{x}.rolling(3).mean().shift(1)",
    "{x}.rolling(3, closed='left').mean()",
    "[1.0 if each > 100 else 0.0 for each in {x}]",
]
_NAMES = ["f_ratio", "f_lag_mean", "tmp_level", "trend_7"]
_TESTS = [
    "c.startswith('f_')",
    "not c.startswith(('tmp', 'f_'))",
    "'lag' in c",
    "any(tag in c for tag in ['_7', 'ratio'])",
    "c != 'trend_7'",
    "c in ['tmp_level', 'weight']",
    "c not in {'f_ratio', 'f_lag_mean'}",
    "'f_' not in c or c.endswith('mean')",
]
_LISTINGS = [
    "names = [c for c in df.columns if c not in skip and ({test})]",
    "names = sorted(set(c for c in df if {test}) - set(skip))",
    "names = []\nfor c in df.columns:\n    if c in skip:\n        continue\n"
    "    if {test}:\n        names.append(c)",
    "names = [c for c in df.drop(columns=skip).select_dtypes('number').columns if {test}]",
    "names = list(df.drop(columns=skip + [c for c in df.columns if not ({test})]).columns)",
]


@st.composite
def programs_with_features(draw):
    dice = Dice(draw)
    lines = [f"df = pd.read_csv({_TABLE.file!r}).sort_values('date')"]
    # A pattern is tried only on the columns that the program has named by then.
    lines.append("df['outcome'] = df['outcome'].astype(float)")
    sources = ["outcome", "outcome", "price"]
    for name in dice.shuffled(_NAMES)[: dice.pick(1, 2, 3)]:
        formula = dice.pick(*_FORMULAS).format(x=f"df[{dice.pick(*sources)!r}]")
        lines += [f"df[{name!r}] = {formula}", f"df[{name!r}] = df[{name!r}].fillna(0)"]
        sources.append(name)
    lines += [
        f"skip = {_NO_INPUTS + ['outcome'] * (not dice.one_in(6))}",
        dice.pick(*_LISTINGS).format(test=dice.pick(*_TESTS)),
        "X, y = df[list(dict.fromkeys(names + ['length']))], df['outcome']",
        "X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)",
        "print(Ridge().fit(X_train, y_train).score(X_test, y_test))",
    ]
    script = dress.Script([], dress.statements("\n".join(lines)))
    return Program(in_random_dress(dice, (_TABLE,), script), (_TABLE,))


def label_reaches_inputs(program):
    with instrumented():
        before = Run(program).scorings[-1].scored
        (row,) = before.origins[-1]
        frame = contents(_TABLE).copy()
        frame.loc[row.number, "outcome"] += 1000
        after = Run(program, {_TABLE: frame}).scorings[-1].scored
    return not np.allclose(before.features[-1], after.features[-1])
