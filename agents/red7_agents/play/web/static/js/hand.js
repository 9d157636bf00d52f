// The open hand at the bottom, with tags that show where each card can go.

import { cardRow } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { glyph } from "./glyphs.js";

const MEANINGS = {
  palette: { wins: "can go to your palette", helps: "can go to your palette with a discard" },
  canvas: { wins: "can change the rule", helps: "can change the rule with a palette card" },
};

function tag(place, prospect) {
  const attributes = { class: `tag ${prospect}`, title: MEANINGS[place][prospect] };
  return el("span", attributes, glyph(place), prospect === "helps" && "+");
}

export function handRow(board) {
  const { hand } = board.picture.seats[0];
  if (!hand.length) return el("p", { class: "footnote" }, "No cards in hand");
  return cardRow(hand.map((card) => handCard(board, card)));
}

function handCard(board, card) {
  const { draft } = board;
  const acts = board.game.rules.actions;
  const options = (draft?.placesFor(card) ?? [])
    .map((place) => [place, draft.prospect(card, place)])
    .filter(([, prospect]) => prospect !== "loses");
  const note = options.map(([place, prospect]) => MEANINGS[place][prospect]).join(", ");
  return [
    board.card(card, { marks: [draft && !options.length && "idle"], note, acts }),
    el(
      "span",
      { class: "tags", "aria-hidden": "true" },
      options.map((option) => tag(...option)),
    ),
  ];
}

export function drawLegend() {
  const entry = (place, prospect, text) => [el("dt", {}, tag(place, prospect)), el("dd", {}, text)];
  fill(
    byId("legend"),
    entry("palette", "wins", "This card can go to your palette."),
    entry("canvas", "wins", "This card can go to the canvas, as the new rule."),
    entry("palette", "helps", "It can go there only together with a second card."),
  );
}
