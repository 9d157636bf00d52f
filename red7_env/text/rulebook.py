"""The rules of one setting, for a prompt. The wording is versioned with the prompt's."""

from red7_env.notation.cards import RULE_TEXT
from red7_env.rules import Rules

_DRAW = (
    "After a card goes to the canvas, you draw one if its number is higher than the number of "
    "cards in your palette."
)
_ACTIONS = (
    "An odd card played to your palette must act if it can, so play it alone. You then move again, "
    "and may finish with a hand card to the canvas.",
    "1: take a card from the palette of a rival who has two or more; it goes on top of the deck.",
    "3: draw a card; you may then fold.",
    "5: play another card to your palette; it acts too.",
    "7: move another card of your palette to the canvas; you must be winning that rule at once.",
)


def rulebook(rules: Rules) -> list[str]:
    colours = list(RULE_TEXT)[: rules.colours]
    lines = [
        f"Red7 for {rules.players} players. Each is dealt a secret hand of {rules.hand_size} and a "
        "face-up palette of 1.",
        f"The deck has the numbers 1-{rules.numbers} in each colour. R1 is red 1.",
        f"Cards rank by number, then by colour: {' > '.join(colours)}.",
        "The last card on the canvas (the discard pile) sets the rule for whose palette is "
        "winning:",
        *(f"{colour}: {RULE_TEXT[colour]}" for colour in colours),
        "Ties go to the highest card that fits the rule. With no such card you are not winning.",
        "On your turn, play a hand card to your palette, or to the canvas, or one to each. You "
        "must then be winning, or else fold and be out. The last player in wins the round.",
    ]
    if rules.draw:
        lines.append(_DRAW)
    if rules.scoring:
        lines.append(
            "The round's winner scores the numbers of the cards that fit the rule, which leave the "
            f"game, and the rest are dealt again. The highest score wins once someone has "
            f"{rules.points_to_win} points or fewer than {rules.cards_dealt} cards remain."
        )
    return [*lines, *_ACTIONS] if rules.actions else lines
