"""Where the rule pages and library models are installed."""

from importlib import import_module
from pathlib import Path

KNOWLEDGE = Path(import_module("splitlint.knowledge").__path__[0])
LIBRARIES = KNOWLEDGE / "libraries"
