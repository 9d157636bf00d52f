import numpy as np
import pytest

from red7_agents import Agent, load
from red7_agents.evaluation.arena import MAX_GAMES, Match, evaluate
from red7_agents.players.base import BatchedAgent
from red7_agents.players.contestant import Contestant
from red7_env import Batch, IllegalActionError, Red7Error, Rules

FOLD = 2499


class Lowest(Agent):
    def act(self, view):
        return view.legal_actions()[0]


class Folder(BatchedAgent):
    def _choose(self, info_states):
        return np.full(len(info_states), FOLD)


def play(rules, deals, seed=0, **options):
    sides = Contestant(load("greedy", 1), "greedy"), Contestant(load("random", 2), "random")
    return Match(*sides, rules, deals, seed).play(**options)


def kept_games(rules, deals, seed=0):
    games = {}
    shares = play(rules, deals, seed, keep=games.__setitem__)
    return shares, [games[number] for number in range(deals * rules.players)]


def first_hands(game):
    return str(game.opening(0)["hands"])


@pytest.mark.parametrize(
    ("variant", "players", "deals"),
    [("basic", 2, 1100), ("actions", 3, 40), ("advanced", 3, 15), ("full", 4, 12)],
)
def test_keeping_the_games_changes_none(variant, players, deals):
    rules = Rules.from_variant(variant, players)
    shares, _ = kept_games(rules, deals)
    assert len(set(shares)) > 1
    assert play(rules, deals).tolist() == shares.tolist()


def test_each_deal_is_played_once_from_every_seat():
    shares, games = kept_games(Rules(3), 30)
    hands = [first_hands(game) for game in games]
    assert hands[0::3] == hands[1::3] == hands[2::3]
    assert len(set(hands)) == 30
    wins = [game.to_move == number % 3 for number, game in enumerate(games)]
    assert shares == pytest.approx(np.reshape(wins, (30, 3)).mean(axis=1))


def test_tied_winners_share_the_win():
    shares, games = kept_games(Rules(4, scoring=True, target=1000), 60)
    winners = np.array([np.equal(game.scores, max(game.scores)) for game in games])
    own = winners[np.arange(240), np.arange(240) % 4] / winners.sum(axis=1)
    assert 0.5 in own
    assert shares == pytest.approx(own.reshape(60, 4).mean(axis=1))


def test_deals_depend_on_the_seed_alone_and_are_not_those_of_a_batch():
    def hands(deals, seed):
        return [first_hands(game) for game in kept_games(Rules(), deals, seed)[1][::2]]

    many = hands(1100, 5)
    assert len(set(many)) == 1100
    assert hands(10, 5) == many[:10]
    assert not set(hands(10, 6)) & set(many)
    batch = Batch(Rules(), 2000, 5)
    assert not {first_hands(batch.game(row)) for row in range(2000)} & set(many)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_fixed_strategy_wins_exactly_its_fair_share_against_itself(players):
    result = evaluate(Lowest(), Lowest(), Rules(players), 60)
    assert result.share == pytest.approx(1 / players) == result.fair_share
    assert result.low < result.share < result.high


def test_an_agent_that_always_folds_wins_next_to_nothing():
    assert evaluate(Folder(), load("greedy", 0), Rules(), 400).high < 0.1
    assert evaluate(load("greedy", 0), Folder(), Rules(), 400).low > 0.9


def test_games_round_up_to_whole_deals():
    result = evaluate(Lowest(), Lowest(), Rules(3), 10)
    assert (result.games, result.deals) == (12, 4)


def test_progress_counts_every_game():
    counts = []
    play(Rules(3), 200, advance=counts.append)
    assert sum(counts) == 600
    assert max(counts) < 100


def test_agents_see_only_their_own_cards_in_batches_of_bounded_size():
    sizes = []

    class Spy(Folder):
        def _choose(self, info_states):
            sizes.append(len(views := info_states.views))
            assert not views["hands"][np.arange(len(views)), 1 - views["to_move"]].any()
            assert not views["seed"].any()
            return super()._choose(info_states)

    evaluate(Spy(), Folder(), Rules(), 40_000)
    assert 100 < max(sizes) <= 1024


@pytest.mark.parametrize("action", [-1, 0, 2549, 10**6])
@pytest.mark.parametrize("other", [Folder(), Lowest()], ids=["arrays", "games"])
def test_an_illegal_action_names_the_agent(action, other):
    class Cheat(BatchedAgent):
        def _choose(self, info_states):
            return np.full(len(info_states), action)

    for pair in [(Cheat(), other), (other, Cheat())]:
        with pytest.raises(Red7Error, match="agent Cheat chose an illegal action"):
            evaluate(*pair, Rules(), 10)


def test_an_illegal_action_comes_with_its_reason():
    class Quitter(Agent):
        def act(self, view):
            return 2549

    with pytest.raises(IllegalActionError, match=r"Quitter.* is not legal: "):
        evaluate(Quitter(), Lowest(), Rules(), 2)


@pytest.mark.parametrize("answer", [None, [], 7])
def test_a_wrong_number_of_actions_names_the_agent(answer):
    class Sloppy(Lowest):
        def act_many(self, views):
            return answer

    with pytest.raises(Red7Error, match="agent Sloppy: its actions must be 5 integers"):
        evaluate(Sloppy(), Lowest(), Rules(), 10)


def test_an_agent_can_refuse_the_setting():
    class Picky(Folder):
        def check_rules(self, rules):
            raise Red7Error("two players only")

    for pair in [(Picky(), Folder()), (Folder(), Picky())]:
        with pytest.raises(Red7Error, match="two players only"):
            evaluate(*pair, Rules(3), 3)


@pytest.mark.parametrize("games", [0, -4, 2.5, MAX_GAMES + 1])
def test_a_bad_game_count_is_refused(games):
    with pytest.raises(Red7Error, match="games must be a whole number"):
        evaluate(Lowest(), Lowest(), Rules(), games)


def test_agents_may_be_named():
    assert evaluate("greedy", "random", Rules(), 200) == evaluate("greedy", "random", Rules(), 200)
    assert evaluate("greedy", "random", Rules(), 200).low > 0.7
    for arguments in (("greedy", None, Rules()), ("greedy", "random", "basic")):
        with pytest.raises(Red7Error, match=r"a name or a path|rules must be"):
            evaluate(*arguments, 200)
