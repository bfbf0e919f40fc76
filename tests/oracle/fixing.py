"""Fixes one document in memory, as `--fix` and a code action would."""

from typing import NamedTuple

from splitlint.base.findings import Finding
from splitlint.engine.core import Checker
from splitlint.engine.fixing import Group, fix_group
from splitlint.sources.document import Document
from splitlint.sources.project import ProjectFiles


class Fixed(NamedTuple):
    document: Document
    fixed: list[Finding]
    left: list[Finding]


def fix_document(document, settings, *, unsafe=False):
    changed, *rest = fix_group(_alone(document, settings), unsafe=unsafe, only=lambda _: True)
    return Fixed(changed.get(document.path, document), *rest)


def fix_finding(document, finding, settings):
    """None if its fix does not hold."""
    group = _alone(document, settings)
    result = fix_group(group, unsafe=True, only=finding.__eq__, follows_up=False)
    return result.documents.get(document.path)


def _alone(document, settings):
    documents = {document.path: document}
    return Group([(document.path, settings)], documents, Checker(ProjectFiles(documents)))
