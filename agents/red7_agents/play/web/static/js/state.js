// All that the page knows. What it shows, and what it does by itself, follow from this alone.

export const state = {
  /** From the server: what is on offer, and a `proposal`. See /api/setup. */
  setup: null,
  /**
   * Null, or one of these by its `kind`. All but the last have a `place`: see navigation.js.
   * - "game": see game/live.js
   * - "table": a game at a real table, see following/entries.js
   * - "review": the `review`, and the `seat` and `step` that are shown
   * - "position": the editor of `position`, see position/screen.js
   * - "absent": the `message` that a game's agent is not on offer, and the `opponents` that are
   * - "failed": a `message`, and a `retry` unless that could not help
   */
  screen: null,
  /** Null, or one with a `kind` that page.js lists. */
  dialog: null,
  /** While a review is slow to come: how many moves are `done`, of the `total`. */
  progress: null,
  /** Whether a request is out that will change the screen or the dialog. */
  busy: false,
  /** Why the last one failed. */
  error: "",
  /** The last setting that was dealt. */
  wish: null,
  /** The place of the last game, for the way back to it. */
  lastGame: null,
  /** The cards of a real table: see position/cards.js. */
  position: null,
  /** Whether the menus also list the agents that are not on the ladder. */
  allAgents: false,
  /** The milliseconds before each of an agent's moves. */
  pace: 1200,
};

let listener = () => {};

export const onChange = (redraw) => (listener = redraw);

/**
 * The only way to change the state, or a part of it. An answer that comes late changes a screen
 * that has been left, and so does no harm. The first of the `focus` selectors that is found
 * gets the focus.
 */
export function change(part, changes = {}, focus = []) {
  Object.assign(part, changes);
  listener(focus);
}

export const showDialog = (dialog) => change(state, { dialog, error: "" });
export const closeDialog = () => showDialog(null);

/** For a request that names a step: if the game has moved on, say so and `catchUp` instead. */
export const orCatchUp = (request, catchUp) =>
  request.catch(async (error) => {
    if (error.status !== 409) throw error;
    change(state, { error: "" }); // or the same words would not appear a second time
    const scene = await catchUp();
    state.error = "This game had moved on in another window. Here is where it stands.";
    return scene;
  });

export const isCancelled = (failure) => failure.name === "AbortError";

/** Runs one request of the page at a time, and shows why it fails. */
export async function attempt(request) {
  if (state.busy) return;
  change(state, { busy: true, error: "" });
  await request().catch((failure) => isCancelled(failure) || (state.error = failure.message));
  change(state, { busy: false });
}
