// The open hand at the bottom, with tags that show where each card can go.

import { cardRow } from "../cards.js";
import { el, home } from "../dom.js";
import { glyph } from "../glyphs.js";

const MEANINGS = {
  palette: { wins: "can go to your palette", helps: "can go to your palette with a discard" },
  canvas: { wins: "can change the rule", helps: "can change the rule with a palette card" },
};

export function tag(place, prospect) {
  const attributes = { class: `tag ${prospect}`, title: MEANINGS[place][prospect] };
  return el("span", attributes, glyph(place), prospect === "helps" && "+");
}

export function hand(board) {
  const cards = board.picture.seats[0].hand;
  const attributes = { id: "hand", role: "group", "aria-label": "Hand", "data-place": "hand" };
  return el(
    "div",
    { ...attributes, ...(board.draft && home) },
    cards.length
      ? cardRow(cards, (card) => handCard(board, card))
      : el("p", { class: "footnote" }, "No cards in hand"),
  );
}

function handCard(board, card) {
  const { draft, picture } = board;
  const acts = board.rules.actions && (!draft?.canPlay(card) || draft.acts(card));
  const drawn = picture.seats[0].drawn.includes(card);
  const options = (draft?.placesFor(card) ?? [])
    .map((place) => [place, draft.prospect(card, place)])
    .filter(([, prospect]) => prospect !== "loses");
  const notes = options.map(([place, prospect]) => MEANINGS[place][prospect]);
  const note = (drawn ? ["just drawn", ...notes] : notes).join(", ");
  const marks = [draft && !options.length && "idle", drawn && "drawn"];
  return [
    board.card(card, { marks, note, acts, inHand: true }),
    el(
      "span",
      { class: "tags", "aria-hidden": "true" },
      options.map((option) => tag(...option)),
    ),
  ];
}
