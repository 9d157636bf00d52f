"""How a round ended."""

from dataclasses import dataclass

from red7_agents.play.picture import before_last_move, shown_palettes
from red7_env import Game, Rules, View, matching
from red7_env.engine import FOLD


@dataclass(frozen=True)
class RoundResult:
    winner: int
    rule: str
    cards: list[str]
    points: int
    last_out: int
    why_out: str  # it follows that player's name


def target_of(rules: Rules) -> int | None:
    """The points that win a match, unless the whole deck is worth fewer."""
    worth = rules.colours * sum(range(rules.numbers + 1))
    return rules.points_to_win if rules.points_to_win <= worth else None


def result_of(game: Game, index: int) -> RoundResult:
    """Of a finished round. Only now may the table learn whether the last fold was forced."""
    view = game.view(0, index)
    last_out = view.history[-1].seat
    folder = before_last_move(game.view(last_out, index))
    why = "had no winning move" if folder.legal_actions() == [FOLD] else "chose to fold"
    return result_seen(view, why if folder.hand else "had no cards left")


def result_seen(view: View, why_out: str = "folded") -> RoundResult:
    """From a view of a round's end."""
    return RoundResult(view.to_move, view.rule, *winnings(view), view.history[-1].seat, why_out)


def winnings(view: View) -> tuple[list[str], int]:
    """The winner's matching cards and their points, from a view of a round's end."""
    cards = matching(shown_palettes(view)[view.to_move], view.rule)
    return cards, sum(int(card[1]) for card in cards) if view.rules.scoring else 0
