// The table with its sidebar. The game and the review both draw it.

import { cardFace } from "../cards.js";
import { el } from "../dom.js";
import { centre } from "./centre.js";
import { hand } from "./hand.js";
import { prompt } from "./prompt.js";
import { seatPanel } from "./seats.js";

/**
 * `message` is what the prompt shows, and `panels` go beside the table. In a live game `turn` says
 * how to `pick`, `drag` and `put` a card, and has the `draft` of the person's move while there is
 * one. `marked` cards are pointed out.
 */
export function tableView(picture, rules, message, panels, { turn = {}, marked = [] } = {}) {
  const { draft, pick, drag, put, frozen } = turn;
  const board = {
    picture,
    rules,
    draft,
    /** One that is `inHand` is a button all along, so that a press can begin before the turn. */
    card(name, { marks = [], inHand, ...more } = {}) {
      const staged = draft?.placeOf(name) || marked.includes(name);
      const usable = draft?.uses(name);
      return cardFace(name, {
        marks: [...marks, draft?.held === name && "held", staged && "staged"],
        pick: (usable || inHand) && pick,
        disabled: frozen || !usable,
        onFocus: turn.focused,
        draggable: inHand && usable && !frozen && draft.placesFor(name).length > 0,
        onDragStart: (event) => drag(name, event),
        ...more,
      });
    },
    /** The attributes that make a place take the held card. */
    target(place) {
      if (!draft?.held) return {};
      const onClick = (event) => event.target.closest("button") || put(place);
      return {
        "data-target": draft.prospect(draft.held, place),
        onClick,
        onDragOver: (event) => event.preventDefault(), // which allows the drop
        onDrop(event) {
          event.preventDefault();
          put(place);
        },
      };
    },
  };

  const [own, ...rivals] = picture.seats.map((_, seat) => seatPanel(board, seat));
  const table = el(
    "div",
    { id: "table", "data-rule": picture.rule },
    el("div", { id: "rivals" }, rivals),
    centre(board),
    el("div", { id: "own-seat" }, own),
    hand(board),
    prompt(message),
  );
  return el("main", { key: "table", class: "seated" }, table, el("aside", {}, panels));
}
