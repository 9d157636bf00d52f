// The whole deck as a grid, for naming cards that lie on a real table.

import { cardFace } from "../cards.js";
import { el } from "../dom.js";
import { capital, ruleText } from "../words.js";

export const coloursOf = (rules) => Object.keys(ruleText).slice(0, rules.colours);

/** A row for each colour. */
export function deckOf(rules) {
  const numbers = Array.from({ length: rules.numbers }, (_, n) => n + 1);
  return coloursOf(rules).map((colour) => numbers.map((number) => capital(colour)[0] + number));
}

/** `chosen` cards have a ring. `elsewhere` says where a card is, if it is in use. */
export function deckGrid(rules, { pick, chosen, elsewhere }) {
  const face = (card) => {
    const [here, note] = [chosen.includes(card), elsewhere(card)];
    const marks = [here ? "here" : note && "elsewhere"];
    return cardFace(card, { marks, pick, note, "aria-pressed": here });
  };
  const rows = deckOf(rules).map((row) => el("div", {}, row.map(face)));
  return el("div", { id: "all-cards" }, rows);
}
