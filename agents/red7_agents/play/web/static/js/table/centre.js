// The middle of the table: the deck, the canvas, and the rule in words.

import { cardBack, ruleCard, withChips } from "../cards.js";
import { aside, button, byId, classes, el } from "../dom.js";
import { glyph } from "../glyphs.js";
import { capital, nameIs, ruleText } from "../words.js";

const pile = (attributes, card, label) =>
  el("div", { class: "pile", ...attributes }, card, el("span", { class: "label" }, label));

export function centre(board) {
  const { picture } = board;
  const [known] = picture.known_deck;
  const deck = { id: "deck", class: classes("pile", !picture.deck_size && "empty") };
  const top = picture.canvas_top ? board.card(picture.canvas_top) : ruleCard(picture.rule);
  // For a screen on which the sidebar lies below the table.
  const descend = () => byId("sidebar").scrollIntoView({ behavior: "smooth" });
  const more = button("more", `${board.below} ↓`, descend, aside);
  return el(
    "div",
    { id: "centre" },
    pile(deck, known ? board.card(known) : cardBack(), `Deck ${picture.deck_size}`),
    pile({ id: "canvas", ...board.target("canvas") }, top, "Canvas"),
    el(
      "div",
      { id: "rule", ...board.target("canvas") },
      el("p", { class: "label" }, glyph(picture.rule), `${picture.rule} rule`, more),
      el("h2", {}, `${capital(ruleText[picture.rule])} wins`),
      el("p", { id: "standing" }, standing(picture, board.draft?.choice)),
    ),
  );
}

export function standing(picture, previewing) {
  const seat = picture.seats[picture.leaders[picture.rule]];
  if (!seat) return `Nobody ${previewing ? "would be" : "is"} winning`;
  const subject = previewing ? `${seat.name} would be` : nameIs(seat.name);
  return [`${subject} winning with `, withChips(seat.group.join(" ") + picture.tie)];
}
