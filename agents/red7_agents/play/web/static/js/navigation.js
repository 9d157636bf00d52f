// The ways from one screen to another. None of them ends a game: the server keeps them all.
//
// A screen's *place* is its entry in the browser's history. Its `path` is the address after the #:
// game/ID, table/ID, position, review/game/ID, review/table/ID, review/file, or review/source/ID
// for the game that a replay began in. It also has what an address cannot hold: the `record` of a file, the place that it was reached `from`, and the
// followed game whose start a `position` `corrects`.

import { api } from "./api.js";
import { followedScreen, leftOver } from "./following/entries.js";
import { gameScreen } from "./game/live.js";
import { newPosition } from "./position/cards.js";
import { cancelReview, withProgress } from "./review/progress.js";
import { attempt, change, isCancelled, showDialog, state } from "./state.js";
import { claim, recall, recallPosition } from "./tab.js";
import { cardActions, ruleText } from "./words.js";

const GAMES_AT_FIRST = 10;
const PATH = /^(position|review\/file|((review\/)?(game|table)|review\/source)\/[0-9a-f]{32})$/;

class OpenElsewhere extends Error {}

const SCREENS = {
  async game({ paused = false }, id) {
    if (!(await claim(id))) throw new OpenElsewhere("That game is open in another tab.");
    return api.scene(id).then(
      (scene) => gameScreen(id, scene, paused),
      (error) => {
        if (!error.opponents) throw error;
        return { kind: "absent", id, message: error.message, opponents: error.opponents };
      },
    );
  },
  table: async (_, id) => followedScreen(id, await api.followed(id)),
  position({ position }) {
    if (position) state.position = position;
    return { kind: "position", zone: "hand", past: [] };
  },
  async review(place, kind, id) {
    const source = kind === "source" ? await api.source(id) : place;
    const review = await (kind === "table"
      ? withProgress((...watch) => api.followedReview(id, ...watch))
      : reviewOf(source.record ?? (await api.record(id))));
    const begun = review.frames.findIndex((frame) => frame.moves === source.moves && !frame.result);
    const step = Math.min(place.step ?? Math.max(begun, 0), review.frames.length - 1);
    return { kind: "review", review, seat: place.seat ?? source.seat ?? 0, step };
  },
};

let lastReview = null; // a search takes long over one, and a replay leads back to it

async function reviewOf(record) {
  if (lastReview?.record !== record)
    lastReview = await withProgress((...watch) => api.review(record, ...watch));
  return lastReview;
}

let arrivals = 0; // whatever was loading before the latest one is not shown

async function show(place, isNew) {
  const [kind, ...parts] = place.path.split("/");
  const before = arrivals;
  const screen = await SCREENS[kind](place, ...parts);
  if (arrivals !== before) return;
  const isAnother = place.path !== location.hash.slice(1) || place.record;
  if (isNew && isAnother) history.pushState(place, "", `#${place.path}`);
  const lastGame = screen.scene ? { ...place, isReplay: screen.scene.is_replay } : state.lastGame;
  change(state, { screen: Object.assign(screen, { place }), lastGame, dialog: null, error: "" });
  scrollTo(0, 0);
}

/** Goes to the place that `find` gives, unless Back or Forward has been pressed meanwhile. */
const travel = (find) =>
  attempt(async () => {
    const before = arrivals;
    const place = await find();
    if (arrivals === before) await show(place, true);
  });

export const goTo = (place) => travel(() => place);

/** Where the header's button leads, if anywhere. */
export function wayBack({ kind, place, scene, id }) {
  const reviewed = place?.path.match(/^review\/((game|table)\/.*)/);
  if (reviewed) return { path: reviewed[1] };
  if (scene?.is_replay) return place.from ?? { path: `review/source/${id}` };
  return place?.from ?? (["review", "position"].includes(kind) && state.lastGame);
}

