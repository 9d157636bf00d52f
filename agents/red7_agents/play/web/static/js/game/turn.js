// The person's move: building it by pointer or by keys, asking the coach, and sending it.

import { api } from "../api.js";
import { admits } from "../presses.js";
import { change, showDialog, state } from "../state.js";
import { dragCard } from "../table/dragging.js";
import { send } from "./live.js";

/** Where the focus goes, so that Enter takes the next step. */
const NEXT_STEPS = [
  "#confirm:not([aria-disabled])",
  ".place.wins",
  ".place.helps",
  "#hand .card:not(.idle)",
  "#undo",
];

/** What the table needs in order to take presses on its cards. */
export function turnOf(game) {
  return {
    draft: game.draft,
    frozen: game.pending,
    pick(card, click) {
      const doubled = click.detail === 2 && game.draft.held === card;
      edit(game, (draft) => (doubled ? draft.putBest() : draft.pick(card)));
    },
    drag(card, down) {
      const lift = () => change(game.draft, { held: card });
      dragCard(down, lift, (place) => edit(game, (draft) => draft.drop(card, place)));
    },
    put: (place) => edit(game, (draft) => draft.put(draft.held, place)),
    /** Tabbing to another card lets go of the held one, so that only one looks chosen. */
    focused({ target }) {
      const { draft } = game;
      if (!draft?.held || draft.held === target.dataset.card) return;
      if (target.matches(":focus-visible")) change(draft, { held: null });
    },
  };
}

function edit(game, apply) {
  apply(game.draft);
  const { held, started } = game.draft;
  // Never to another card while one is held.
  const steps = held ? NEXT_STEPS.filter((step) => !step.includes(".card")) : NEXT_STEPS;
  change(game, {}, started ? steps : []);
}

export const undo = (game) => change(game, {}, [`#card-${game.draft.undo()}`]);

export function adopt(game, move) {
  if (["fold", "end turn"].includes(move)) play(game, move);
  else edit(game, (draft) => draft.adopt(move));
}

export function play(game, move) {
  const couldStay = game.scene.choices.some((choice) => choice.legal && choice.move !== "fold");
  if (move === "fold" && couldStay) showDialog({ kind: "fold" });
  else send(game, move);
}

export async function askCoach(game) {
  const { draft } = game;
  const current = () => game.draft === draft && state.screen === game;
  state.error = "";
  change(game, { hint: "pending", suggestion: 0 });
  try {
    const hint = await api.hint(game.id, game.scene.step);
    if (game.draft === draft) change(game, { hint }, current() ? ["#suggestion-0"] : []);
  } catch (error) {
    if (game.draft === draft) game.hint = null;
    if (current()) change(state, { error: error.message });
  }
}

/**
 * The *chosen* card is the held one, or else the one with the focus ring. P and C put it down, in
 * place of any card that is there. The arrows never change a held card.
 */
export function turnKey(game, key) {
  const { draft, pending } = game;
  if (!draft || pending) return false;
  const place = { p: "palette", c: "canvas" }[key];
  const direction = { arrowleft: -1, arrowright: 1 }[key];
  const focused = document.activeElement;
  if (direction) moveFocus(draft, direction);
  else if (key === "backspace") undo(game);
  else if (place && (draft.held || focused.dataset.card)) {
    if (admits(focused)) edit(game, () => draft.put(draft.held ?? focused.dataset.card, place));
  } else return false;
  return true;
}

function moveFocus(draft, direction) {
  const within = draft.held ? "#actions button" : "#table button.card:not([aria-disabled])";
  const stops = [...document.querySelectorAll(within)];
  let at = stops.indexOf(document.activeElement);
  if (at < 0 && draft.choice) {
    // From Confirm, the hand comes before the cards that have been put down.
    const inHand = stops.filter((card) => card.closest("#hand"));
    if (inHand.length) return inHand.at(direction > 0 ? 0 : -1).focus();
  }
  if (at < 0) at = direction > 0 ? -1 : 0;
  stops.at((at + direction) % stops.length)?.focus();
}
