"""A slow, obvious second implementation of the rules, for the tests to hold the engine against.

It shares no code with the engine: cards are strings, a palette is a list, and an action is
legal if trying out every way to go on finds one that works.
"""

from dataclasses import dataclass, field, replace

COLOURS = "VIBGYOR"
RULE_OF_COLOUR = {
    "V": "violet",
    "I": "indigo",
    "B": "blue",
    "G": "green",
    "Y": "yellow",
    "O": "orange",
    "R": "red",
}
ALL_CARDS = [f"{colour}{number}" for number in range(1, 8) for colour in COLOURS]
TARGETS = {2: 40, 3: 35, 4: 30}
NO_CARD, FOLD, TAKE, END_TURN = 49, 2499, 2500, 2549

rank = {card: index for index, card in enumerate(ALL_CARDS)}.__getitem__


def number(card):
    return int(card[1])


def deck_of(rules):
    colours = "ROYGBIV"[: rules.colours]
    return [card for card in ALL_CARDS if card[0] in colours and number(card) <= rules.numbers]


def highest_first(cards):
    return sorted(cards, key=rank, reverse=True)


def play(palette=None, canvas=None):
    return 50 * (rank(palette) if palette else NO_CARD) + (rank(canvas) if canvas else NO_CARD)


def strength(group):
    """Larger groups win, and then the highest card in the group."""
    return len(group), max(map(rank, group), default=-1)


def candidate_groups(palette, rule):
    """The groups that match a rule, given a palette that is sorted highest first."""
    by_number = {n: [card for card in palette if number(card) == n] for n in range(1, 8)}
    by_colour = [[card for card in palette if card[0] == colour] for colour in COLOURS]
    match rule:
        case "red":
            return [palette[:1]]
        case "orange":
            return list(by_number.values())
        case "yellow":
            return by_colour
        case "green":
            return [[card for card in palette if number(card) % 2 == 0]]
        case "blue":
            return [[cards[0] for cards in by_colour if cards]]
        case "indigo":
            runs = []
            for start in range(1, 8):
                run = []
                while by_number.get(start + len(run)):
                    run.append(by_number[start + len(run)][0])
                runs.append(run)
            return runs
        case "violet":
            return [[card for card in palette if number(card) < 4]]


def matching(palette, rule):
    return highest_first(max(candidate_groups(highest_first(palette), rule), key=strength))


def leader(palettes, rule):
    groups = [matching(palette, rule) for palette in palettes]
    best = max(groups, key=strength)
    return groups.index(best) if best else None


