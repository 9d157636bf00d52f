"""Reading users' files, and the one writer: a crash or a full disk cannot spoil an older file."""

import errno
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from red7_env.errors import Red7Error, quote

PathLike = str | os.PathLike[str]

_PARTIAL = re.compile(r"\.red7-[0-9a-f]{16}\.partial")
# On Windows a virus scanner or an indexer can hold a file for a moment.
_PAUSES = (0.01, 0.04, 0.15)


def user_path(path: object) -> Path:
    """The path with `~` expanded. `Path.expanduser` would raise for an unknown user."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise Red7Error(f"expected a path, not {quote(path)}")
    return Path(os.path.expanduser(os.fsdecode(path)))  # noqa: PTH111


@contextmanager
def trying_to(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Red7Error(f"cannot {verb} {path}: {error.strerror or error}") from None


def read_at_most(path: Path, size: int) -> bytes:
    with trying_to("read", path), path.open("rb") as file:
        return file.read(size)


def write_atomically(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write the whole file or nothing. Unless `replace`, a file that is there is an error."""
    with trying_to("write", path):
        if not replace and os.path.lexists(path):
            raise _error(errno.EEXIST)
        if path.exists() and not path.is_file():  # a pipe or a device has nothing to spoil
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))  # a link stays a link
        if target.exists() and not os.access(target, os.W_OK):
            raise _error(errno.EACCES)
        with _partial_beside(target) as partial:
            with partial.open("xb") as file:
                file.write(content)
                if replace:  # the old content must outlast a power cut
                    file.flush()
                    os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(target, partial)
            _move(partial, target)


def check_new_file(path: Path) -> None:
    """Raise now what writing a new file there would raise later."""
    if os.path.lexists(path):
        raise Red7Error(f"{path} already exists")
    with trying_to("write", path):
        path.touch(exist_ok=False)
        path.unlink()


def remove_partial_files(folder: Path) -> None:
    """Clear away what a killed writer left. The caller must be this folder's only writer."""
    for path in folder.glob(".red7-*"):
        if _PARTIAL.fullmatch(path.name):
            path.unlink()


@contextmanager
def _partial_beside(target: Path) -> Iterator[Path]:
    partial = target.with_name(f".red7-{secrets.token_hex(8)}.partial")
    try:
        yield partial
    finally:
        with suppress(OSError):
            partial.unlink()


def _move(partial: Path, target: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(pause)
    partial.replace(target)


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))
