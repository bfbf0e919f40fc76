"""One handler for each role of `rules/libraries/all-roles.toml`. Importing registers them."""

from splitlint.libraries.roles import (  # noqa: F401
    choosing,
    columns,
    elementwise,
    files,
    grouping,
    joining,
    metrics,
    models,
    networks,
    ordering,
    random,
    sampling,
    splitting,
    statistics,
    timeseries,
    transformers,
    validation,
)
