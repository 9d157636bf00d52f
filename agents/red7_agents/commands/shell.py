"""Commands as the user can type them."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path


def red7_command(*arguments: object) -> str:
    """It works also if this virtualenv is not activated."""
    words = [*_program(), *map(str, arguments)]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _program() -> list[str]:
    name = "red7.exe" if sys.platform == "win32" else "red7"
    script, found = Path(sysconfig.get_path("scripts"), name), shutil.which("red7")
    if found and Path(found) == script:
        return ["red7"]
    if not script.exists():
        return [sys.executable, "-m", "red7_agents"]
    return [str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script)]
