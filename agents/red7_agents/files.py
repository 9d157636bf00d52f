"""Writing a file so that a crash or a full disk cannot spoil the one it replaces."""

import os
from contextlib import suppress
from pathlib import Path

from red7_env import Red7Error

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise Red7Error(f"cannot write {path}: {error.strerror}") from None
