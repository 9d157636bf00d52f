"""Sets up tables, with the agents that are on offer and no others."""

import itertools
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from red7_agents.agent import Agent
from red7_agents.play.ladder import MEDIUM, medium_agent
from red7_agents.play.narration import PERSON
from red7_agents.play.table import Player, Table
from red7_agents.registry import BUILT_IN, load, parse
from red7_env import Game, Red7Error, Rules
from red7_env.engine import derive
from red7_env.errors import checked_seed, quote
from red7_env.files import user_path

# For a person choosing an opponent. The agents' own refusals are written for researchers.
_NEEDS = {
    "nash": "two players, the basic game and a small deck",
    "pimc": "two players and the basic game",
}


class Host:
    """Offers the built-in agents and the `invited` ones, which may be paths, under short labels."""

    def __init__(
        self, invited: Sequence[str] = (), seed: int | None = None, models: Sequence[str] = ()
    ) -> None:
        self._models = tuple(models)
        self._sources = {name: name for name in BUILT_IN} | {MEDIUM: "pretrained"}
        self.invited = [self._label(source) for source in invited]
        # Where the weights are of the agents that were invited by a path.
        self.files: dict[str | None, str] = {}
        for label in set(self.invited) - set(BUILT_IN):
            if (path := user_path(parse(self._sources[label]).source)).exists():
                self.files[label] = str(path.resolve())
        self._seed = None if seed is None else checked_seed(seed)
        self._games = 0
        self._lock = threading.Lock()

    @property
    def labels(self) -> list[str]:
        return list(self._sources)

    def able_to_play(self, rules: Rules) -> list[str]:
        able = []
        for label in self.labels:
            with suppress(Red7Error):
                self._agent(rules, label, seed=0)
                able.append(label)
        return able

    def check(self, rules: Rules, labels: Sequence[str]) -> None:
        """Raise `Red7Error` unless these agents load, and can play this setting.

        Each makes a move, so that any compiling is over before a person is kept waiting.
        """
        game = Game(rules, seed=0)
        for label in dict.fromkeys(labels):
            self._agent(rules, label, seed=0).act(game.view(game.to_move))

    def open_table(self, rules: Rules, seats: Sequence[str | None]) -> Table:
        """A new game. `seats` holds a label for each agent, and None for the person."""
        return self.open_table_at(lambda seed: Game(rules, seed), seats)

    def open_table_at(self, deal: Callable[[int], Game], seats: Sequence[str | None]) -> Table:
        """The game that `deal` makes from the next seed."""
        with self._lock:
            # Never count up from a random seed: a finished game would give away the next.
            seed = checked_seed(None if self._seed is None else self._seed + self._games)
            table = self.seat(deal(seed), seats)
            self._games += 1
        return table

    def seat(self, game: Game, seats: Sequence[str | None], resting: bool = False) -> Table:
        """Put players at a game, which may be under way."""
        if len(seats) != game.rules.players:
            raise Red7Error(f"the game has {game.rules.players} seats, not {len(seats)}")
        seed = game.opening()["seed"]

        def player(seat: int, label: str) -> Player:
            source = "random" if game.over else label  # a finished game opens without its agents
            return Player(label, self._agent(game.rules, source, derive(seed, -1 - seat)))

        players = [
            Player(PERSON, None) if label is None else player(seat, label)
            for seat, label in enumerate(seats)
        ]
        return Table(game, players, resting)

    def _agent(self, rules: Rules, label: str, seed: int) -> Agent:
        if label not in self._sources:
            raise Red7Error(f"unknown agent {quote(label)}: choose from {', '.join(self.labels)}")
        if label == MEDIUM:
            return medium_agent(rules, seed)
        agent = load(self._sources[label], seed, model=self._models)
        try:
            agent.check_rules(rules)
        except Red7Error:
            if label not in _NEEDS:
                raise
            raise Red7Error(f"the opponent {label} needs {_NEEDS[label]}") from None
        return agent

    def _label(self, source: str) -> str:
        if source.strip().lower() in BUILT_IN:
            return source.strip().lower()
        name = Path(source).absolute().name.replace(".safetensors", "").strip() or "agent"
        name = "".join(letter if letter.isprintable() else "?" for letter in name)
        labels = itertools.chain([name], (f"{name} ({copy})" for copy in itertools.count(2)))
        return next(label for label in labels if self._sources.setdefault(label, source) == source)
