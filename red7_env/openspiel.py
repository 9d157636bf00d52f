"""Importing this module registers the OpenSpiel game `python_red7`. It needs `open_spiel`."""

import copy
import random
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from red7_env.adapters.lazy_deal import LazyDeal, actions_in
from red7_env.adapters.openspiel_observer import Observer
from red7_env.adapters.opponents import move_of, opponent_from
from red7_env.engine import ACTIONS, CARDS, MAX_PLAYERS
from red7_env.errors import Red7Error, quote
from red7_env.notation.actions import action_to_text
from red7_env.notation.cards import CARD_NAMES
from red7_env.rules import FULL_SIZES, Rules
from red7_env.view import View

# A target or size of 0 stands for the variant's own.
_DEFAULTS = {"players": 2, "variant": "basic", "target": 0, **dict.fromkeys(FULL_SIZES, 0)}

GAME_TYPE = pyspiel.GameType(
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
    provides_information_state_tensor=True,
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
        super().__init__(GAME_TYPE, info, given)

    @cached_property
    def empty_table(self) -> LazyDeal:
        """Every state starts as a copy of this, also one that OpenSpiel is about to overwrite."""
        return LazyDeal(_rules(self.get_parameters()))

    def new_initial_state(self, text: str = "") -> "Red7State":
        """The start of the game, or the state whose `str` is this text."""
        state = Red7State(self)
        for action in actions_in(text) if text else ():
            state.apply_action(action)
        return state

    def max_chance_nodes_in_history(self) -> int:
        rules = _rules(self.get_parameters())
        return _most_rounds(rules) * rules.card_count

    def make_py_observer(self, kind: Any = None, params: Any = None) -> Observer:
        if isinstance(kind, Mapping):  # OpenSpiel leaves out a kind that it does not have
            kind, params = None, kind
        if params:
            raise Red7Error(f"python_red7's observers take no parameters, not {quote(params)}")
        return Observer(kind, self.num_players())


class Red7State(pyspiel.State):  # type: ignore[misc]
    """Each card that is dealt or drawn is a chance node, whose outcome is the card's number."""

    def __init__(self, game: Red7Game) -> None:
        super().__init__(game)
        self.table = copy.deepcopy(game.empty_table)

    def view(self, player: int) -> View:
        """What this player has seen, as Red7's own agents take it."""
        return self.table.view(player)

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
        return self.table.memory(range(self.table.rules.players))


def _rules(params: Mapping[str, Any]) -> Rules:
    given = {name: params[name] or None for name in ("target", *FULL_SIZES)}
    return Rules.from_variant(params["variant"], params["players"], **given)


def _most_rounds(rules: Rules) -> int:
    """Each round's winner takes at least one card out of the match."""
    return rules.card_count - rules.cards_dealt + 1 if rules.scoring else 1


def _most_moves(rules: Rules) -> int:
    """A bound on the moves of one round."""
    in_hands = rules.hand_size * rules.players
    if not rules.actions:
        return (rules.card_count if rules.draw else in_hands) + rules.players
    # A card is played again only after a 1, which shrinks a hand for good. A play takes up to
    # three steps: the card, its action, and the end of the turn.
    return 3 * (rules.card_count + in_hands) + rules.players


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """An agent, or a name for `red7_agents.load`, as a bot."""

    def __init__(self, agent: object, seed: int | None = None) -> None:
        super().__init__()
        self._agent = opponent_from(agent, seed)

    def step(self, state: Red7State) -> int:
        return move_of(self._agent, state.view(state.current_player()))

    def restart_at(self, state: Red7State) -> None:
        """An agent needs nothing but its view."""


class AgentPolicy(Policy):  # type: ignore[misc]
    """The same, as a policy for every seat."""

    def __init__(self, game: Red7Game, agent: object, seed: int | None = None) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._agent: Any = opponent_from(agent, seed)

    def action_probabilities(self, state: Red7State, player_id: int | None = None) -> Any:
        return self._agent.probabilities(state.view(state.current_player()))


pyspiel.register_game(GAME_TYPE, Red7Game)