/** The present place, with how far the person has got there. */
export function here() {
  const { place, paused, seat, step } = state.screen;
  return { ...place, paused, seat, step, position: place.corrects && state.position };
}

/** Call after each change, so that a reload, Back and Forward return to just this. */
export function keepPlace() {
  if (!state.screen?.place || JSON.stringify(history.state) === JSON.stringify(here())) return;
  try {
    history.replaceState(here(), "");
  } catch {
    // Browsers limit how often, which a held key can exceed. The next change makes up for it.
  }
}

/** Shows the place in the address bar. */
async function arrive() {
  const place = history.state ?? { path: location.hash.slice(1) };
  const own = ++arrivals;
  cancelReview();
  change(state, { screen: null, dialog: null, error: "" });
  try {
    if (!state.setup) await setUp();
    if (!PATH.test(place.path) || (place.path === "review/file" && !place.record)) askForGame();
    else await show(place, false);
  } catch (error) {
    const { message, status } = error;
    if (arrivals !== own) return;
    if (isCancelled(error)) askForGame();
    else if (error instanceof OpenElsewhere)
      change(state, { dialog: gameDialog(), error: message });
    else change(state, { screen: { kind: "failed", message, retry: status !== 404 && arrive } });
  }
}

async function setUp() {
  const setup = await api.setup();
  Object.assign(ruleText, setup.rule_text);
  Object.assign(cardActions, setup.card_actions);
  const [kept, position] = [recall(), recallPosition()];
  const isOffered = (wish) => wish?.opponents.every((name) => setup.agents.includes(name));
  const { variant, opponents } = setup.proposal;
  change(state, {
    ...kept,
    setup,
    wish: isOffered(kept?.wish) ? kept.wish : setup.proposal,
    position: setup.variants[position?.variant]
      ? position
      : newPosition(variant, opponents.length + 1),
  });
}

export function start() {
  addEventListener("popstate", arrive);
  arrive();
}

const gameDialog = () => ({ kind: "setup", wish: state.wish });
export const askForGame = () => showDialog(gameDialog());

/** One more than `count` is asked for, to learn whether there are more. */
export const listGames = (count = GAMES_AT_FIRST) =>
  attempt(async () => {
    const games = await api.games(count + 1);
    showDialog({ kind: "games", games: games.slice(0, count), more: games.length > count });
  });

/** `start` is a position, or a moment of a record, to play on from. `from` is its place. */
export const deal = (wish, start, from) =>
  travel(async () => {
    const id = await api.newGame({ ...wish, start });
    state.wish = wish;
    return { path: `game/${id}`, from };
  });

/** Follows a real game from a position, in which the person may have made a `move`. */
export const follow = (position, move) =>
  travel(async () => {
    const id = await api.follow(position);
    if (move) await api.enter(id, 0, move);
    return { path: `table/${id}` };
  });

export async function correctStart(position, { id, step }) {
  await travel(() => api.correctStart(id, step, position).then(() => ({ path: `table/${id}` })));
  if (state.screen?.id === id) change(state, { error: leftOver(state.screen.scene) });
}

export const replaceAbsent = ({ id, place }, agent) =>
  attempt(async () => {
    await api.replaceAbsent(id, agent);
    await show(place, false);
  });

export const reviewFile = (file) =>
  travel(async () => {
    const blamed = (why) => new Error(`${file.name} does not open as a saved game. ${why}`);
    if (file.size > state.setup.max_bytes) throw blamed("It is far too large to be one.");
    const { record } = await reviewOf(file).catch((error) => {
      throw error.status === 422 ? blamed(error.message) : error;
    });
    return { path: "review/file", record };
  });

export const saveGame = (id) => attempt(async () => saveRecord(await api.record(id)));

export function saveRecord(record) {
  const href = URL.createObjectURL(new Blob([record], { type: "application/json" }));
  const stamp = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
  Object.assign(document.createElement("a"), { href, download: `red7-${stamp}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
