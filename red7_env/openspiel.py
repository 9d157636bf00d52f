"""Importing this module registers the OpenSpiel game `python_red7`. It needs `open_spiel`."""

import random
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyspiel

from red7_env.actions import action_to_text
from red7_env.cards import CARD_NAMES
from red7_env.engine.bits import CARDS
from red7_env.engine.encoding import OBSERVATION_SIZE, SLICES
from red7_env.engine.state import ACTIONS, CARDS_DEALT, HAND_SIZE, MAX_PLAYERS
from red7_env.errors import Red7Error
from red7_env.lazy_deal import LazyDeal
from red7_env.rules import Rules
from red7_env.view import View

__all__: list[str] = []

# A target of 0 stands for the usual one.
_DEFAULTS = {"players": 2, "variant": "basic", "target": 0}

_SHOWN = (
    *("seat", "hand", "palettes", "rule", "to_move", "phase", "out", "hand_sizes"),
    *("canvas", "known_hands", "known_deck", "deck_size", "scored", "scores"),
)

_GAME_TYPE = pyspiel.GameType(
    short_name="python_red7",
    long_name="Python Red7",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class Red7Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        given: dict[str, Any] = {**_DEFAULTS, **(params or {})}
        rules = _rules(given)
        info = pyspiel.GameInfo(
            num_distinct_actions=ACTIONS,
            max_chance_outcomes=CARDS,
            num_players=rules.players,
            min_utility=-1 / (rules.players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=_most_rounds(rules) * _most_moves(rules),
        )
        super().__init__(_GAME_TYPE, info, given)

    def new_initial_state(self) -> "Red7State":
        return Red7State(self)

    def max_chance_nodes_in_history(self) -> int:
        return _most_rounds(_rules(self.get_parameters())) * CARDS

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        if params or (
            kind
            and not (
                kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
            )
        ):
            raise Red7Error("python_red7 observes only one seat's own and public information")
        return _Observer(perfect_recall=bool(kind and kind.perfect_recall))


class Red7State(pyspiel.State):  # type: ignore[misc]
    """Each card that is dealt or drawn is a chance node, whose outcome is the card's number."""

    def __init__(self, game: Red7Game) -> None:
        super().__init__(game)
        self.table = LazyDeal(_rules(game.get_parameters()))

    def current_player(self) -> int:
        if self.table.over:
            return int(pyspiel.PlayerId.TERMINAL)
        return int(pyspiel.PlayerId.CHANCE) if self.table.awaits_card else self.table.to_move

    def is_terminal(self) -> bool:
        return self.table.over

    def returns(self) -> list[float]:
        return self.table.payoffs

    def chance_outcomes(self) -> list[tuple[int, float]]:
        cards = self.table.options() if self.table.awaits_card else []
        return [(card, 1 / len(cards)) for card in cards]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "Red7State":
        state = Red7State(self.get_game())
        for action in self.table.resample(player, random.Random(sampler())):
            state.apply_action(action)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.table.options()

    def _apply_action(self, action: int) -> None:
        self.table.step(action)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"deal {CARD_NAMES[action]}"
        return action_to_text(action)

    def __str__(self) -> str:
        return self.table.memory(None)


class _Observer:
    """The environments' observation, or with perfect recall a string alone."""

    def __init__(self, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        self.tensor = np.zeros(0 if perfect_recall else OBSERVATION_SIZE, np.float32)
        self.dict = {} if perfect_recall else {key: self.tensor[at] for key, at in SLICES.items()}

    def set_from(self, state: Red7State, player: int) -> None:
        if not self._perfect_recall:
            self.tensor[:] = state.table.view(player).observation()

    def string_from(self, state: Red7State, player: int) -> str:
        if self._perfect_recall:
            return f"seat {player}; {state.table.memory(player)}"
        return _described(state.table.view(player))


def _rules(params: Mapping[str, Any]) -> Rules:
    return Rules.from_variant(params["variant"], params["players"], params["target"] or None)


def _most_rounds(rules: Rules) -> int:
    """Each round's winner takes at least one card out of the match."""
    return CARDS - CARDS_DEALT * rules.players + 1 if rules.scoring else 1


def _most_moves(rules: Rules) -> int:
    """A bound on the moves of one round."""
    in_hands = HAND_SIZE * rules.players
    if not rules.actions:
        return (CARDS if rules.draw else in_hands) + rules.players
    # A card is played again only after a 1, which shrinks a hand for good. A play takes up to
    # three steps: the card, its action, and the end of the turn.
    return 3 * (CARDS + in_hands) + rules.players


def _described(view: View) -> str:
    return "; ".join(f"{field} {getattr(view, field)}" for field in _SHOWN).replace("'", "")


pyspiel.register_game(_GAME_TYPE, Red7Game)
