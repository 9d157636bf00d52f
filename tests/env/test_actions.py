import pytest
from hypothesis import given
from hypothesis import strategies as st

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
