"""What an import loads, and when the compiled code is reused."""

import os
import subprocess
import sys

import numba
import platformdirs
import pytest

from red7_env import Red7Error
from red7_env.engine.compiler import Compiler

NOTICE = "red7: compiling part of the test code (`red7 compile` does it all)...\n"


def test_playing_loads_no_torch_agents_or_renderer():
    program = (
        "import sys, red7_env; env = red7_env.env(); env.reset(); env.step(2499);"
        "print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    loaded = set(run.stdout.split())
    assert "red7_env.game" in loaded
    assert not loaded & {"torch", "red7_agents", "red7_env.render", "PIL", "matplotlib", "pygame"}


@pytest.fixture
def run_compiled(tmp_path, monkeypatch):
    """Runs a function whose callee is in another file, as a fresh process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    caller, callee = tmp_path / "caller.py", tmp_path / "callee.py"
    caller.write_text("@jit\ndef outer():\n    return inner()\n")

    def run(answer):
        callee.write_text(f"@jit\ndef inner():\n    return {answer}\n")
        names = {"jit": Compiler("the test code", tmp_path), "__name__": "__main__"}
        for file in (callee, caller):
            exec(compile(file.read_text(), file, "exec"), names)
        return names["outer"]()

    return run


def test_the_cache_notices_an_edit_in_another_file(run_compiled, capsys):
    assert (run_compiled(1), capsys.readouterr().err) == (1, NOTICE)
    assert (run_compiled(1), capsys.readouterr().err) == (1, "")
    assert (run_compiled(2), capsys.readouterr().err) == (2, NOTICE)


def test_code_runs_without_a_place_for_the_cache(run_compiled, tmp_path, capsys):
    (tmp_path / "cache").write_text("a file is in the way")
    for _ in range(2):
        assert (run_compiled(1), capsys.readouterr().err) == (1, NOTICE)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:40], lambda _: b"junk"])
def test_a_damaged_cache_mends_itself(run_compiled, tmp_path, capsys, suffix, damage):
    run_compiled(1)
    for file in tmp_path.rglob(f"*.{suffix}"):
        file.write_bytes(damage(file.read_bytes()))
    assert (run_compiled(1), run_compiled(1), capsys.readouterr().err) == (1, 1, 2 * NOTICE)


def test_two_versions_of_numba_do_not_share_a_cache(run_compiled, monkeypatch, capsys):
    for version in ("0.61.0", "0.99.0") * 2:
        monkeypatch.setattr(numba, "__version__", version)
        run_compiled(1)
    assert capsys.readouterr().err == 2 * NOTICE


def test_without_the_compiler_the_engine_says_why_not(run_compiled, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    with pytest.raises(Red7Error, match="unset NUMBA_DISABLE_JIT"):
        run_compiled(1)


def test_code_that_a_race_filed_under_another_signature_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (source := tmp_path / "both.py").write_text("@jit\ndef double(x):\n    return 2 * x\n")

    def in_a_fresh_process():
        names = {"jit": Compiler("the test code", tmp_path), "__name__": "__main__"}
        exec(compile(source.read_text(), source, "exec"), names)
        return names["double"]

    double = in_a_fresh_process()
    assert (double(1), double(0.75)) == (2, 1.5)
    of_integers, of_floats = sorted(tmp_path.rglob("*.nbc"))
    of_floats.write_bytes(of_integers.read_bytes())
    assert in_a_fresh_process()(0.75) == 1.5


def test_another_kind_of_processor_has_its_own_cache():
    program = "from red7_env.engine import jit; print(jit.cache)"
    usual, other = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | setting)
        for setting in ({}, {"NUMBA_CPU_NAME": "generic"})
    )
    assert usual != other


def test_code_runs_without_a_home_folder(run_compiled, monkeypatch):
    def homeless(_):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(platformdirs, "user_cache_dir", homeless)
    assert run_compiled(1) == 1
