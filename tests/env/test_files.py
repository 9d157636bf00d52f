import os
import re
import stat
import sys
from pathlib import Path

import pytest

from red7_env import Game, Record, Red7Error

RECORD = Record.from_game(Game(seed=1))
ROOT = Path(__file__).parents[2]

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@posix
def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    import resource

    file = tmp_path / "game.json"
    file.write_text("precious")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        with pytest.raises(Red7Error, match="File too large"):
            RECORD.save(file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {file: "precious"}


@posix
def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    real, link = tmp_path / ("x" * 255), tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    RECORD.save(link)
    assert (link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o600)
    assert Record.load(real) == RECORD
    RECORD.save(os.devnull)
    assert Path(os.devnull).is_char_device()


def test_a_file_that_windows_holds_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def held(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    RECORD.save(tmp_path / "game.json")
    assert Record.load(tmp_path / "game.json") == RECORD


@pytest.mark.parametrize("path", [None, 3, "a\0b", ".", "nowhere/game.json"])
def test_a_bad_path_is_named(path):
    for use in (Record.load, RECORD.save):
        with pytest.raises(Red7Error, match=r"expected a path|cannot (read|write)"):
            use(path)


def test_nothing_else_writes_a_file():
    writes = re.compile(
        r"""\.write_(text|bytes)\(|open\([^)]*["'][wxa]b?["']|\.touch\(|\.save\(\w*path"""
    )
    sources = [*(ROOT / "red7_env").rglob("*.py"), *(ROOT / "agents").rglob("*.py")]
    writers = {file.name for file in sources if writes.search(file.read_text())}
    # The other two append TensorBoard's events, and open the null device.
    assert writers == {"files.py", "output.py"}
