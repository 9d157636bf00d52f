"""Golden games: any change to a seed's deals, the rules or the observation shows as a diff."""

import hashlib
from pathlib import Path

import pytest

from red7_env import Game, Rules, action_to_text
from red7_env.render import table_text

FIXTURES = Path(__file__).parents[1] / "fixtures"


def playthrough(rules, seed):
    game, lines = Game(rules, seed), []
    while not game.over:
        legal = game.legal_actions()
        seen = b"".join(game.view(seat).observation().tobytes() for seat in range(rules.players))
        digest = hashlib.sha256(seen).hexdigest()[:12]
        plays = [action for action in legal if action != 2499] or legal
        action = plays[len(lines) % len(plays)]
        lines += [
            table_text(game),
            f"legal: {' '.join(map(str, legal))}",
            f"observations: {digest}",
            f"plays: {action_to_text(action)}",
            "",
        ]
        game.step(action)
    return "\n".join([*lines, table_text(game), f"payoffs: {game.payoffs}", ""])


@pytest.mark.parametrize(("variant", "players"), [("basic", 2), ("advanced", 3), ("full", 4)])
def test_golden_playthrough(variant, players):
    text = playthrough(Rules.from_variant(variant, players, target=14), seed=1)
    golden = FIXTURES / f"playthrough_{variant}.txt"
    assert text == golden.read_text()
