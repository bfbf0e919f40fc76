"""Ways to hold rows out: once, or fold by fold."""

from oracle.writer import Part


def _carriers(part):
    """The variables that have to be split alike."""
    return [part.table] if part.table else [name for name in (part.X, part.y, part.groups) if name]


def _side(w, whole, suffix):
    if whole.table:
        return w.of_table(suffix, suffix.lstrip("_"))
    return Part(suffix, f"X{suffix}", f"y{suffix}", whole.groups and f"groups{suffix}")


def take(w, whole, sides, indexers, by_position=True):
    """Writes `whole[indexer]` for each side; gives the parts."""
    parts = [_side(w, whole, suffix) for suffix in sides]
    is_pandas = [w.is_frame, w.is_series, True]
    for position, name in enumerate(_carriers(whole)):
        source = f"{name}.iloc" if by_position and is_pandas[position] else name
        targets = ", ".join(_carriers(part)[position] for part in parts)
        w.write(f"{targets} = {', '.join(f'{source}[{indexer}]' for indexer in indexers)}")
    return parts


def holdout(w, whole, sides=("_train", "_test"), may_overlap=True):
    """Splits `whole` in two, in a way that may or may not suit the table."""
    ways = [_by_function, _by_function, _by_position, _by_permutation, _by_mask, _by_splitter]
    if whole.table:
        ways += [_by_sample] * 2
    if whole.groups:
        ways += [_by_group_splitter, _by_ids] * 4
    if w.table.is_dated:
        ways += [_by_position, _unshuffled] * 3 + [_by_date] * 4 * (w.has_source and may_overlap)
    return w.pick(*ways)(w, whole, sides, may_overlap and w.one_in(6))


def _call(w, whole, sides, function, options):
    parts = [_side(w, whole, suffix) for suffix in sides]
    targets = [name for pair in zip(*map(_carriers, parts), strict=True) for name in pair]
    w.write(f"{', '.join(targets)} = {function}({', '.join([*_carriers(whole), *options])})")
    return parts


def _by_function(w, whole, sides, is_careless):
    options = ["test_size=0.3", "random_state=1"]
    if w.table.has_classes and w.one_in(2):
        options.append(f"stratify={whole.y}")
    if not is_careless:
        if w.one_in(5):
            return _call(w, whole, sides, "divide", [])
        return _call(w, whole, sides, "train_test_split", options)
    first, _ = _call(w, whole, (sides[0], "_rest"), "train_test_split", options)
    options[1] = w.pick("random_state=2", "random_state=1")
    _, second = _call(w, whole, ("_other", sides[1]), "train_test_split", options)
    return [first, second]


def _unshuffled(w, whole, sides, _):
    if w.one_in(4):
        return _call(w, whole, sides, "divide", ["shuffle=False"])
    return _call(w, whole, sides, "train_test_split", ["test_size=0.3", "shuffle=False"])


def _by_position(w, whole, sides, is_careless):
    size = f"len({_carriers(whole)[0]})"
    if is_careless:
        return take(w, whole, sides, [f":int({size} * 0.8)", f"int({size} * 0.7):"])
    if w.one_in(3):
        return take(w, whole, sides, w.pick([":-14", "-14:"], [":-14", "-14:"], ["14:", ":14"]))
    w.write(f"cut = int({size} * 0.7)")
    return take(w, whole, sides, [":cut", "cut:"])


def _by_permutation(w, whole, sides, is_careless):
    w.write(f"order = np.random.default_rng(0).permutation(len({_carriers(whole)[0]}))")
    return take(w, whole, sides, ["order[10:]" if is_careless else "order[15:]", "order[:15]"])


def _by_mask(w, whole, sides, _):
    w.write(f"chosen = np.random.RandomState(0).rand(len({_carriers(whole)[0]})) < 0.65")
    return take(w, whole, sides, ["chosen", "~chosen"], by_position=False)


def _by_sample(w, whole, sides, is_careless):
    first, second = parts = [_side(w, whole, suffix) for suffix in sides]
    reset = ".reset_index(drop=True)" if is_careless else ""
    w.write(f"{first.table} = {whole.table}.sample(frac=0.7, random_state=0){reset}")
    w.write(f"{second.table} = {whole.table}.drop({first.table}.index)")
    return parts


def _by_splitter(w, whole, sides, _, name="ShuffleSplit", groups=""):
    w.write(f"splitter = {name}(n_splits=1, test_size=0.3, random_state=0)")
    w.write(f"first, second = next(splitter.split({whole.table or whole.X}{groups}))")
    return take(w, whole, sides, ["first", "second"])


def _by_group_splitter(w, whole, sides, is_careless):
    name = "ShuffleSplit" if is_careless else "GroupShuffleSplit"
    return _by_splitter(w, whole, sides, False, name, f", groups={whole.groups}")


def _by_ids(w, whole, sides, _):
    ids = f"{whole.groups}.unique()"
    w.write(f"kept_ids, held_ids = train_test_split({ids}, test_size=0.3, random_state=0)")
    w.write(f"held = {whole.groups}.isin(held_ids)")
    rest = w.pick("~held", f"{whole.groups}.isin(kept_ids)")
    return take(w, whole, sides, [rest, "held"], by_position=False)


def _by_date(w, whole, sides, is_careless):
    day = "2024-01-22" if w.table.kind == "panel" else "2024-02-12"
    w.write(f"early = {whole.table or 'df'}['date'] < '{day}'")
    masks = ["~early", "early"] if is_careless else ["early", "~early"]
    return take(w, whole, sides, masks, by_position=False)


def folds(w, whole, may_be_count=False):
    """An expression for a cross-validator, and the argument that gives it the groups, if any."""
    options = ["KFold(3)", "KFold(n_splits=3, shuffle=True, random_state=0)"]
    options += ["StratifiedKFold(3)"] * w.table.has_classes + ["3"] * may_be_count
    options += ["TimeSeriesSplit(n_splits=2)"] * 5 * w.table.is_dated
    options += ["GroupKFold(n_splits=3)"] * 4 * bool(whole.groups)
    splitter = w.pick(*options)
    has_groups = whole.groups and (splitter.startswith("Group") or w.one_in(3))
    if splitter != "3" and w.one_in(2):
        w.write(f"folds = {splitter}")
        splitter = "folds"
    return splitter, f", groups={whole.groups}" if has_groups else ""
