// The table with its sidebar. The game and the review both draw it.

import { cardFace } from "../cards.js";
import { el } from "../dom.js";
import { centre } from "./centre.js";
import { hand } from "./hand.js";
import { prompt } from "./prompt.js";
import { seatPanel } from "./seats.js";

const PLACES = ["palette", "canvas"];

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
    below: pick ? "Rules" : "Chart",
    /** One that is `inHand` is a button all along, so that a press can begin before the turn. */
    card(name, { marks = [], inHand, ...more } = {}) {
      const staged = draft?.placeOf(name) || marked.includes(name);
      const usable = draft?.uses(name);
      const movable = usable && !frozen && PLACES.some((place) => draft.accepts(name, place));
      return cardFace(name, {
        marks: [...marks, draft?.held === name && "held", staged && "staged", movable && "movable"],
        pick: (usable || inHand) && pick,
        disabled: frozen || !usable,
        onFocus: turn.focused,
        onPointerDown: (event) => movable && drag(name, event),
        ...more,
      });
    },
    /** The attributes that make a place take the held card. */
    target(place) {
      if (!draft?.held || !draft.accepts(draft.held, place)) return {};
      const onClick = (event) => event.target.closest("button") || put(place);
      return { "data-place": place, "data-target": draft.prospect(draft.held, place), onClick };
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
  const sidebar = el("aside", { id: "sidebar" }, panels);
  return el("main", { key: "table", class: "seated" }, table, sidebar);
}
