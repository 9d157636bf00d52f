"""Numba settings, and a disk cache that notices every edit."""

import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

ENGINE_FOLDER = Path(__file__).parent


class Compiler:
    """A decorator that compiles functions and caches them under a hash of whole folders.

    Numba's own cache key covers one file, so it misses an edit to a callee in another.
    """

    def __init__(self, subject: str, *folders: Path) -> None:
        self._cache = _cache_folder(folders)
        self._notice = _CompileNotice(subject)
        event.register("numba:compile", self._notice)

    def __call__(self, function: Function) -> Function:
        # Numba reads the cache location once, while it decorates.
        usual_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._cache)
        try:
            # Without its runtime Numba cannot allocate, and stops counting references to
            # arrays on every call. Callers pass buffers in.
            compiled = numba.njit(
                cache=self._cache is not None, nogil=True, error_model="numpy", _nrt=False
            )(function)
        finally:
            numba.config.CACHE_DIR = usual_cache
        self._notice.functions.add(compiled)
        return cast(Function, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when one of `functions` is not in the cache."""

    def __init__(self, subject: str) -> None:
        self.functions: set[object] = set()
        self._subject = subject
        self._shown = False

    def on_start(self, compiling: Any) -> None:
        if not self._shown and compiling.data["dispatcher"] in self.functions:
            self._shown = True
            print(f"red7: compiling {self._subject} (first use only)...", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


def _cache_folder(sources: tuple[Path, ...]) -> Path | None:
    """A writable folder named after the source code, or None if there is none."""
    digest = hashlib.sha256()
    for folder in sources:
        for file in sorted(folder.glob("*.py")):
            digest.update(file.read_bytes())
    root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("red7"))
    cache = root / digest.hexdigest()[:16]
    try:
        cache.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return cache if os.access(cache, os.W_OK) else None


jit = Compiler("the game engine", ENGINE_FOLDER)
