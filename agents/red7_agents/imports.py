"""Users' own code, named as `package.module:name`. A name in a file is never imported."""

import importlib
import sys
import traceback
from functools import reduce
from pathlib import Path
from typing import Any

from red7_env import Red7Error
from red7_env.errors import quote

_OUR_FOLDER = str(Path(__file__).parent)


def imported(name: str) -> Any:
    module_name, _, attribute = (part.strip() for part in name.partition(":"))
    words = [*module_name.split("."), *attribute.split(".")]
    if not all(word.isidentifier() for word in words) or module_name.endswith(".py"):
        raise Red7Error(
            f"{quote(name)} is not of the form package.module:name "
            "(for `agent` in bots/mine.py, write bots.mine:agent)"
        )
    # The current directory goes first, as under `python -m`, and afterwards last, where the
    # module's later imports find it and ours cannot be shadowed.
    here = str(Path.cwd())
    sys.path.insert(0, here)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise Red7Error(f"cannot import {module_name!r}: {described(error)}") from error
    finally:
        sys.path.remove(here)
        if here not in sys.path:
            sys.path.append(here)
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise Red7Error(f"module {module_name!r} has no {attribute!r}") from None


def name_of(thing: Any) -> str:
    """The name of a class or function, of the one under a `partial`, or of an object's class."""
    thing = getattr(thing, "func", thing)
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}:{named.__qualname__}"


def same_name(first: str | None, second: str | None) -> bool:
    """Of one class in one file. A script is `__main__` only while it is run."""
    (*_, file, kind), (*_, other_file, other_kind) = (
        [part.rpartition(".")[2] for part in f":{name}".split(":")] for name in (first, second)
    )
    return kind == other_kind and (file == other_file or "main__" in file + other_file)


def described(error: BaseException) -> str:
    """The error on one line, with its place in the user's code."""
    libraries = (_OUR_FOLDER, importlib.__file__, "<frozen", *_torch_folder())
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if not frame.filename.startswith(libraries)][-1:]
    place = "".join(f" ({frame.filename}, line {frame.lineno})" for frame in last)
    return f"{type(error).__name__}: {error}{place}"


def _torch_folder() -> list[str]:
    return list(getattr(sys.modules.get("torch"), "__path__", []))
