import pytest
from hypothesis import given
from hypothesis import strategies as st

import red7_env
from red7_env import Red7Error, action_to_text, text_to_action


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (50 * 48 + 49, "palette R7"),
        (50 * 49 + 0, "canvas V1"),
        (50 * 9 + 5, "palette B2, canvas O1"),
        (2499, "fold"),
        (2500 + 24, "take G4"),
        (2549, "end turn"),
    ],
)
def test_the_numbers_of_actions(action, text):
    assert action_to_text(action) == text


def test_every_action_survives_the_trip_through_text():
    assert [text_to_action(action_to_text(action)) for action in range(2550)] == [*range(2550)]


@pytest.mark.parametrize(
    "text",
    ["  PALETTE b2 ,canvas o1\r\n", "palette blue 2 canvas Orange1", "palette\tB2,  canvas O1"],
)
def test_case_and_spacing_do_not_matter(text):
    assert action_to_text(text_to_action(text)) == "palette B2, canvas O1"


@pytest.mark.parametrize(
    "text",
    ["", ",", "R7", "palette", "palette R8", "take", "fold now", None, 7, "x" * 10**6],
    ids=lambda text: str(text)[:12],
)
def test_other_text_is_refused_briefly(text):
    with pytest.raises(Red7Error, match="is not a move") as refusal:
        text_to_action(text)
    assert len(str(refusal.value)) < 200


@given(st.lists(st.sampled_from(["palette", "canvas", "take", "R7", "blue", "2", ",", "é"])))
def test_any_text_is_a_move_or_a_clear_error(words):
    try:
        action = text_to_action(" ".join(words))
    except Red7Error as error:
        assert "is not a move" in str(error)
    else:
        assert ("R7" in action_to_text(action)) == ("R7" in words)


@pytest.mark.parametrize("action", [-1, 2550, "fold", 1.0])
def test_only_actions_have_text(action):
    with pytest.raises(Red7Error, match="an action must be"):
        action_to_text(action)


@pytest.mark.parametrize("card", ["7V", "7 v", "violet 7", " Purple7 ", "7 PURPLE", "\uff36\uff17"])
def test_a_card_is_read_alike_everywhere(card):
    assert red7_env.matching([card, "R1"], " Purple") == ["R1"]
    assert red7_env.matching([card], "red") == ["V7"]
    assert (
        action_to_text(text_to_action(f"palette {card} canvas {card}")) == "palette V7, canvas V7"
    )
    text = red7_env.Record.from_game(red7_env.Game(seed=1)).to_json()
    assert red7_env.Record.from_json(text.replace("V7", card)).to_json() == text


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("discard B2", "canvas B2"),
        ("r7 b2", "palette R7, canvas B2"),
        ("G4 to the deck.", "take G4"),
    ],
)
def test_it_reads_what_the_terminal_takes(text, move):
    assert action_to_text(text_to_action(text)) == move
