"""A newcomer at the page, who knows no rules and only follows what the page marks."""

import os
import shutil

import pytest
from playwright.sync_api import expect

from red7_env.record import Record

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 740}
PATIENCE_MS = 60_000

# The page judges presses by this clock, which here moves only when a test says so.
STILL_CLOCK = "window.clock = 0; performance.now = () => clock"

expect.set_options(timeout=PATIENCE_MS)


# In the order in which a newcomer would try them.
LAST_STEP = "#actions .primary:not([aria-disabled])"
PLACES = ["#to-palette:not(.loses)", "#to-canvas", ".wanted"]
MARKED_CARD = "#hand .card:not(.idle)"


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        reason = f"this needs {names[0]} on PATH (on Debian: apt-get install {names[0]})"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path


class Visitor:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.problems = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.problems.append(error.message))
        page.on("request", self._check_request)
        page.add_init_script(STILL_CLOCK)
        page.evaluate(STILL_CLOCK)

    def _check_request(self, request):
        if not request.url.removeprefix("blob:").startswith(self.address):
            self.problems.append(f"asked for {request.url}")

    def button(self, name, within="#actions"):
        return self.page.locator(within).get_by_role("button", name=name)

    def card(self, name):
        return self.page.locator(f"main [data-card={name}]")

    def cards(self, within):
        cards = self.page.locator(f"{within} [data-card]")
        return cards.evaluate_all("cards => cards.map(card => card.dataset.card)")

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def sees(self, text, within="#message"):
        expect(self.page.locator(within)).to_contain_text(text)

    def pause(self, milliseconds=1000):
        self.page.evaluate(f"clock += {milliseconds}")

    def click(self, target):
        """Takes a look at a locator or a selector, and then clicks it."""
        target = self.page.locator(target) if isinstance(target, str) else target
        target.wait_for()
        self.pause()
        target.click()

    def press(self, name, within="#actions"):
        self.click(self.button(name, within))

    def keys(self, *keys):
        for key in keys:
            self.pause()
            self.page.keyboard.press(key)

    def spot(self, target):
        box = target.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def arrive(self, pace=0):
        self.page.add_init_script(f"sessionStorage.red7 ??= JSON.stringify({{pace: {pace}}})")
        self.page.goto(self.address)
        expect(self.page.locator("#setup")).to_be_visible()

    def choose(self, variant="basic", players=2, deck=""):
        for name, value in {"variant": variant, "deck": deck, "players": players}.items():
            self.click(f"[name={name}][value='{value}']")

    def deal(self, *setting, **more):
        if self.page.url.startswith(self.address):
            self.page.evaluate("sessionStorage.clear()")
        self.arrive()
        self.choose(*setting, **more)
        self.press("Deal", "#setup")
        return self.await_status()

    def watch(self, pace, *setting):
        self.arrive(pace)
        self.choose(*setting)
        self.page.select_option("#seat-0", "greedy")
        self.press("Deal", "#setup")
        self.button("Pause").wait_for()

    def tap(self, cards):
        for card in cards.split():
            self.click(self.card(card))

    def follow(self, deal, variant="basic", players=2):
        self.arrive()
        self.press("At a real table", "#setup")
        self.page.select_option("#position-variant", variant)
        self.page.select_option("#position-players", str(players))
        self.tap(deal)
        self.press("Follow", "#picker")
        self.page.wait_for_selector(".following")

    def enter(self, cards, name):
        """Tells of a move at a real table."""
        self.tap(cards)
        self.confirm(name, "#picker")

    @property
    def step(self):
        return int(self.page.get_attribute("#frame", "data-step"))

    def await_status(self, after_step=-1):
        """Waits until the page needs the visitor, and says what for."""
        settled = "#frame[data-status]:not([data-status=waiting])"
        return self.page.get_attribute(f"{settled}:not([data-step='{after_step}'])", "data-status")

    def pressing(self, press):
        step = self.step
        press()
        return self.await_status(after_step=step)

    def confirm(self, name="Confirm", within="#actions"):
        return self.pressing(lambda: self.press(name, within))

    def take_step(self, favourites=""):
        """Clicks marked cards until the move can be confirmed. Likes the `favourites` numbers."""
        page = self.page
        liked = [f"#hand .card[data-card$='{number}']:not(.idle)" for number in favourites]
        wishes = [LAST_STEP, *PLACES, *liked, MARKED_CARD]
        find = "wishes => (clock += 1000, wishes.find(w => document.querySelector(w)))"
        for _ in range(5):
            wish = page.evaluate(find, wishes)
            if wish == wishes[0]:
                return self.pressing(page.locator(wish).click)
            page.locator(wish).first.click()
        raise AssertionError("the marked cards did not lead to a move")

    def finish(self):
        status = self.await_status()
        while status == "your move":
            status = self.take_step()
        return status

    def next_round(self):
        return self.confirm("Next round", "#summary")

    def saved_record(self, within):
        with self.page.expect_download() as download:
            self.press("Save", within)
        return Record.load(download.value.path())

    def overflows_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
