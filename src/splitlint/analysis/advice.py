"""What would let the analysis follow a trail that it lost."""

from __future__ import annotations

import json
import sys

from splitlint.analysis.coverage import Loss, LostTrail
from splitlint.hints.callee_names import is_network
from splitlint.libraries.specs.catalogue import catalogue

# The role that a library model would most likely give the call, and when that is right.
_ROLES = {
    Loss.SOURCE: ("dataset", "If it loads rows as they are"),
    Loss.CALL: ("elementwise", "If it learns nothing across rows"),
    Loss.SPLIT: ("split", "If it deals rows at random into a training and a test part"),
    Loss.SPLITTER: ("splitter", "If it deals single rows into folds"),
}
_BY_HAND = {
    Loss.CALLER: "Check the script that calls it too. If nothing does, there is nothing to do.",
    Loss.SOURCE: "Check by hand what was done to these rows, or read them where that can be seen.",
    Loss.CALL: "Check by hand that this call learns nothing across rows, and copies none.",
    Loss.SPLIT: "Check this line by hand, or take the rows with a splitter, a slice or a mask.",
    Loss.SPLITTER: "Check the folds by hand, or pass a splitter whose class can be seen.",
    Loss.COLUMNS: "Check by hand that no column gives the label away, or list them by name.",
    Loss.SETTINGS: "Repair the file, or keep it inside the project.",
    Loss.QUERY: "Check the query by hand, or fill in only values and names, and no clauses.",
    Loss.TRAINING: "Check by hand that the model was not trained on these rows.",
    Loss.SCORE: "Check the script that scores it too. If nothing does, there is nothing to do.",
    Loss.CAP: "Check this part by hand, or move the modelling code out of it.",
}


def advice_for(lost: LostTrail) -> str:
    if model := library_model_for(lost):
        role, condition = _ROLES[lost.loss]
        name, table = lost.callee.lstrip("."), model.partition("\n")[0]
        return f'{condition}, describe `{name}` in `{table}` with `role = "{role}"`.'
    return _BY_HAND[lost.loss]


def condition_for(lost: LostTrail) -> str:
    """When `library_model_for` is true."""
    return _ROLES[lost.loss][1]


def library_model_for(lost: LostTrail) -> str:
    """The TOML that would describe the call, or "" if none can."""
    name = lost.callee.removeprefix(".")
    if lost.loss not in _ROLES or not all(map(str.isidentifier, name.split("."))):
        return ""
    entry = f'names = [{json.dumps(name, ensure_ascii=False)}]\nrole = "{_ROLES[lost.loss][0]}"'
    if name != lost.callee:
        return f'[[tool.splitlint.methods]]\nof = "table"\n{entry}'
    is_standard = name.partition(".")[0] in sys.stdlib_module_names  # `json.load` loads anything.
    if "." not in name or is_standard or catalogue(()).lists(name) or _gives_model(lost):
        return ""
    return f"[[tool.splitlint.calls]]\n{entry}"


def _gives_model(lost: LostTrail) -> bool:
    """`acme.load_model(path)` and `acme.Net.load_from_checkpoint(path)` load no rows."""
    return lost.loss is Loss.SOURCE and any(map(is_network, lost.callee.split(".")[-2:]))
