// A live game: its requests, and the clock by which the agents move at a pace that can be followed.

import { api } from "../api.js";
import { change, orCatchUp, showDialog, state } from "../state.js";
import { Draft } from "./draft.js";

export function gameScreen(id, scene, paused) {
  return { kind: "game", id, paused, skipping: false, ...at(scene) };
}

/** The parts of the screen that begin afresh with each scene. */
function at(scene) {
  return {
    scene,
    /** The person's move as far as it is built, or null if it is not their move. */
    draft: scene.status === "your move" ? new Draft(scene.choices, scene.picture.phase) : null,
    /** Null, "pending", or the coach's moves. `suggestion` is the one whose reason is shown. */
    hint: null,
    suggestion: 0,
    /** Whether a request is out, and the error of one that failed. */
    pending: false,
    stalled: null,
    /** Whether the summary of a finished round has been shown. */
    summarised: false,
  };
}

async function request(game, call) {
  if (game.pending) return;
  change(game, { pending: true });
  try {
    const scene = await orCatchUp(call(), () => api.scene(game.id));
    change(game, { ...at(scene), skipping: game.skipping && scene.status === "waiting" });
  } catch (stalled) {
    change(game, { pending: false, stalled, draft: null });
  }
}

export function send(game, move) {
  state.error = "";
  request(game, () => api.move(game.id, game.scene.step, move));
}

export const advance = (game) => request(game, () => api.advance(game.id, game.scene.step));
export const refresh = (game) => request(game, () => api.scene(game.id));

export const isOver = (scene) => ["round over", "game over"].includes(scene.status);

/** What the page will do by itself, and after how long. It waits while a dialog is open. */
function nextEvent({ screen: game, dialog, busy, pace }) {
  if (game?.kind !== "game" || dialog || busy || game.pending || game.stalled) return null;
  if (isOver(game.scene) && !game.summarised) return { act: summarise, delay: pace / 2 };
  if (game.scene.status !== "waiting" || game.paused) return null;
  return { act: advance, delay: game.skipping ? 0 : pace };
}

export function summarise(game) {
  game.summarised = true;
  showDialog({ kind: "summary" });
}

let alarm = {};

/** Call after each change. A timer that is still the right one runs on. */
export function keepTime() {
  const event = nextEvent(state);
  const { screen } = state;
  const name = event && `${screen.id} ${screen.scene.step} ${event.delay}`;
  if (name === alarm.name) return;
  clearTimeout(alarm.timer);
  alarm = { name, timer: event && setTimeout(() => event.act(state.screen), event.delay) };
}
