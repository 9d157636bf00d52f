// One player's place at the table: name, score, hand size and palette.

import { cardBack, cardRow, chip } from "./cards.js";
import { classes, el } from "./dom.js";
import { glyph } from "./glyphs.js";
import { counted, isPerson } from "./words.js";

export function seatPanel(board, index) {
  const { picture, game } = board;
  const seat = picture.seats[index];
  const winning = picture.leaders[picture.rule] === index;
  const own = index === 0;
  const attributes = {
    class: classes("seat", winning && "winning", seat.out && "out"),
    "data-seat": index,
    "aria-current": picture.to_move === index && "true",
    "aria-label": seat.name,
    ...(own && board.target("palette")),
  };
  const name = own && isPerson(seat.name) ? "Your palette" : seat.name;
  const plate = el(
    "div",
    { class: "plate" },
    el("h2", { title: seat.name }, name),
    game.rules.scoring && el("span", { class: "score" }, el("b", {}, seat.score), " pts"),
    winning && el("span", { class: "badge" }, glyph("crown"), el("span", {}, "Winning")),
    seat.out && el("span", { class: "badge" }, "Out"),
  );
  const palette = seat.palette.map((card) => paletteCard(board, seat, card));
  return el(
    "section",
    attributes,
    plate,
    cardRow(palette, { class: "palette" }),
    !own && hand(seat),
  );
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
