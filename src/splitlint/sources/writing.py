"""Writes a file whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


class FileChangedError(OSError):
    """The file no longer holds what was read from it."""


def write_atomically(path: Path, data: bytes, *, expected: bytes | None = None) -> None:
    """Replaces the content of `path`, keeping its owner, its permissions and any symlink to it.

    With `expected`, a file that holds anything else is left alone. Raises `OSError`.
    """
    status = path.stat() if path.exists() else None
    if status and not stat.S_ISREG(status.st_mode):
        path.write_bytes(data)  # A device or a pipe must not be replaced.
        return
    target = Path(os.path.realpath(path))
    if status and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    temporary = target.with_name(f".splitlint-{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if status:
                _keep_owner(file.fileno(), status)
                temporary.chmod(stat.S_IMODE(status.st_mode))
            file.write(data)
        if expected is not None and target.read_bytes() != expected:
            raise FileChangedError(errno.EBUSY, "the file changed since it was read", str(path))
        temporary.replace(target)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _keep_owner(descriptor: int, status: os.stat_result) -> None:
    """Only root may give a file away. Any member of its group may keep that."""
    if sys.platform != "win32":
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
