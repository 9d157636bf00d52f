// Draws a picture of the table. The game and the review both use it.

import { cardFace } from "./cards.js";
import { drawCentre } from "./centre.js";
import { byId, fill } from "./dom.js";
import { handRow } from "./hand.js";
import { withMotion } from "./motion.js";
import { seatPanel } from "./seats.js";
import { drawRuleList } from "./sidebar.js";
import { counted } from "./words.js";

/**
 * `game` has the rules and the points to win. On the person's move, `draft` is the move being
 * built, and `pick` and `put` change it. `marked` cards are pointed out.
 */
export function drawBoard(picture, game, { draft, pick, put, marked = [] } = {}) {
  const board = {
    picture,
    game,
    draft,
    card(name, { marks = [], note, acts } = {}) {
      const state = [
        draft?.held === name && "held",
        (draft?.placeOf(name) || marked.includes(name)) && "staged",
      ];
      const usable = draft?.uses(name) && pick;
      return cardFace(name, { marks: [...marks, ...state], pick: usable, acts, note });
    },
    /** The attributes that make a place take the held card. */
    target(place) {
      if (!draft?.held) return {};
      const click = (event) => event.target.closest("button") || put(place);
      return { "data-target": draft.prospect(draft.held, place), click };
    },
  };

  document.querySelector("main").hidden = false;
  document.body.dataset.rule = picture.rule;
  const round = game.rules.scoring && `round ${picture.round} · first to ${game.points_to_win}`;
  const { colours, numbers } = game.rules;
  const deck = colours * numbers < 49 && ` · ${counted(colours, "colour")}, 1 to ${numbers}`;
  fill(byId("setting"), [round || counted(picture.seats.length, "player"), deck]);
  withMotion(picture.to_move, () => {
    const [own, ...rivals] = picture.seats.map((_, seat) => seatPanel(board, seat));
    fill(byId("rivals"), rivals);
    fill(byId("own-seat"), own);
    fill(byId("hand"), handRow(board));
    drawCentre(board);
  });
  drawRuleList(picture, game.rules);
}
