"""What a seat saw earlier in a game. `Game.view` gives only the present."""

from red7_env import Game, View
from red7_env.engine.dealing import conceal_all


def rounds_dealt(game: Game) -> int:
    return len(game._rounds)


def view_of_round(game: Game, index: int, seat: int) -> View:
    """The seat's last view of a round: of its end, unless it is still being played."""
    log = game._rounds[index]
    states = log.states()
    conceal_all(states, seat)
    return View(game.rules, seat, states, tuple(log.moves))


def rewound(view: View, moves: int) -> View:
    """The same seat's view after the first `moves` moves of the round."""
    return View(view.rules, view.seat, view._states[: moves + 1], view.history[:moves])


def before_last_move(view: View) -> View:
    return rewound(view, len(view.history) - 1)


def round_is_over(view: View) -> bool:
    return len(view.out) == view.rules.players - 1
