"""The tables in docs/environment.md and docs/rules.md must say what the code does."""

import inspect
import re
from pathlib import Path

import red7_env
from red7_env import OBSERVATION_SLICES, Game, action_to_text, matching
from red7_env.notation.position import PHASE_NAMES
from tests.reference import rank

DOCS = Path(__file__).parents[2] / "docs"


def table(heading, page="environment.md"):
    """The rows of the table whose heading starts like this, without backticks."""
    text = (DOCS / page).read_text()
    lines = text[text.index(f"\n| {heading} |") :].split("\n\n")[0].strip().splitlines()
    return [line.replace("`", "").strip("| ").split(" | ") for line in lines[2:]]


def test_observation_slices():
    def indices(part):
        return "-".join(map(str, sorted({part.start, part.stop - 1})))

    documented = [(name, where) for name, where, _ in table("Slice")]
    assert documented == [(name, indices(part)) for name, part in OBSERVATION_SLICES.items()]


def test_actions():
    covered = set()
    for formula, _, example, text in table("Action"):
        assert eval(formula, {"p": rank("R7"), "c": rank("B2"), "x": rank("G4")}) == int(example)
        assert action_to_text(int(example)) == text
        code = compile(formula, "formula", "eval")
        covered |= {eval(code, {"p": p, "c": c, "x": c}) for p in range(49) for c in range(49)}
    assert covered == set(range(2550))


def test_phases():
    assert [row[0] for row in table("Phase")] == list(PHASE_NAMES[:6])


def test_arguments():
    parameters = inspect.signature(red7_env.env).parameters
    assert parameters == inspect.signature(red7_env.raw_env).parameters
    documented = {name: eval(default) for name, default, _ in table("Argument")}
    assert documented == {name: parameter.default for name, parameter in parameters.items()}


def test_sizes():
    env, text = red7_env.env(), (DOCS / "environment.md").read_text()
    space = env.observation_space("player_0")
    assert f"float32[{space['observation'].shape[0]}]" in text
    assert f"int8[{space['action_mask'].shape[0]}]" in text
    assert f"Its {env.state_space.shape[0]} floats" in text


def test_position_keys():
    assert [row[0] for row in table("Key")] == list(Game().position())


def test_members_of_a_view():
    rows = table("Member | Meaning |\n|---|---|\n| `rules`, `seat`")
    documented = {name for names, _ in rows for name in re.findall(r"(?<!\()\b\w+", names)}
    assert documented == {name for name in dir(Game().view(0)) if not name.startswith("_")}


def test_matching_groups():
    rows = table("Rule | Matching group | Of `R6 B6 R3 O2 V1`", "rules.md")
    assert len(rows) == 7
    for rule, _, group in rows:
        assert matching(["R6", "B6", "R3", "O2", "V1"], rule) == group.split()


def test_state_parts():
    documented = {name: where.split("-") for name, where, _ in table("Part of a state")}
    parts = {name: slice(int(ends[0]), int(ends[-1]) + 1) for name, ends in documented.items()}
    assert parts == red7_env.STATE_SLICES


def test_information_state_parts():
    documented = {name: where.split("-") for name, where, _ in table("Part")}
    parts = {name: slice(int(ends[0]), int(ends[-1]) + 1) for name, ends in documented.items()}
    assert parts == red7_env.INFORMATION_STATE_SLICES
