"""The flow of one game, which the browser and the terminal share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from red7_agents.agent import Agent
from red7_agents.play.choices import Choice, choices_at, instruction
from red7_agents.play.coach import HINT_LENGTH, Advice, Coach
from red7_agents.play.hindsight import round_is_over
from red7_agents.play.narration import LogEntry, narrate
from red7_agents.play.picture import Picture, RoundResult, picture_of, result_of
from red7_env import Game, Red7Error, Rules, View
from red7_env.record import Record

# The seat whose view is shown: the person's, or that of the agent they are watching.
VIEWER = 0

Status = Literal["your move", "waiting", "round over", "game over"]


class OutOfTurnError(Red7Error):
    """A request that would be fine at another moment of the game."""


class Player(NamedTuple):
    name: str
    agent: Agent | None  # None for the person


@dataclass(frozen=True)
class Scene:
    """All that a front end may show. It is made from the viewer's view alone."""

    step: int
    status: Status
    watching: bool
    rules: Rules
    points_to_win: int
    picture: Picture
    log: list[LogEntry]
    results: list[RoundResult]
    winners: list[int]
    instruction: str
    choices: list[Choice]


class Table:
    """A game that moves one step at a time, and rests on each finished round."""

    def __init__(self, rules: Rules, players: Sequence[Player], seed: int | None) -> None:
        self.step = 0
        self.names = _told_apart([player.name for player in players])
        self._agents = [player.agent for player in players]
        self._game = Game(rules, seed)
        self._shown_round = 0
        self._log: list[LogEntry] = []
        self._results: list[RoundResult] = []

    @property
    def status(self) -> Status:
        if self._game.over:
            return "game over"
        if self._shown_round + 1 < self._game.rounds:
            return "round over"
        return "waiting" if self._agents[self._game.to_move] else "your move"

    @property
    def view(self) -> View:
        return self._game.view(VIEWER, self._shown_round)

    def play(self, action: int) -> None:
        """Make the person's move."""
        self._expect("your move")
        self._make(action)

    def advance(self) -> None:
        """Let the agent whose turn it is take one step, or deal the next round."""
        self._expect("waiting", "round over")
        agent = self._agents[self._game.to_move]
        if agent and self.status == "waiting":
            self._make(agent.act(self._game.view(self._game.to_move)))
        else:
            self._shown_round += 1
            self.step += 1

    def hint(self, coach: Coach) -> list[Advice]:
        self._expect("your move")
        return coach.rank(self.view)[:HINT_LENGTH]

    def record(self) -> Record:
        """The game so far, hidden cards included."""
        return Record.from_game(self._game, self.names)

    def scene(self) -> Scene:
        view, status = self.view, self.status
        choosing = status == "your move"
        return Scene(
            step=self.step,
            status=status,
            watching=self._agents[VIEWER] is not None,
            rules=view.rules,
            points_to_win=view.rules.points_to_win,
            picture=picture_of(view, self.names),
            log=self._log.copy(),
            results=self._results.copy(),
            winners=winners_of(self._game),
            instruction=instruction(view) if choosing else "",
            choices=choices_at(view) if choosing else [],
        )

    def _make(self, action: int) -> None:
        self._game.step(action)
        self.step += 1
        view = self.view
        self._log += narrate(view)
        if round_is_over(view):
            self._results.append(result_of(view))

    def _expect(self, *statuses: Status) -> None:
        if self.status not in statuses:
            raise OutOfTurnError(_STATUS_TEXT[self.status])


_STATUS_TEXT = {
    "your move": "it is your move",
    "waiting": "it is not your move",
    "round over": "the round is over",
    "game over": "the game is over",
}


def winners_of(game: Game) -> list[int]:
    best = max(game.payoffs)
    return [seat for seat, payoff in enumerate(game.payoffs) if game.over and payoff == best]


def _told_apart(names: Sequence[str]) -> list[str]:
    return [
        f"{name} {'ABCD'[names[:seat].count(name)]}" if names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]
