"""`red7 hint`: advice on a position from a real table."""

import json
import logging
from dataclasses import dataclass
from typing import Annotated

from rich.text import Text
from tyro.conf import arg

from red7_agents.commands.common import JSON_VERSION, Models
from red7_agents.output import printable
from red7_agents.play.coach import DEFAULT_COACH, Coach
from red7_agents.play.positions import doubts_about, view_at_table
from red7_agents.play.reasons import reasons_for
from red7_agents.play.terminal.drawing import new_console, reason_lines, with_cards
from red7_agents.registry import load
from red7_env import Red7Error, Rules, View, action_to_text
from red7_env.errors import quote, whole_number
from red7_env.notation.cards import colour_name, split_cards

Cards = Annotated[tuple[str, ...], arg(metavar="CARDS")]
Numbers = Annotated[tuple[str, ...], arg(metavar="N N ...")]


@dataclass(kw_only=True)
class Options:
    """Rank your moves. Lists by player start with you, and go on in turn order."""

    hand: Cards
    """Your hand, such as "O1 B2". A card may also be written 1o or "orange 1"."""
    palettes: Annotated[tuple[str, ...], arg(metavar="PALETTE PALETTE ...")]
    """Each player's palette. Quote one of several cards: "R2 G4" R7."""
    hand_sizes: Numbers
    """How many cards each player holds."""
    rule: str | None = None
    """The colour or the card on top of the canvas. The default is the last of --canvas, or red."""
    canvas: Cards = ()
    """The cards discarded in this round, or as many as you remember."""
    variant: str = "basic"
    """basic, advanced, full, tiny or mini; or sizes and switches joined like 5x4x3+draw."""
    target: int | None = None
    """The points that win a match, if not the usual ones."""
    scores: Numbers = ()
    """Each player's points, in a match."""
    scored: Cards = ()
    """The cards that have left the match."""
    out: Numbers = ()
    """The players who have folded, with 1 for the one after you."""
    phase: str | None = None
    """While an odd card acts: "after one", "after three", "after five", "after seven" or finish."""
    seven: str | None = None
    """The 7 that acts. It implies the phase "after seven"."""
    agent: str = DEFAULT_COACH
    """Whom to ask: a name such as expert:4000, a checkpoint or a run folder. If it has no
    win_chances, the chances are those of expert."""
    model: Models = ()
    """The class of a checkpoint's model, if that is your own."""
    json: bool = False
    """Print JSON: version, players, variant, agent, chances_by, and moves, each with its move,
    action, chance and why."""


def run(options: Options) -> None:
    view = _view(options)
    for doubt in doubts_about(view):
        logging.getLogger("red7").warning("warning: %s", doubt)
    agent = load(options.agent, seed=0, model=options.model)
    coach = Coach.of(agent)
    estimator = options.agent if hasattr(agent, "win_chances") else DEFAULT_COACH
    estimator = "nash" if coach.is_exact(view.rules) else estimator
    ranking = coach.rank(view)
    reasons = reasons_for(view, [advice.action for advice in ranking])
    if options.json:
        moves = [
            {"move": action_to_text(action), "action": action, "chance": chance, "why": why}
            for (action, chance), why in zip(ranking, reasons, strict=True)
        ]
        report = {"version": JSON_VERSION, "players": view.rules.players}
        names = {"variant": view.rules.variant, "agent": options.agent, "chances_by": estimator}
        print(json.dumps({**report, **names, "moves": moves}, indent=2))
        return
    console, game = new_console(), "match" if view.rules.scoring else "game"
    console.print(
        Text(f"The pick of {printable(options.agent)} first, with your chance to win the {game}")
        + (f" as {estimator} sees it:" if estimator != options.agent else ":")
    )
    for advice, why in zip(ranking, reasons, strict=True):
        console.print(
            Text(f"{advice.percent:3}%  ", "bold") + with_cards(action_to_text(advice.action))
        )
        console.print(reason_lines(why))


def _view(options: Options) -> View:
    players = len(options.palettes)
    if not 2 <= players <= 4:
        raise Red7Error(
            f"--palettes needs one for each of 2 to 4 players, but has {players}. "
            'Quote a palette of several cards: "R2 G4" R7'
        )
    rules = Rules.from_variant(options.variant, players, options.target)
    hand, canvas, scored = (
        split_cards(" ".join(cards)) for cards in (options.hand, options.canvas, options.scored)
    )
    sizes, scores, out = map(_numbers, (options.hand_sizes, options.scores, options.out))
    if (any(scores) or scored) and not rules.scoring:
        given = "--scored" if scored else "--scores"
        raise Red7Error(
            f"{given} needs a variant with points, such as advanced, not {rules.variant}"
        )
    seen = {
        "hand": hand,
        "palettes": [*map(split_cards, options.palettes)],
        "hand_sizes": sizes,
        "rule": options.rule or _rule_of(canvas),
        "canvas": canvas,
        "scores": scores or None,
        "scored": scored,
        "out": [
            whole_number(n, "--out, counted from the next player,", 1, players - 1) for n in out
        ],
        "phase": options.phase,
        "seven": options.seven,
    }
    return view_at_table(rules, seen)


def _numbers(words: tuple[str, ...]) -> list[int]:
    try:
        return [*map(int, " ".join(words).replace(",", " ").split())]
    except ValueError:
        raise Red7Error(f"expected whole numbers, not {quote(' '.join(words))}") from None


def _rule_of(canvas: list[str]) -> str:
    colours = [*map(colour_name, canvas)] or ["red"]
    if len(set(colours)) > 1:
        message = "warning: the rule is taken to be %s, from the last card of --canvas: see --rule"
        logging.getLogger("red7").warning(message, colours[-1])
    return colours[-1]
