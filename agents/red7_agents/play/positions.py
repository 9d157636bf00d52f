"""Where play starts from other than a deal: a real table, or a moment of a recorded game."""

from collections.abc import Mapping
from typing import Any

from red7_env import Game, Red7Error, Rules, View
from red7_env.errors import whole_number, within
from red7_env.notation.cards import COLOUR_NAMES
from red7_env.record import Record


def view_at_table(rules: Rules, seen: Mapping[str, Any]) -> View:
    """The view of a person who is to move. Besides impossible positions, this refuses those that
    the engine can play but no real game reaches."""
    view = View.from_position(rules, {**seen, "to_move": 0, "seat": 0})
    with within("position"):
        if view.over:
            raise Red7Error("the game is over, so there is no move to choose")
        if not all(view.palettes):
            raise Red7Error("a palette is empty, but each always holds at least one card")
        if view.rule not in COLOUR_NAMES[-rules.colours :]:
            raise Red7Error(f"the rule cannot be {view.rule}: {rules.variant} has no such card")
    return view


def whole_game(record: Record, seed: int) -> Game:
    """The recorded game, whose later rounds will be dealt from this seed."""
    history = record.replay().view(0).history
    game = record.replay(len(record.moves) - len(history))
    game.replace_opening({**game.opening(), "seed": seed})
    for _, action in history:
        game.step(action)
    return game


def taken_over(record: Record, moves: int, seat: int, seed: int) -> Game:
    """The round in play after that many moves, with the table turned so that `seat` is seat 0."""
    played, players = record.replay(moves), record.rules.players
    seat = whole_number(seat, "seat", 0, players - 1)
    if played.over:
        raise Red7Error("the game is over there, so there is nothing to play on from")
    opening = played.opening()
    turned = {
        key: opening[key][seat:] + opening[key][:seat] for key in ("hands", "palettes", "scores")
    }
    turned["to_move"] = (opening["to_move"] - seat) % players
    turned["out"] = [(other - seat) % players for other in opening["out"]]
    game = Game.from_position(record.rules, {**opening, **turned, "seed": seed})
    for _, action in played.view(0).history:
        game.step(action)
    return game
