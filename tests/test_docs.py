"""Runs the Python blocks of the README and the docs.

A page's blocks run in order and share their names. A block that imports an optional library
stands alone, and is skipped here; .ci/libraries runs it.
"""

import re
import runpy
import sys
from pathlib import Path
from types import ModuleType

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTIONAL = re.compile(
    r"^\s*(?:import|from) (open_spiel|pyspiel|sb3_contrib|stable_baselines3|tianshou|torchrl)\b",
    re.MULTILINE,
)


def python_blocks(markdown):
    """Each block after as many blank lines as make its line numbers those of the page."""
    return [
        "\n" * (token.map[0] + 1) + token.content
        for token in MarkdownIt().parse(markdown)
        if token.type == "fence" and token.info.lower().split()[:1] in (["python"], ["py"])
    ]


def cases():
    for page in PAGES:
        blocks = python_blocks(page.read_text(encoding="utf-8"))
        if usual := [block for block in blocks if not OPTIONAL.search(block)]:
            yield pytest.param(page, usual, id=page.name)
        for block in filter(OPTIONAL.search, blocks):
            yield pytest.param(page, [block], id=f"{page.name}-needs-{OPTIONAL.search(block)[1]}")


@pytest.mark.parametrize(("page", "blocks"), list(cases()))
def test_the_python_blocks_run(page, blocks, tmp_path, monkeypatch):
    for library in OPTIONAL.findall("".join(blocks)):
        pytest.importorskip(library, reason=f"needs {library}; .ci/libraries runs it")
    script = ModuleType("documented_script")
    monkeypatch.setitem(sys.modules, script.__name__, script)  # dataclasses and pickle look there
    monkeypatch.chdir(tmp_path)
    for block in blocks:
        exec(compile(block, page, "exec"), vars(script))


def test_the_published_figures_are_those_that_were_measured():
    script = runpy.run_path(str(ROOT / "benchmarks" / "results.py"))
    results = script["stored"]()
    assert results and results.keys() <= script["measurements"]().keys()
    for page in script["PAGES"]:
        text = page.read_text(encoding="utf-8")
        assert script["with_tables"](text, results) == text, "run python benchmarks/results.py"
        drifted = text.replace("\n<!-- end -->", "| planted |\n<!-- end -->")
        assert drifted != text and script["with_tables"](drifted, results) == text


def test_every_python_block_is_found():
    markdown = "```python\na\n```\n\n```sh\nb\n```\n\n- item\n\n  ```py title\n  c\n  ```\n"
    assert python_blocks(markdown) == ["\na\n", "\n" * 11 + "c\n"]
