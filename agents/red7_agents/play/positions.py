"""Where play starts from other than a deal: a real table, or a moment of a recorded game."""

from collections.abc import Mapping
from typing import Any

from red7_env import Game, Red7Error, Rules, View, leader
from red7_env.errors import whole_number, within
from red7_env.notation.cards import COLOUR_NAMES, card_id, colour_name, plain
from red7_env.notation.position import NoMoveError
from red7_env.record import Record
from red7_env.rules import left_out

_ACTING = {"after one": "1", "after three": "3", "after five": "5", "after seven": "7"}
_WHOSE = ("your", "the next player's", "the third player's", "the fourth player's")


def view_at_table(rules: Rules, seen: Mapping[str, Any]) -> View:
    """The view of a person who is to move, or an error in that person's words."""
    seen, phase = {**seen, "to_move": 0, "seat": 0}, plain(seen.get("phase"))
    phase, out = phase or "after seven" * bool(seen.get("seven")), seen.get("out")
    if isinstance(out, list | tuple) and all(seat in out for seat in range(1, rules.players)):
        raise Red7Error("position: every rival is out, so the round is over")
    table = View.from_position(rules, {**seen, "phase": "turn", "seven": None})
    with within("position"):
        for seat, palette in enumerate(table.palettes):
            if not palette and seat not in table.out:
                raise Red7Error(
                    f"{_WHOSE[seat]} palette is empty, but each always holds at least one card"
                )
        if table.rule not in COLOUR_NAMES[-rules.colours :]:
            raise Red7Error(f"the rule cannot be {table.rule}: {rules.variant} has no such card")
        if phase == "game over":
            raise Red7Error("the game is over, so there is no move to choose")
        if seen.get("seven"):
            card_id(seen["seven"])
            if phase != "after seven":
                raise Red7Error("a 7 acts in the phase 'after seven', and no other")
        number = _ACTING.get(phase) if rules.actions else None
        if number and all(card[1] != number for card in table.palettes[0]):
            raise Red7Error(f"a {number} acts from your palette, but there is none in it")
    try:
        return View.from_position(rules, seen)
    except NoMoveError:
        raise Red7Error(
            "position: you could not finish this turn winning, so it cannot have come this far"
        ) from None


def is_dealt(view: View, first_seat: int = 0) -> bool:
    """Whether the table is as after a deal. Hands before `first_seat` are not counted."""
    untouched = view.rule == "red" and view.phase == "turn" and not (view.canvas or view.out)
    sizes = {*view.hand_sizes[first_seat:]}, {*map(len, view.palettes)}
    return untouched and sizes == ({view.rules.hand_size}, {1})


def check_whole(view: View) -> None:
    """To be followed, a position needs every card that a later draw or deal depends on."""
    rules = view.rules
    if is_dealt(view, first_seat=1) and len(view.hand) < rules.hand_size:
        raise Red7Error(
            f"a deal gives you {rules.hand_size} cards, but your hand has {len(view.hand)}: "
            "tap the rest, or your discards if play has begun"
        )
    worth = sum(int(card[1]) for card in view.scored if not 1 << card_id(card) & left_out(rules))
    if rules.scoring and worth != sum(view.scores):
        raise Red7Error(
            f"the scores add up to {sum(view.scores)}, but the scored cards to {worth}: "
            "choose Scored, and tap every card that has been scored"
        )


def doubts_about(view: View) -> list[str]:
    """What can be played but no real game reaches, and so is likely a slip in entering it."""
    rules, doubts = view.rules, []
    starting = view.phase == "turn" and view.to_move == view.seat and not view.out
    if starting and leader(view.palettes, view.rule) == view.seat:
        doubts.append(f"You are winning under {view.rule} before you move. Is that the rule?")
    if view.canvas and view.rule not in map(colour_name, view.canvas):
        doubts.append(f"The rule is {view.rule}, but no card of that colour is on the canvas.")
    for whose, palette, held in zip(_WHOSE, view.palettes, view.hand_sizes, strict=False):
        if not rules.draw and not rules.actions and len(palette) + held > rules.hand_size + 1:
            doubts.append(
                f"{whose.capitalize()} hand and palette have {len(palette) + held} cards, "
                f"but only {rules.hand_size + 1} are dealt."
            )
    entered = sum(view.hand_sizes) + sum(map(len, view.palettes)) + len(view.canvas)
    if not doubts and not rules.draw and not rules.actions and entered > rules.cards_dealt:
        doubts.append(
            f"The hands, palettes and canvas have {entered} cards, but only {rules.cards_dealt} "
            "are dealt. How many does each rival hold?"
        )
    return doubts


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
