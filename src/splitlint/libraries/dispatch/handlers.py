"""One handler for each role of `rules/libraries/all-roles.toml`. Importing registers them."""

# ruff: noqa: F401
from splitlint.libraries.estimators import (
    backtests,
    constructors,
    cross_validation,
    fitted_attributes,
    forecasters,
    gradients,
    helper_objects,
    holdouts,
    methods,
    networks,
    trainers,
    transformers,
)
from splitlint.libraries.frameworks import (
    executors,
    flows,
    graph_nodes,
    model_stores,
    operators,
    tasks,
)
from splitlint.libraries.io import readers, written_files
from splitlint.libraries.scoring import metrics, model_selection
from splitlint.libraries.sql import calls
from splitlint.libraries.table_calls import (
    apply,
    column_expressions,
    columns,
    conditions,
    data_loaders,
    elementwise,
    fills,
    groupby,
    indicators,
    joins,
    periods,
    random_draws,
    sampling,
    smoothers,
    sort,
    splits,
    statistics,
    subsets,
    time_series,
)
