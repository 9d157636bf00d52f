"""A newcomer at the page, who knows no rules and only follows what the page marks."""

from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 740}
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.problems = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.problems.append(error.message))
        page.on("request", self._check_request)

    def _check_request(self, request):
        if not request.url.removeprefix("blob:").startswith(self.address):
            self.problems.append(f"asked for {request.url}")

    def button(self, name, within="#actions"):
        return self.page.locator(within).get_by_role("button", name=name)

    def card(self, name):
        return self.page.locator(f"#table [data-card={name}]")

    def cards(self, within):
        cards = self.page.locator(f"{within} [data-card]")
        return cards.evaluate_all("cards => cards.map(card => card.dataset.card)")

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def arrive(self, pace=0):
        self.page.add_init_script(f"sessionStorage.red7 ??= JSON.stringify({{pace: {pace}}})")
        self.page.goto(self.address)
        expect(self.page.locator("#setup")).to_be_visible()

    def deal(self, variant="basic", players=2, deck=""):
        self.arrive()
        self.page.check(f"[name=variant][value={variant}]")
        self.page.check(f"[name=deck][value='{deck}']")
        self.page.check(f"[name=players][value='{players}']")
        self.button("Deal", "#setup").click()
        return self.await_status()

    def await_status(self, after_step=-1):
        """Waits until the page needs the visitor, and says what for."""
        settled = "body[data-status]:not([data-status=waiting])"
        return self.page.get_attribute(f"{settled}:not([data-step='{after_step}'])", "data-status")

    def pressing(self, press):
        step = self.page.get_attribute("body", "data-step")
        press()
        return self.await_status(after_step=step)

    def take_step(self, favourites=""):
        """Clicks marked cards until the move can be confirmed. Likes the `favourites` numbers."""
        page = self.page
        liked = [f"#hand .card[data-card$='{number}']:not(.idle)" for number in favourites]
        wishes = [
            "#actions .primary:enabled",
            "#to-palette:not(.loses)",
            "#to-canvas",
            ".wanted",
            *liked,
            "#hand .card:not(.idle)",
        ]
        for _ in range(5):
            wish = page.evaluate("wishes => wishes.find(w => document.querySelector(w))", wishes)
            if wish == wishes[0]:
                return self.pressing(page.locator(wish).click)
            page.locator(wish).first.click(position={"x": 8, "y": 12})
        raise AssertionError("the marked cards did not lead to a move")

    def next_round(self):
        return self.pressing(self.button("Next round", "#summary").click)

    def overflows_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
