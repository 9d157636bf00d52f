import sys
import threading

import pytest

from red7_agents import Mixture, TextAgent, evaluate
from red7_env import ForfeitError, Game, Red7Error, Rules, prompt, text_to_action
from tests.games import main_settings, position

START = position("R7 G1 R5 | B4", "V6 | Y7")
VIEW = Game.from_position(Rules(), START).view(0)


def first_listed(text):
    return text.split("Legal moves:\n")[1].splitlines()[0]


def scripted(*replies, **options):
    asked = []
    return TextAgent(lambda text: asked.append(text) or replies[len(asked) - 1], **options), asked


def test_an_invalid_reply_gets_its_reason_and_one_more_try():
    agent, asked = scripted("palette B4", r"\boxed{palette R7}", legal_moves=False)
    assert agent.act(VIEW) == text_to_action("palette R7")
    assert asked[0] == prompt(VIEW, legal_moves=False)
    assert asked[1].startswith(asked[0]) and "B4 is not in your hand" in asked[1]
    assert (agent.replies, agent.invalid_replies) == (2, 1)


def test_a_second_forfeits():
    agent, _ = scripted("what?", "what?")
    assert agent.act(VIEW) == text_to_action("fold")
    assert (agent.replies, agent.invalid_replies) == (2, 2)


@pytest.mark.parametrize(("variant", "phase"), [("scoring", "turn"), ("actions", "after five")])
def test_it_raises_where_a_fold_would_not_lose_the_game(variant, phase):
    view = Game.from_position(Rules.from_variant(variant), START | {"phase": phase}).view(0)
    with pytest.raises(ForfeitError, match="B4 is not in your hand"):
        scripted("what?", "palette B4")[0].act(view)


@main_settings
def test_it_plays_as_its_replies_say(rules):
    class Lowest(TextAgent):
        def act(self, view):
            return view.legal_actions()[0]

    expected = evaluate(Lowest(str), "random", rules, 4)
    assert evaluate(TextAgent(first_listed, concurrency=3), "random", rules, 4) == expected


def test_a_match_counts_each_forfeit_as_that_games_loss():
    def quits_in_seat_0(text):
        return "what?" if "You are player 0" in text else first_listed(text)

    rules, careful = Rules.from_variant("advanced", target=5), TextAgent(first_listed)
    mute = TextAgent(lambda _: "what?")
    assert evaluate(mute, "greedy", rules, 80).share == 0
    assert evaluate("greedy", mute, rules, 80).share == 1
    assert evaluate(careful, careful, rules, 80).share == 0.5
    assert 0.1 < evaluate(TextAgent(quits_in_seat_0), careful, rules, 80).share < 0.4
    with pytest.raises(ForfeitError, match="agent Mixture: the model forfeits"):
        evaluate(Mixture([mute, "greedy"], seed=1), "greedy", rules, 80)


def test_bad_arguments():
    for make, cause in [
        (lambda: TextAgent("qwen3"), "must be a function"),
        (lambda: TextAgent(str, concurrency=0), "concurrency must be"),
        (lambda: TextAgent(lambda _: None).act(VIEW), "must be a string"),
        (lambda: TextAgent(str).act(Game()), "takes game.view"),
    ]:
        with pytest.raises(Red7Error, match=cause):
            make()


def test_a_result_notes_the_invalid_replies_of_its_own_match():
    replies = iter(["what?"] * 4)
    agent = TextAgent(lambda text: next(replies, None) or first_listed(text))
    result = evaluate(Mixture([agent]), "greedy", Rules(), 2)
    assert "100.0% of the replies of Mixture were invalid" in str(result)
    assert not evaluate(agent, "greedy", Rules(), 2).notes


def test_an_exit_in_a_thread_ends_the_caller():
    def play():
        with pytest.raises(SystemExit):
            TextAgent(lambda _: sys.exit(), concurrency=4).act_many([VIEW] * 9)
        ended.set()

    ended = threading.Event()
    threading.Thread(target=play, daemon=True).start()
    assert ended.wait(10)
