"""Each screen has an address, and a way back to where it came from."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def shows(visitor, status):
    expect(visitor.page.locator("#frame")).to_have_attribute("data-status", status)


def test_back_and_forward_move_between_game_review_replay_and_position(visitor):
    page = visitor.page
    visitor.deal()
    visitor.finish()
    visitor.press("Review", "#summary")
    shows(visitor, "review")
    review = page.url
    visitor.keys("ArrowRight")
    visitor.press("Play on from here")
    shows(visitor, "your move")
    page.reload()
    visitor.press("Back to review", "header")
    shows(visitor, "review")
    assert (page.url, visitor.step) == (review, 1)

    visitor.press("New game", "header")
    visitor.press("Your games", "#setup")
    replay, original = page.locator("#games .game").first, page.locator("#games .game").last
    expect(replay).to_contain_text("Played on from move 2 of You v greedy, dealt R7")
    expect(original).to_contain_text("Open now")
    expect(original.locator(".chip")).to_have_count(7)
    visitor.press("Back", "#games")
    visitor.press("At a real table", "#setup")
    shows(visitor, "position")

    for status in ("review", "your move", "review", "game over"):
        page.go_back()
        shows(visitor, status)
    page.go_forward()
    shows(visitor, "review")
    assert visitor.step == 1

    other_tab = page.context.new_page()
    other_tab.goto(review)
    expect(other_tab.locator("#review")).to_be_visible()
    other_tab.goto(re.sub("[0-9a-f]{32}", "0" * 32, review))
    expect(other_tab.locator("#failed")).to_contain_text("does not have this game")
    other_tab.goto(f"{visitor.address}#nowhere")
    expect(other_tab.locator("#setup")).to_be_visible()


def test_a_watched_game_is_watched_again_from_its_review(visitor):
    visitor.watch(2200)
    visitor.press("Skip ahead")
    visitor.press("Review", "#summary")
    visitor.press("Play again", "#review")
    expect(visitor.button("Pause")).to_be_visible()


def test_a_kept_replay_leads_back_to_its_review_and_that_to_its_own_game(visitor):
    visitor.deal()
    visitor.finish()
    game = visitor.page.url
    visitor.press("Review", "#summary")
    shows(visitor, "review")
    visitor.keys("ArrowRight")
    visitor.press("Play on from here")
    visitor.press("Back to review", "header")
    visitor.press("Back to game", "header")
    shows(visitor, "game over")
    assert visitor.page.url == game

    visitor.arrive()
    visitor.press("Your games", "#setup")
    visitor.press("Played on from", "#games")
    visitor.press("Back to review", "header")
    shows(visitor, "review")
    assert visitor.step == 1
    visitor.press("Back to replay", "header")
    shows(visitor, "your move")


def test_a_wrong_address_says_what_to_do(visitor):
    visitor.page.goto(f"{visitor.address}nowhere")
    expect(visitor.page.locator("p")).to_contain_text("open the link that red7 play printed")
    visitor.page.goto(f"{visitor.address}#game/{'0' * 32}")
    expect(visitor.page.locator("#failed button")).to_have_text(["Your games", "New game"])
