// The ways from one screen to another. None of them ends a game: the server keeps them all.

import { api } from "./api.js";
import { gameScreen } from "./game/live.js";
import { newPosition } from "./position/cards.js";
import { attempt, change, showDialog, state } from "./state.js";
import { claim, recall } from "./tab.js";
import { cardActions, ruleText } from "./words.js";

const GAMES_AT_FIRST = 10;

function show(screen, more) {
  change(state, { screen, dialog: null, error: "", ...more });
  scrollTo(0, 0);
}

/** Returns to where the tab was before a reload. */
export async function start() {
  const { place = {}, ...kept } = recall();
  try {
    const setup = await api.setup();
    Object.assign(ruleText, setup.rule_text);
    Object.assign(cardActions, setup.card_actions);
    const isOffered = (wish) => wish?.opponents.every((name) => setup.agents.includes(name));
    change(state, { ...kept, setup, wish: isOffered(kept.wish) ? kept.wish : setup.proposal });
    if (place.kind === "position") editPosition();
    else if (place.kind === "review") await enterReview(place.record, place);
    else if (place.kind === "game" && (await claim(place.id))) await enterGame(place.id, place);
    else askForGame();
  } catch (error) {
    show({ kind: "failed", message: error.message, retry: () => attempt(start) });
  }
}

export const askForGame = () => showDialog({ kind: "setup", wish: state.wish });

/** One more than `count` is asked for, to learn whether there are more. */
export const listGames = (count = GAMES_AT_FIRST) =>
  attempt(async () => {
    const games = await api.games(count + 1);
    showDialog({ kind: "games", games: games.slice(0, count), more: games.length > count });
  });

/** `start` is a position, or a moment of a record, to play on from. */
export const deal = (wish, start) =>
  attempt(async () => {
    const id = await api.newGame({ ...wish, start });
    await claim(id);
    await enterGame(id);
    change(state, { wish });
  });

export const openGame = (id) =>
  attempt(async () => {
    if (!(await claim(id))) throw new Error("That game is open in another tab.");
    await enterGame(id);
  });

async function enterGame(id, { paused = false } = {}) {
  show(gameScreen(id, await api.scene(id), paused), { lastGame: id });
}

export const reviewGame = (id) => attempt(async () => enterReview(await api.record(id)));

export const reviewFile = (file) =>
  attempt(async () => {
    try {
      if (file.size > state.setup.max_bytes) throw new Error("It is far too large to be one.");
      await enterReview(file);
    } catch (error) {
      throw new Error(`${file.name} does not open as a saved game. ${error.message}`);
    }
  });

async function enterReview(record, { seat = 0, step = 0 } = {}) {
  show({ kind: "review", review: await api.review(record), seat, step });
}

export function editPosition() {
  const position = state.position ?? newPosition(state.wish.opponents[0]);
  show({ kind: "position", zone: "hand" }, { position });
}

export const saveGame = (id) => attempt(async () => saveRecord(await api.record(id)));

export function saveRecord(record) {
  const href = URL.createObjectURL(new Blob([record], { type: "application/json" }));
  const stamp = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
  Object.assign(document.createElement("a"), { href, download: `red7-${stamp}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
