"""What to call the things of a trace, and where they stand."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import libcst as cst

from splitlint.analysis.queries.targets import shown
from splitlint.analysis.wording import called, callee, class_of, quoted, subject
from splitlint.base.findings import Location
from splitlint.domain.events import Evaluation, Learn, Score
from splitlint.domain.rows import Rows, Source, Split
from splitlint.domain.sites import Site
from splitlint.domain.text_patterns import GAP

_ORDERS = {
    "as-read": "in the order read",
    "ascending": "oldest first",
    "descending": "newest first",
    "other-key": "sorted, but not by time",
}


def at(*sites: Site | None) -> tuple[Location, ...]:
    return tuple(site.file.locate(site.node) for site in sites if site)


def listed(names: Iterable[str], joiner: str = "and", most: int = 3) -> str:
    names = list(dict.fromkeys(names))
    if len(names) > most + 1:
        names[most:] = [f"{len(names) - most} more"]
    return f" {joiner} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def sentence_case(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def new_ones(*columns: str | None) -> str:
    named = [shown(column) for column in columns if column]
    return f"new values of {listed(named)}" if named else "new entities"


def model_name(evaluation: Evaluation) -> str:
    if evaluation.occasion == "presumed":
        return "later model"
    if not evaluation.trainings:
        return _receiver(evaluation.site)
    training = evaluation.trainings[-1]
    made = training.made_at
    if made and made.node is not training.site.node:
        return class_of(made, training.name)
    return _receiver(training.site)


def _receiver(site: Site) -> str:
    subject = site.subject()
    return f"self.{callee(site)}" if subject == "self" != callee(site) else subject


def metric_names(evaluation: Evaluation, scores: list[Score]) -> list[str]:
    if evaluation.is_monitoring:
        return ["validation score"]
    names = (callee(score.site) or "computed score" for score in scores)
    return ["score while fitting" if name == "fit" else name for name in names]


def short_step_name(step: Learn) -> str:
    if step.made_at is None:
        return f"`{callee(step.site) or step.name}`"
    if step.made_at.node is step.site.node and step.name.startswith("fit"):
        return subject(step.site)  # An object of unknown make.
    return f"`{class_of(step.made_at, step.name)}`"


def step_name(step: Learn) -> str:
    return short_step_name(step) if step.made_at else quoted(step.site.code())


def source_name(source: Source) -> str:
    label = source.label.replace("\\", "/").rstrip("/").rpartition("/")[2].replace(GAP, "*")
    site = source.site
    # A label may be a name that the reader never sees, such as the full one of an imported call.
    is_path = "." in label.strip("*") and not source.guessed
    is_spelled = label and (site is None or label in site.code())
    names = [label] if is_path or is_spelled else []
    is_call = site is not None and isinstance(site.node, cst.Call)
    names += (name for name in source.names if len(name) > 1 or not is_call)  # Not `f` or `d`.
    if name := next(filter(None, names), None):
        return f"`{name}`"
    if site and isinstance(site.node, cst.FunctionDef):
        return f"what `{site.node.name.value}` is given"
    return quoted(site.code()) if site else "an unnamed table"


def source_key(source: Source) -> Hashable:
    """Equal for the reads of one file, and for the turns of a loop."""
    if source.label and not source.guessed:
        return source.label
    return source.site and source.site.node, source_name(source)


def rows_name(rows: Rows) -> str:
    """The variable that holds the rows, else where they come from."""
    sources = listed(map(source_name, rows.sources))
    parts = [part for part in rows.any_parts if part.split.kind not in ("item", "unknown")]
    if not parts:
        return f"all rows of {sources}" if not rows.any_parts else f"rows of {sources}"
    if len(rows.pieces) > 1 and not set(parts) <= set(rows.parts):
        return listed(rows_name(Rows((piece,))) for piece in rows.pieces)
    if parts[-1].split.is_fold and isinstance(parts[-1].side, int):
        return "the held-out fold" if parts[-1].side else "the training folds"
    return called(rows, f"a part of {sources}")


def _unit(split: Split) -> str:
    if split.key is None:
        return "row by row"
    return f"on `{split.key}`" if split.key else "group by group"


def split_name(split: Split) -> str:
    if not split.understood or split.kind == "unknown":
        return "split by an unknown rule"
    if split.kind == "forward":
        return "forward folds"
    if split.is_fold:
        return "search folds" if split.tunes else "folds"
    if split.by_chance:
        return "random split"
    if split.kind == "mask":
        return "split by date" if split.by_time else "split by condition"
    return "split by position"


def split_manner(split: Split) -> str:
    """The unit of a split and, where it matters, the order of the rows."""
    if not split.understood or split.kind == "unknown":
        return "unit and order unknown"
    if split.kind in ("position", "forward") and not split.by_chance:
        order = _ORDERS.get(split.data.order.kind, "shuffled")
        return order if split.key is None else f"{_unit(split)}, {order}"
    return _unit(split)
