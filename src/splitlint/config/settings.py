"""The settings of one file, with every source of configuration already applied."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Confidence
from splitlint.base.stubs import Stub
from splitlint.base.task import Task

if TYPE_CHECKING:
    from splitlint.libraries.specs.schema import CallModel

REMARKS = LOST_TRAIL, OPEN_QUESTION = "SPL003", "SPL004"


class ConfigError(Exception):
    """Configuration that cannot be used. The message is one line, written for the user."""


class Settings(NamedTuple):
    rules: frozenset[str] = frozenset(all_rules())
    min_confidence: Confidence = "medium"
    task: Task = Task()
    models: tuple[CallModel, ...] = ()
    require_reasons: bool = False
    enforced_remarks: frozenset[str] = frozenset()  # The codes of those that are findings.
    stubs: tuple[Stub, ...] = ()

    def __repr__(self) -> str:
        """The same in every process, which a set's own order is not: it keys the cache."""
        fields = self._asdict().items()
        return repr({key: sorted(e) if isinstance(e, frozenset) else e for key, e in fields})
