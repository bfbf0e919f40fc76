from itertools import count

import pytest

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document


@pytest.fixture
def findings_in(write):
    """Saves files as a project of their own, and checks the first."""
    numbers = count()

    def check(files, min_confidence="low"):
        folder = next(numbers)
        write(f"{folder}/pyproject.toml", "")
        main, *_ = [write(f"{folder}/{name}", text) for name, text in files.items()]
        settings = Settings(min_confidence=min_confidence)
        return Checker().check(Document.read(main), settings).findings

    return check
