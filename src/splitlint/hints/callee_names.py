"""What the names of functions, objects and modules suggest, where no model describes them."""

from __future__ import annotations

from pathlib import PurePath

from splitlint.hints.word_lists import ends_in_word, has_word, name_pattern, word_list, words


def is_metric(function: str) -> bool:
    return bool(name_pattern("callees", "metrics").search(function))


def is_tree_model(name: str) -> bool:
    return bool(name_pattern("callees", "trees").search(name))


def is_rescaler(name: str) -> bool:
    return bool(name_pattern("callees", "rescalers").search(name))


def works_by_column(name: str) -> bool:
    return is_rescaler(name) or bool(name_pattern("callees", "column-wise").search(name))


def make_one_scale(*statistics: str) -> bool:
    return bool(name_pattern("callees", "scales").search(" ".join(sorted(statistics))))


def is_regression(estimator: str) -> bool:
    return bool(name_pattern("callees", "regressions").search(estimator))


def is_network(name: str) -> bool:
    return ends_in_word(name, "callees", "networks")


def is_learning_step(name: str) -> bool:
    endings = tuple(word_list("callees", "learning-steps"))
    return any(word.endswith(endings) for word in words(name))


def is_training(function: str) -> bool:
    return has_word(function, "callees", "training") and not is_assessing(function)


def is_predicting(function: str) -> bool:
    return has_word(function, "callees", "predicting")


def is_assessing(function: str) -> bool:
    return has_word(function, "callees", "assessing")


def is_reader(function: str) -> bool:
    return has_word(function, "callees", "readers")


def is_optimiser(name: str) -> bool:
    return has_word(name, "callees", "optimisers")


def is_report(function: str) -> bool:
    return function.endswith(tuple(word_list("callees", "reports")))


def stops_early(function: str) -> bool:
    return bool(name_pattern("callees", "stoppers").search(function))


def is_test_function(function: str) -> bool:
    return bool(name_pattern("callees", "test-functions").search(function))


def is_test_file(path: PurePath) -> bool:
    return bool(name_pattern("callees", "test-files").search(path.stem))
