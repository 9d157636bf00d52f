"""Numba settings, and a disk cache that notices every edit and mends itself."""

import functools
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, event, registry, sigutils

from red7_env.errors import Red7Error

Function = TypeVar("Function", bound=Callable[..., Any])

ENGINE_FOLDER = Path(__file__).parent

# Without its runtime Numba cannot allocate, and stops counting references to arrays on every call.
# Callers pass buffers in.
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class Compiler:
    """A decorator that compiles functions, and caches them under a hash of all compiled source.

    Numba's own cache key covers one file, so it misses an edit to a callee in another.
    """

    def __init__(self, subject: str, *folders: Path) -> None:
        self.cache = _cache_folder(folders)
        self._notice = _CompileNotice(subject)
        event.register("numba:compile", self._notice)

    def __call__(self, function: Function) -> Function:
        return self._compile(function, releases_gil=True)

    def brief(self, function: Function) -> Function:
        """For a call so short that releasing the GIL would be a good part of its cost."""
        return self._compile(function, releases_gil=False)

    def _compile(self, function: Function, releases_gil: bool) -> Function:
        if numba.config.DISABLE_JIT:
            return cast(Function, functools.wraps(function)(lambda *_: _refuse_to_interpret()))
        compiled = _Function(function, targetoptions=_OPTIONS | {"nogil": releases_gil})
        compiled.inner = numba.jit(**_OPTIONS, no_cpython_wrapper=True)(function)
        if self.cache:
            # Numba reads the cache's location once, here.
            usual_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self.cache)
            try:
                compiled._cache = _MendingCache(function)  # noqa: SLF001 (Numba has no setter)
            finally:
                numba.config.CACHE_DIR = usual_cache
        self._notice.functions.add(compiled)
        return cast(Function, compiled)

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Compile without the notice, for a caller that shows its own progress."""
        was_due, self._notice.due = self._notice.due, False
        try:
            yield
        finally:
            self._notice.due = was_due


class _Function(registry.CPUDispatcher):  # type: ignore[misc]
    """Python calls this. Compiled code calls `inner`, which needs no wrapper and no cache."""

    inner: Any

    @property
    def _numba_type_(self) -> Any:
        return numba.typeof(self.inner)


def _refuse_to_interpret() -> None:
    raise Red7Error(
        "the engine needs Numba's integers and records, so it only runs compiled: "
        "unset NUMBA_DISABLE_JIT"
    )


class _MendingCache(caching.FunctionCache):  # type: ignore[misc]
    """An entry that cannot be read is compiled again. One that cannot be written is let go."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None
        # Numba numbers its files without a lock, so two processes that compile at once can leave
        # one signature's code under the other's name.
        wanted, _ = sigutils.normalize_signature(signature)
        return loaded if loaded and tuple(loaded.signature.args) == tuple(wanted) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when one of `functions` is not in the cache."""

    def __init__(self, subject: str) -> None:
        self.functions: set[object] = set()
        self.due = True
        self._subject = subject

    def on_start(self, compiling: Any) -> None:
        if self.due and compiling.data["dispatcher"] in self.functions:
            self.due = False
            notice = f"red7: compiling part of {self._subject} (`red7 compile` does it all)..."
            print(notice, file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


def _cache_folder(sources: tuple[Path, ...]) -> Path | None:
    """A writable folder named after the source and all else that shapes its code, if any."""
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    toolchain = sys.version, numba.__version__, numba.config.BOUNDSCHECK, processor, sources
    digest = hashlib.sha256(ascii(toolchain).encode())
    for folder in sources:
        for file in sorted(folder.rglob("*.py")):
            if b"@jit" in (source := file.read_bytes()):
                digest.update(source)
    try:
        root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("red7")).expanduser()
        cache = root / digest.hexdigest()[:16]
        cache.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # the latter where there is no home folder
        return None
    return cache if os.access(cache, os.W_OK) else None


jit = Compiler("the game engine", ENGINE_FOLDER)
