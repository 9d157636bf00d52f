"""The flow of one game, which the browser and the terminal share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from red7_agents.agent import Agent
from red7_agents.play.choices import Choice, choices_at, instruction
from red7_agents.play.coach import Advice, Coach, shortlist
from red7_agents.play.narration import LogEntry, narrate, told_apart
from red7_agents.play.picture import Picture, picture_of, round_is_over
from red7_agents.play.results import RoundResult, result_of, target_of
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
    """All that a front end may show. Of a round in play, it holds only the viewer's view."""

    step: int
    status: Status
    watching: bool
    is_replay: bool  # of a reviewed game
    agents: list[str | None]  # each seat's label, or None for the person
    rules: Rules
    variant: str
    points_to_win: int | None
    picture: Picture
    log: list[LogEntry]
    results: list[RoundResult]
    winners: list[int]
    instruction: str
    choices: list[Choice]


class Table:
    """A game that moves one step at a time, and rests on each finished round."""

    def __init__(self, game: Game, players: Sequence[Player], resting: bool = False) -> None:
        """The game may be under way. If `resting`, its last round has not been shown yet."""
        self.names = told_apart([player.name for player in players])
        self.labels = [player.name if player.agent else None for player in players]
        self.origin = ""  # what it was played on from, in words, unless it was dealt
        self.source: dict[str, Any] = {}  # of a replay: the `record`, its `moves` and the `seat`
        self._agents = [player.agent for player in players]
        self._game = game
        self.step = self._shown_round = max(game.rounds - 1 - resting, 0)
        self._log: list[LogEntry] = []
        self._results: list[RoundResult] = []
        for index in range(game.rounds):
            view = game.view(VIEWER, index)
            for moves in range(len(view.history)):
                self._note(view.rewound(moves + 1), index)

    @property
    def seed(self) -> int:
        """That of the deals to come."""
        return int(self._game.opening()["seed"])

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
        return shortlist(coach.rank(self.view))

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
            is_replay=bool(self.source),
            agents=self.labels,
            rules=view.rules,
            variant=view.rules.variant,
            points_to_win=target_of(view.rules),
            picture=picture_of(view, self.names),
            log=self._log.copy(),
            results=self._results.copy(),
            winners=winners_of(self._game),
            instruction=instruction(view) if choosing else "",
            choices=choices_at(view) if choosing else [],
        )

    def _make(self, action: int) -> None:
        self._game.step(action)
        self._note(self.view, self._shown_round)

    def _note(self, view: View, index: int) -> None:
        """Take in the view's last move, which was made in that round."""
        self.step += 1
        self._log += narrate(view, self.names)
        if round_is_over(view):
            self._results.append(result_of(self._game, index))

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
