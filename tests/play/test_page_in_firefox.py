"""The main paths in an ordinary Firefox, which Playwright cannot drive and Marionette can."""

import pytest

from red7_env import Game, Rules
from tests.play.visitor import LAST_STEP, MARKED_CARD, PATIENCE_MS, PLACES, STILL_CLOCK, program

pytestmark = pytest.mark.slow


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def run(self, script, *arguments):
        return self.driver.execute_script(script, arguments, sandbox=None)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        target = self.find(selector)
        self.run(f"const before = performance.now(); {STILL_CLOCK}; clock = before + 1000")
        target.click()

    def hand(self):
        self.find("#hand")
        return self.run(
            "return [...document.querySelectorAll('#hand .card')].map(c => c.dataset.card)"
        )

    def status(self, after_step=-1):
        settled = f"#frame[data-status]:not([data-status=waiting], [data-step='{after_step}'])"
        return self.find(settled).get_attribute("data-status")

    def deal(self, variant="basic"):
        self.click(f"[name=variant][value={variant}]")
        self.click("#deal")
        self.click("#pace-0")
        return self.status()

    def take_step(self):
        step, wish = self.find("#frame").get_attribute("data-step"), None
        while wish != LAST_STEP:
            wishes = [LAST_STEP, *PLACES, MARKED_CARD]
            wish = self.run("return arguments[0].find(w => document.querySelector(w))", wishes)
            self.click(wish)
        return self.status(after_step=step)


@pytest.fixture
def firefox(address, tmp_path):
    from marionette_driver.marionette import Marionette

    path, log = program("firefox-esr", "firefox"), str(tmp_path / "firefox.log")
    driver = Marionette(bin=path, port=0, headless=True, gecko_log=log, workspace=str(tmp_path))
    try:
        driver.start_session()
        driver.timeout.implicit = PATIENCE_MS / 1000
        driver.set_pref("ui.prefersReducedMotion", 1)
        driver.navigate(address)
        yield Firefox(driver)
    finally:
        driver.quit(in_app=False)
        driver.cleanup()


def test_a_reload_a_second_tab_and_a_whole_match(firefox):
    driver = firefox.driver
    firefox.deal("advanced")
    firefox.take_step()
    hand, first_tab = firefox.hand(), driver.current_window_handle
    driver.refresh()
    assert firefox.hand() == hand

    # A tab opened from the page inherits its storage, as a duplicated tab does.
    firefox.run("open(location.href)")
    driver.switch_to_window(next(tab for tab in driver.window_handles if tab != first_tab))
    firefox.deal()
    assert firefox.hand() == Game(Rules(), 4).view(0).hand
    driver.switch_to_window(first_tab)
    assert firefox.hand() == hand

    while (status := firefox.status()) != "game over":
        if status == "your move":
            firefox.take_step()
        else:
            step = firefox.find("#frame").get_attribute("data-step")
            firefox.click("#summary-next")
            firefox.status(after_step=step)
    assert firefox.find("#summary-title").text.endswith("the match")
    firefox.click("#summary-review")
    assert firefox.find("#chart svg").is_displayed()