@dataclass
class Table:
    """A game in progress. The fields are named as in `Game.position()`."""

    rules: object
    hands: list
    palettes: list
    deck: list
    rule: str
    to_move: int
    scores: list
    out: list = field(default_factory=list)
    phase: str = "turn"
    seven: str | None = None
    canvas: list = field(default_factory=list)
    known: list = field(default_factory=list)
    scored: list = field(default_factory=list)
    round: int = 0

    @classmethod
    def from_position(cls, rules, position):
        return cls(rules, **{key: value for key, value in position.items() if key != "seed"}).copy()

    def copy(self):
        flat = ("deck", "scores", "out", "canvas", "known", "scored")
        return replace(
            self,
            hands=[list(hand) for hand in self.hands],
            palettes=[list(palette) for palette in self.palettes],
            **{name: list(getattr(self, name)) for name in flat},
        )

    def position(self):
        position = {name: value for name, value in vars(self.copy()).items() if name != "rules"}
        for name in ("hands", "palettes"):
            position[name] = [highest_first(cards) for cards in position[name]]
        for name in ("canvas", "known", "scored"):
            position[name] = highest_first(position[name])
        position["out"].sort()
        return position

    @property
    def hand(self):
        return self.hands[self.to_move]

    @property
    def palette(self):
        return self.palettes[self.to_move]

    def is_winning(self):
        counted = [[] if seat in self.out else cards for seat, cards in enumerate(self.palettes)]
        return leader(counted, self.rule) == self.to_move

    # What odd cards can do, once they lie in the palette.

    def targets_of_one(self):
        return [
            card
            for seat, palette in enumerate(self.palettes)
            if seat != self.to_move and seat not in self.out and len(palette) > 1
            for card in palette
        ]

    def targets_of_seven(self, seven):
        def wins_at_once(card):
            after = self.copy()
            after.palette.remove(card)
            after.rule = RULE_OF_COLOUR[card[0]]
            return after.is_winning()

        return [card for card in self.palette if card != seven and wins_at_once(card)]

    def phase_opened_by(self, card):
        """The next step after this card has reached the palette, or None for a plain card."""
        if not self.rules.actions:
            return None
        if number(card) == 1 and self.targets_of_one():
            return "after one"
        if number(card) == 3 and self.deck:
            return "after three"
        if number(card) == 5 and self.hand:
            return "after five"
        if number(card) == 7 and self.targets_of_seven(card):
            return "after seven"
        return None

    # Which actions are legal.

    def offered(self):
        """The actions that have the right form for this step, whether they win or not."""
        discards = [play(canvas=card) for card in self.hand]
        match self.phase:
            case "turn":
                return [*self.palette_plays(), *discards, FOLD]
            case "after five":
                return self.palette_plays()
            case "after one":
                return [TAKE + rank(card) for card in self.targets_of_one()]
            case "after seven":
                return [play(canvas=card) for card in self.targets_of_seven(self.seven)]
            case "after three":
                return [*discards, END_TURN, FOLD]
            case "finish":
                return [*discards, END_TURN]
            case "game over":
                return []

    def palette_plays(self):
        plays = []
        for card in self.hand:
            plays.append(play(palette=card))
            after = self.copy()
            after.hand.remove(card)
            after.palette.append(card)
            if after.phase_opened_by(card) is None:
                plays += [play(card, discard) for discard in after.hand]
        return plays

    def works(self, action):
        if action == FOLD:
            return True
        after = self.copy()
        if after.move_cards(action):
            return after.is_winning()
        # After a 3 the fold is on offer, so reaching its draw counts. After a 7 the turn can
        # end at once, so the card that it draws never decides.
        return any(after.works(following) for following in after.offered())

    def legal_actions(self):
        return sorted(action for action in self.offered() if self.works(action))

    # What actions do.

    def draw(self):
        if self.deck:
            self.hand.append(self.deck.pop(0))

    def take_from_hand(self, card):
        self.hand.remove(card)
        if card in self.known:
            self.known.remove(card)

    def put_on_canvas(self, card):
        self.canvas.append(card)
        self.rule = RULE_OF_COLOUR[card[0]]
        if self.rules.draw and number(card) > len(self.palette):
            self.draw()

    def move_cards(self, action):
        """Carry out the mover's part of an action. Returns whether it ends the turn."""
        if action == END_TURN:
            return True
        if action == FOLD:
            self.out.append(self.to_move)
            return True
        if action >= TAKE:
            card = ALL_CARDS[action - TAKE]
            next(palette for palette in self.palettes if card in palette).remove(card)
            self.deck.insert(0, card)
            self.known.append(card)
            self.phase = "finish"
            return False

        to_palette, to_canvas = ([*ALL_CARDS, None][part] for part in divmod(action, 50))
        if self.phase == "after seven":
            self.palette.remove(to_canvas)
            self.put_on_canvas(to_canvas)
            self.phase, self.seven = "finish", None
            return False
        if to_palette:
            self.take_from_hand(to_palette)
            self.palette.append(to_palette)
            if phase := self.phase_opened_by(to_palette):
                self.phase = phase
                if phase == "after three":
                    self.draw()
                if phase == "after seven":
                    self.seven = to_palette
                return False
        if to_canvas:
            self.take_from_hand(to_canvas)
            self.put_on_canvas(to_canvas)
        return True

    def step(self, action):
        """Play an action. If that leaves the phase at "round over", call `deal`."""
        if not self.move_cards(action):
            return
        self.phase = "turn"
        self.to_move = (self.to_move + 1) % self.rules.players
        while self.to_move in self.out:
            self.to_move = (self.to_move + 1) % self.rules.players
        if len(self.out) == self.rules.players - 1:
            self.end_round()

    def end_round(self):
        self.phase = "game over"
        if not self.rules.scoring:
            return
        for card in matching(self.palette, self.rule):
            self.palette.remove(card)
            self.scored.append(card)
            self.scores[self.to_move] += number(card)
        target = self.rules.target or TARGETS[self.rules.players]
        left = [card for card in deck_of(self.rules) if card not in self.scored]
        if (
            max(self.scores) < target
            and len(left) >= (self.rules.hand_size + 1) * self.rules.players
        ):
            self.phase = "round over"

    def deal(self, hands, palettes, deck):
        """The table for the next round, from cards that someone else has shuffled."""
        assert [len(hand) for hand in hands] == [self.rules.hand_size] * self.rules.players
        assert [len(palette) for palette in palettes] == [1] * self.rules.players
        dealt = [card for cards in (*hands, *palettes, deck) for card in cards]
        assert sorted(dealt + self.scored) == sorted(ALL_CARDS)
        first = (leader(palettes, "red") + 1) % self.rules.players
        return Table(
            self.rules,
            hands,
            palettes,
            deck,
            "red",
            first,
            self.scores,
            scored=self.scored,
            round=self.round + 1,
        ).copy()

    def payoffs(self):
        players = self.rules.players
        if self.phase != "game over":
            return [0.0] * players
        winners = [self.to_move]
        if self.rules.scoring:
            winners = [seat for seat in range(players) if self.scores[seat] == max(self.scores)]
        shares = [1 / len(winners) if seat in winners else 0 for seat in range(players)]
        return [(players * share - 1) / (players - 1) for share in shares]


def first_round(rules, hands, palettes, deck):
    absent = [card for card in ALL_CARDS if card not in deck_of(rules)]
    before = Table(rules, [], [], [], "red", 0, [0] * rules.players, scored=absent, round=-1)
    return before.deal(hands, palettes, deck)
