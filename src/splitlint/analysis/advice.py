"""What would let the analysis follow a trail that it lost."""

from __future__ import annotations

import json

import libcst as cst

from splitlint.analysis.coverage import Loss, LostTrail

# The role that a library model would most likely give the call, and when that is right.
_ROLES = {
    Loss.SOURCE: ("dataset", "If it loads rows as they are"),
    Loss.CALL: ("elementwise", "If it learns nothing across rows"),
    Loss.SPLIT: ("split", "If it deals rows at random into a training and a test part"),
    Loss.SPLITTER: ("splitter", "If it is a splitter of your own"),
}
_BY_HAND = {
    Loss.SOURCE: "Read the rows where they can be seen, or check by hand what was done to them.",
    Loss.CALL: "Call it by an imported name, so that it can be followed or described.",
    Loss.SPLIT: "Check this line by hand, or take the rows with a splitter, a slice or a mask.",
    Loss.SPLITTER: "Check the folds by hand, or pass a splitter whose class can be seen.",
    Loss.COLUMNS: "Check by hand that no column gives the label away, or list them by name.",
    Loss.SETTINGS: "Repair the file, or keep it inside the project.",
    Loss.TRAINING: "Check by hand that the model was not trained on these rows.",
    Loss.SCORE: "Check the script that scores it too. If nothing does, there is nothing to do.",
    Loss.CAP: "Check this part by hand, or move the modelling code out of it.",
}


def advice_for(lost: LostTrail) -> str:
    if model := library_model_for(lost):
        role, condition = _ROLES[lost.loss]
        table = model.partition("\n")[0]
        return f'{condition}, describe `{lost.callee}` in `{table}` with `role = "{role}"`.'
    if lost.loss is Loss.SOURCE and isinstance(lost.site.node, cst.Name):
        return "Nothing that was checked passes these rows in. Check the script that does too."
    return _BY_HAND[lost.loss]


def library_model_for(lost: LostTrail) -> str:
    """The TOML that would describe the call, or "" if none can."""
    if lost.loss not in _ROLES or not all(map(str.isidentifier, lost.callee.split("."))):
        return ""
    name = json.dumps(lost.callee, ensure_ascii=False)
    entry = f'names = [{name}]\nrole = "{_ROLES[lost.loss][0]}"'
    if "." in lost.callee:
        return f"[[tool.splitlint.calls]]\n{entry}"
    return f'[[tool.splitlint.methods]]\nof = "table"\n{entry}' if lost.is_table_method else ""
