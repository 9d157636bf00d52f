"""Trains a small language model with TRL's GRPO, with a move's exact value as the reward.

pip install -r examples/requirements/trl.txt
python examples/trl_grpo.py
"""

import random
from itertools import combinations, cycle
from statistics import fmean, stdev

import torch
import tyro
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline
from trl import GRPOConfig, GRPOTrainer

import red7_env
from red7_agents import action_values
from red7_env import Game, Red7Error, Rules

# Left to itself, so small a model almost never names a move, and then no reply beats another.
REPLY_START = r"The legal move that I choose is: \boxed{"
REPLY_TOKENS = 12
INVALID_REWARD = -0.5  # below a fold's 0
DEALS = 3000


def positions(rules, rng):
    """Views to train on, to choose settings by, and to test on. Each has openings of its own."""
    games = [Game(rules, rng.randrange(2**32)) for _ in range(DEALS)]
    cards = sorted({card for game in games for card in first_palettes(game)})
    train, validation, test = {}, {}, {}  # as ordered sets
    part_of = dict(zip(combinations(cards, 2), cycle([validation, train, test, train])))
    for game in games:
        views = part_of[first_palettes(game)]
        while plays := game.legal_actions()[:-1]:  # the fold comes last
            views[game.view(game.to_move)] = None
            game.step(rng.choice(plays))
    return (rng.sample(list(views), len(views)) for views in (train, validation, test))


def first_palettes(game):
    return tuple(sorted(card for [card] in game.opening()["palettes"]))


def chat(view, tokenizer):
    # The first paragraph, the rules, never changes and would take two thirds of the time.
    _, _, position = red7_env.prompt(view).partition("\n\n")
    messages = [{"role": "system", "content": "Play Red7."}, {"role": "user", "content": position}]
    text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    return text + REPLY_START


def value(completion, view):
    """The win share of the move that it names, or None if that is no legal move."""
    try:
        action = red7_env.read_reply(REPLY_START + completion, view)
    except Red7Error:
        return None
    return action_values(view)[action]


def report(title, model, tokenizer, views):
    """The likeliest reply in each view, with no second try. An invalid one is worth a fold."""
    writer = pipeline("text-generation", model.eval(), tokenizer=tokenizer, device=model.device)
    settings = {"max_new_tokens": REPLY_TOKENS, "do_sample": False, "return_full_text": False}
    replies = writer([chat(view, tokenizer) for view in views], batch_size=8, **settings)
    values = [value(r["generated_text"], view) for [r], view in zip(replies, views, strict=True)]
    best = [max(action_values(view).values()) for view in views]
    losses = [most - (own or 0) for most, own in zip(best, values, strict=True)]
    show(title, [own is not None for own in values], losses)


def show(title, legal, losses):
    print(f"{title}: legal replies {percent(legal)}%, loss a move {percent(losses)} points")


def percent(shares):
    """The mean, with its 95% interval."""
    return f"{100 * fmean(shares):.1f} ± {196 * stdev(shares) / len(shares) ** 0.5:.1f}"


def main(
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    variant: str = "tiny",
    steps: int = 12,
    layers: int = 6,
    learning_rate: float = 1e-4,
    tests: int = 160,
    validate: bool = False,
    seed: int = 0,
    out: str = "runs/grpo",
) -> None:
    """Train the last `layers` layers on two positions a step, and test on `tests` others.

    Choose settings with --validate, which keeps the test positions unseen.
    """
    train, validation, test = positions(Rules.from_variant(variant), random.Random(seed))
    test = (validation if validate else test)[:tests]
    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
    network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    network.requires_grad_(False)
    network.model.layers[-layers:].requires_grad_(True)

    def exact_value(completions, index, **_):
        values = map(value, completions, (train[place] for place in index))
        return [INVALID_REWARD if own is None else own for own in values]

    rows = [{"prompt": chat(view, tokenizer), "index": index} for index, view in enumerate(train)]
    config = GRPOConfig(
        output_dir=out,
        max_steps=steps,
        per_device_train_batch_size=8,
        num_generations=4,
        max_completion_length=REPLY_TOKENS,
        temperature=0.7,
        learning_rate=learning_rate,
        bf16=False,
        activation_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        seed=seed,
    )
    trainer = GRPOTrainer(
        network, exact_value, config, Dataset.from_list(rows), processing_class=tokenizer
    )
    chance = [max(v.values()) - fmean(v.values()) for v in map(action_values, test)]
    show("a legal move at random", [True] * len(test), chance)
    report("before training", network, tokenizer, test)
    trainer.train()
    trainer.save_model()
    report("after training", network, tokenizer, test)


if __name__ == "__main__":
    tyro.cli(main)
