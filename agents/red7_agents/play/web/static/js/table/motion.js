// Glides cards from where they were to where they are, so that a move can be followed.

const TIMING = { duration: 380, easing: "cubic-bezier(.2, .8, .2, 1)" };
const still = matchMedia("(prefers-reduced-motion: reduce)");
const cardsOnTable = () => [...document.querySelectorAll("#table .card[data-card]")];

const spotOf = (selector) => document.querySelector(selector)?.getBoundingClientRect();

export function withMotion(redraw) {
  if (still.matches) return redraw();
  const before = new Map(cardsOnTable().map((c) => [c.dataset.card, c.getBoundingClientRect()]));
  const moversHand = spotOf(".seat[aria-current] .rival-hand");
  redraw();

  // A card that was not on the table has come out of a rival's hand, or off the deck.
  const deck = spotOf("#deck .card");
  for (const card of cardsOnTable()) {
    const unseenSource = (!card.closest("#hand") && moversHand) || deck;
    const from = before.get(card.dataset.card) ?? unseenSource;
    const to = card.getBoundingClientRect();
    const [x, y] = [from.left - to.left, from.top - to.top];
    if (Math.hypot(x, y) < 1) continue;
    const transform = `translate(${x}px, ${y}px) scale(${from.height / to.height})`;
    card.animate(
      [
        { transform, zIndex: 5 },
        { transform: "none", zIndex: 5 },
      ],
      TIMING,
    );
  }
}
