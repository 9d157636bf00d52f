// One player's place at the table: name, score, hand size and palette.

import { cardBack, cardRow, chip } from "../cards.js";
import { aria, classes, el } from "../dom.js";
import { glyph } from "../glyphs.js";
import { counted, isPerson } from "../words.js";

const LONG_PALETTE = 13;

export function seatPanel(board, index) {
  const { picture, rules } = board;
  const seat = picture.seats[index];
  const winning = picture.leaders[picture.rule] === index;
  const own = index === 0;
  const attributes = {
    key: index,
    class: classes("seat", winning && "winning", seat.out && "out"),
    "data-seat": index,
    "aria-current": aria(picture.to_move === index),
    "aria-label": seat.name,
    ...(own && board.target("palette")),
  };
  const plate = el(
    "div",
    { class: "plate" },
    el("h2", { title: seat.name }, name(own && isPerson(seat.name) ? "Your palette" : seat.name)),
    rules.scoring && el("span", { class: "score" }, el("b", {}, seat.score), " pts"),
    winning && el("span", { class: "badge" }, glyph("crown"), el("span", {}, "Winning")),
    seat.out && el("span", { class: "badge" }, "Out"),
  );
  const style = classes("palette", seat.palette.length >= LONG_PALETTE && "long");
  const palette = cardRow(seat.palette, (card) => paletteCard(board, seat, card), style);
  return el("section", attributes, plate, palette, !own && hand(seat));
}

/** A long name wraps beside the letter that tells it from its namesakes. */
function name(text) {
  const [, stem, letter] = text.match(/^(.*?)( [A-D])?$/s);
  return [el("span", { class: "stem" }, stem), letter && el("span", {}, letter)];
}

function paletteCard(board, seat, card) {
  const counts = seat.group.includes(card);
  const { draft } = board;
  const acting = ["after one", "after seven"].includes(draft?.phase);
  const wanted = acting && draft.choices.some((c) => c.legal && [c.take, c.canvas].includes(card));
  const note = wanted ? "can be chosen" : counts && "counts under the rule";
  return board.card(card, { marks: [counts && "counts", wanted && "wanted"], note });
}

function hand(seat) {
  const backs = Array.from({ length: seat.hand_size - seat.hand.length }, cardBack);
  return el(
    "div",
    { class: "rival-hand" },
    backs.length > 0 && el("span", { class: "backs" }, backs),
    seat.hand.map(chip),
    (backs.length > 0 || !seat.hand_size) && el("span", {}, counted(seat.hand_size, "card")),
  );
}
