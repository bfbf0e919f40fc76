"""Which rows an unknown loader gives: equal calls give equal rows, and arguments name a part."""

from __future__ import annotations

from collections.abc import Hashable

from splitlint.domain.facts import Facts
from splitlint.domain.loop_counters import Counter
from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.domain.text_patterns import GAP
from splitlint.hints.loader_names import gives_new_rows, leaves_rows_alone, switches_training
from splitlint.hints.row_names import purpose
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    Const,
    Returned,
    Seq,
    Text,
    Unknown,
    Value,
    constant,
    key_of,
    text_of,
)
from splitlint.libraries.context import Context


class Loaded(Returned):
    """The result of an unknown function that is given a text, which may be a path or a part."""

    __slots__ = ("call",)

    def __init__(self, name: str, call: Call, known: Facts) -> None:
        super().__init__(name, known, site=call.site, inputs=tuple(call.values))
        self.call = call


def may_load(call: Call) -> bool:
    return any(text_of(each) for each in call.values) or any(map(switches_training, call.kwargs))


def set_apart(context: Context, loaded: Loaded) -> None:
    """It may no longer give the rows that an equal call gives."""
    context.write(loaded.member(Loaded), loaded)


def source_of(context: Context, value: Unknown, site: Site) -> Source:
    """Where the rows of an unknown value start."""
    label = value.key if isinstance(value.key, str) else value.made_by or ""
    whole = value.parent if isinstance(value.key, int) else value  # `X, y = load("train")`
    site = value.site or site
    if not isinstance(whole, Loaded) or whole.stored:
        return Source(site, label, provenance=Provenance.UNKNOWN, names=[value.name])
    # In `train, test = load("train.csv")`, the caller's names say more than the argument.
    is_renamed = whole is not value and purpose(value.name) is not None
    label = label if is_renamed else _part_named(whole.call) or label
    source = Source(site, label, provenance=Provenance.UNKNOWN, names=[value.name])
    identity = identity_of(whole.made_by or "", whole.call)
    return context.sources.setdefault((identity, value.key), source) if identity else source


def repeats_training_call(context: Context, value: Unknown, name: str) -> bool:
    """Whether a test name is given to what an equal call gave under a training name."""
    whole = value.parent if isinstance(value.key, int) else value
    if not isinstance(whole, Loaded) or purpose(_part_named(whole.call)) != "train":
        return False
    source = source_of(context, value, whole.call.site)
    return purpose(name) == "test" and "train" in map(purpose, source.names)


def dataset_source(context: Context, name: str, call: Call) -> Source:
    """For a dataset class of the project in whose code we found no rows."""
    label = _part_named(call) or " ".join(filter(None, map(text_of, call.values)))
    source = Source(call.site, label, provenance=Provenance.UNKNOWN)
    identity = identity_of(name, call) if may_load(call) else None
    return context.sources.setdefault(identity, source) if identity else source


def _part_named(call: Call) -> str:
    """As by `split="train"`, `train=False` or `"data/test.txt"`."""
    for name, value in call.kwargs.items():
        if switches_training(name) and isinstance(switch := constant(value), bool):
            return "train" if switch else "held-out"
    given = [*call.args, *(v for name, v in call.kwargs.items() if not leaves_rows_alone(name))]
    named = [text for text in map(text_of, given) if text and purpose(text)]
    return named[0] if len(set(map(purpose, named))) == 1 else ""


def identity_of(name: str, call: Call) -> Hashable:
    """Equal for calls that give the same rows. None where two calls may always differ."""
    if call.is_open or not name or gives_new_rows(name.rpartition(".")[2]):
        return None
    kwargs = {k: spelling(v) for k, v in call.kwargs.items() if not leaves_rows_alone(k)}
    args = tuple(map(spelling, call.args))
    if name != "readlines" and any(map(_is_open_file, call.values)):
        return None  # Each call may read on from where the last one stopped.
    is_fixed = all(map(_cannot_change, [*call.args, *(call.kwargs[name] for name in kwargs)]))
    return (name, args, frozenset(kwargs.items())) if is_fixed else None


def _is_open_file(value: Value) -> bool:
    """A file stands for its path, as a text that is made of that path alone."""
    paths = value.inputs if isinstance(value, Text) else ()
    return len(paths) == 1 and (text_of(paths[0]) or GAP) == text_of(value)


def _cannot_change(value: Value) -> bool:
    """A settings object may be altered between two calls, and a generator draws anew."""
    if isinstance(value, Seq):
        return all(isinstance(each, Const) for each in value.content.values)
    if isinstance(value, Unknown):
        return not value.stored and not value.became and not value.known
    return isinstance(value, (Const, Text))


def listed_path(context: Context, path: Value) -> Hashable:
    """As `spelling`, and equal too for one turn of one loop over equal listings of files."""
    if isinstance(path, Text) and path.inputs:
        return path.pattern, tuple(listed_path(context, each) for each in path.inputs)
    if isinstance(path, Unknown) and isinstance(turn := path.key, Counter):
        listing = path.parent
        if isinstance(listing, Loaded) and (
            same := identity_of(listing.made_by or "", listing.call)
        ):
            # `if name not in wanted: continue` may let other files through in each call.
            return same, turn.loop.site.node, turn.turn, context.machine.path.guard
    return key_of(path)


def spelling(path: Value) -> Hashable:
    """Equal for paths that are put together from the same values."""
    if isinstance(path, Text) and path.inputs:
        return path.pattern, tuple(map(spelling, path.inputs))
    return key_of(path)
