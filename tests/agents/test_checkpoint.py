import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import safetensors.torch
import torch

from red7_agents import evaluate, load, runs
from red7_agents.models import checkpoint, pretrained
from red7_agents.models.building import checkpoint_of, model_in
from red7_agents.models.checkpoint import load_checkpoint, save_checkpoint
from red7_agents.models.network import MoveNetwork
from red7_env import Game, Red7Error, Rules

FIXTURES = Path(__file__).parents[1] / "fixtures"


def stored(widths, **parts):
    return replace(checkpoint_of(MoveNetwork(240, widths)), **parts)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "agent.safetensors"
    save_checkpoint(path, stored([4, 3], about={"steps": 7}, extras={"x": torch.ones(())}))
    return path


def test_a_checkpoint_round_trips(tmp_path):
    saved = stored([5], about={"note": "é"}, extras={"moment": torch.arange(3)})
    save_checkpoint(tmp_path / "a", saved)
    loaded = load_checkpoint(tmp_path / "a")
    assert loaded.about == saved.about
    assert loaded.extras["moment"].tolist() == [0, 1, 2]
    torch.testing.assert_close(model_in(loaded).state_dict(), saved.weights, rtol=0, atol=0)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_a_version_1_checkpoint_still_judges_moves_the_same():
    """This pins the features too: stored weights mean nothing if those change."""
    agent = load(FIXTURES / "run_v1")
    for case in json.loads((FIXTURES / "run_v1_chances.json").read_text()):
        game = Game.from_position(Rules.from_variant(*case["setting"]), case["position"])
        expected = {int(action): chance for action, chance in case["chances"].items()}
        assert agent.win_chances(game.view(game.to_move)) == pytest.approx(expected, abs=1e-5)


def test_every_truncation_and_changed_byte_is_refused(file):
    data = file.read_bytes()
    for place in range(0, len(data), 37):
        for spoiled in (data[:place], data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]):
            file.write_bytes(spoiled)
            with pytest.raises(Red7Error, match=file.name):
                load(file)


def test_foreign_files_are_named_and_never_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "unpickled",)

    (tmp_path / "model.pt").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(Red7Error, match="not a safetensors checkpoint"):
        load(tmp_path / "model.pt")
    assert not (tmp_path / "unpickled").exists()
    safetensors.torch.save_file({"weight": torch.ones(1)}, tmp_path / "other.safetensors")
    with pytest.raises(Red7Error, match="not a Red7 checkpoint"):
        load(tmp_path / "other.safetensors")
    with pytest.raises(Red7Error, match="not a run folder"):
        load(tmp_path)


@pytest.mark.parametrize("name", ["format", "observation", "information_state", "features"])
def test_a_newer_version_asks_for_an_upgrade(file, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setitem(checkpoint.VERSIONS, name, 9)
        save_checkpoint(file, stored([2]))
    with pytest.raises(Red7Error, match=f"{name} version 9.*upgrade"):
        load(file)


def test_another_librarys_model_is_pointed_to_policy_agent(tmp_path):
    torch.save({}, file := tmp_path / "sb3.zip")
    for agent in (file, object()):
        with pytest.raises(Red7Error, match="PolicyAgent"):
            evaluate(agent, "greedy", Rules(), 2)


def test_a_huge_file_is_refused_unread(file):
    with file.open("ab") as stream:
        stream.truncate(checkpoint.MAX_BYTES + 1)
    with pytest.raises(Red7Error, match="larger than 8 GiB"):
        load(file)


def test_a_run_folder_falls_back_past_a_damaged_checkpoint(tmp_path, caplog):
    run = Path(shutil.copytree(FIXTURES / "run_v1", tmp_path / "run"))
    newest = runs.numbered_checkpoints(run)[-1][1]
    newest.write_bytes(b"")
    view = (game := Game(Rules(), seed=0)).view(game.to_move)
    assert load(run).win_chances(view) == load(run / runs.LATEST).win_chances(view)
    assert newest.name in caplog.text


def test_the_shipped_weights_are_small():
    files = list(pretrained.FOLDER.rglob("*.safetensors"))
    assert {*files} == {file for name in pretrained.GENERATIONS for file in pretrained.files(name)}
    assert sum(file.stat().st_size for file in files) < 10_000_000


def test_an_unreadable_file_gives_the_real_cause(file, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", denied)  # file modes do not stop root
    with pytest.raises(Red7Error, match=f"cannot read {file}: Permission denied"):
        load(file)


class Holder(torch.nn.Module):
    def __init__(self, features):
        super().__init__()
        self.inner = MoveNetwork(features, [4])

    def forward(self, features):
        return self.inner(features)


@pytest.mark.parametrize("model", [None, Holder])
@pytest.mark.parametrize("activation", [torch.relu, torch.nn.functional.silu])
def test_weights_play_with_the_activation_that_they_were_saved_for(tmp_path, model, activation):
    whole = Holder(240)
    network, features = whole.inner, torch.randn(9, 240)
    saved = checkpoint_of(whole if model else network)
    if activation is torch.relu:  # as earlier releases wrote them
        saved.weights = {name: it for name, it in saved.weights.items() if "silu" not in name}
    for _ in range(2):
        save_checkpoint(tmp_path / "a", saved)
        loaded = model_in(load_checkpoint(tmp_path / "a"), [model] if model else [])
        assert loaded(features).equal(network.head(activation(network.hidden[0](features))))
        saved = checkpoint_of(loaded)


def test_loading_only_a_head_leaves_the_activation_alone():
    network, features = MoveNetwork(240, [4]), torch.randn(9, 240)
    before = network(features)
    network.load_state_dict({"head.bias": network.head.bias}, strict=False)
    assert network(features).equal(before)
