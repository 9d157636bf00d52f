"""One step of TRL's GRPO, on a tiny model with random weights. Nothing is downloaded."""

import json
import random
import runpy
from pathlib import Path

import pytest

trl = pytest.importorskip("trl", reason="needs trl; .ci/libraries runs it")

from datasets import Dataset  # noqa: E402
from tokenizers.pre_tokenizers import ByteLevel  # noqa: E402
from transformers import Qwen2Tokenizer, Qwen3Config, Qwen3ForCausalLM  # noqa: E402
from trl.chat_template_utils import qwen3_chat_template  # noqa: E402

from red7_env import Rules  # noqa: E402
from tests.test_docs import python_blocks  # noqa: E402

ROOT = Path(__file__).parents[2]
LONG_WIN = 7  # a deal that the scripted moves below win, in five turns


@pytest.fixture
def model(tmp_path):
    """Its tokens are bytes. Its chat template can call tools, as `environment_factory` needs."""
    letters = {letter: index for index, letter in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = Qwen2Tokenizer(letters, [], eos_token="<|im_end|>")
    tokenizer.chat_template = qwen3_chat_template
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1, "head_dim": 8}
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    network = Qwen3ForCausalLM(Qwen3Config(vocab_size=len(tokenizer), **heads, **sizes))
    for part in (tokenizer, network):
        part.save_pretrained(tmp_path / "model")
    return str(tmp_path / "model")


def test_the_example_trains(model, tmp_path, capsys):
    example = runpy.run_path(str(ROOT / "examples" / "trl_grpo.py"))
    example["main"](model, steps=1, tests=2, out=str(tmp_path / "out"))
    assert "after training: legal replies 0.0 ± 0.0%" in capsys.readouterr().out
    assert (tmp_path / "out" / "model.safetensors").exists()


def test_the_example_tests_on_openings_that_nothing_was_chosen_by():
    example = runpy.run_path(str(ROOT / "examples" / "trl_grpo.py"))
    parts = example["positions"](Rules.from_variant("tiny"), random.Random(0))
    train, validation, test = (
        {frozenset(card for [card] in view.rewound(0).palettes) for view in part} for part in parts
    )
    assert validation and test and not train & validation and not test & (train | validation)


def test_the_manuals_environment_rewards_each_win(model, tmp_path):
    blocks, names = python_blocks((ROOT / "docs" / "language-models.md").read_text()), {}
    exec("".join(blocks), names)
    sizes = {"per_device_train_batch_size": 2, "num_generations": 2, **names["GRPO_SETTINGS"]}
    config = trl.GRPOConfig(str(tmp_path), max_steps=1, logging_steps=1, bf16=False, **sizes)
    deals = Dataset.from_dict({"seed": [LONG_WIN] * 2})
    trainer = trl.GRPOTrainer(model, None, config, deals, environment_factory=names["Red7"])
    tokenizer = trainer.processing_class

    def write(chats, *_, **__):
        """In place of the model: the last move before the fold, or the fold."""
        last = tokenizer.decode(chats[0]).rpartition("<|im_start|>user")[2]
        text = "Good game."
        if "Legal moves:" in last:
            moves = last.partition("Legal moves:\n")[2].partition("\nEnd")[0].splitlines()
            call = {"name": "play", "arguments": {"move": moves[-2:][0]}}
            text = f"<tool_call>\n{json.dumps(call)}\n</tool_call>"
        return [tokenizer.encode(text + tokenizer.eos_token) for _ in chats], None, None

    trainer._generate_single_turn = write
    trainer.train()
    assert [tool.__name__ for tool in trainer.tools] == ["play"]
    log = trainer.state.log_history[0]
    assert log["rewards/Red7/mean"] == 1 and log["tools/call_frequency"] == 5
    assert len({each._env.view for each in trainer.environments}) == 1

    tool = trainer.environments[0]
    rules = tool.reset(LONG_WIN).partition("\n")[0]
    replies = [tool.play("what?") for _ in range(3)]
    assert rules not in replies[0] and "refused" in replies[0] and "Legal moves" in replies[0]
    assert "forfeit" in replies[1] and replies[2] == "The game is over."
    assert tool.get_reward() == -1
