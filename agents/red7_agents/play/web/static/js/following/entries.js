// A game at a real table: telling the server what happens there. It judges every entry.

import { api } from "../api.js";
import { attempt, change, orCatchUp, state } from "../state.js";
import { counted } from "../words.js";

export function followedScreen(id, scene) {
  const game = { kind: "table", id };
  takeIn(game, scene);
  return game;
}

/**
 * `picked` are the cards tapped for the next entry, and `slip` is that entry if it was refused but
 * could have been played. `advice` is null until the coach has some. While an earlier entry is
 * being corrected, `correcting` is its number, and the scene is the one before it.
 */
function takeIn(game, scene, correcting) {
  Object.assign(game, { scene, correcting, picked: [], slip: null, advice: null });
  if (scene.advisable && !correcting) askCoach(game);
}

async function askCoach(game) {
  const { id, scene } = game;
  const advice = await api.followedAdvice(id, scene.step).then(
    (moves) => ({ moves }),
    (failure) => ({ failure }),
  );
  if (game.scene === scene) change(game, { advice });
}

const send = async (game, call) => takeIn(game, await orCatchUp(call, () => api.followed(game.id)));

export const refresh = (game) => attempt(() => send(game, api.followed(game.id)));
export const undo = (game) => attempt(() => send(game, api.undo(game.id, game.scene.step)));

/** Redoes entries until so many are `left`. */
export const redo = (game, left = game.scene.undone.length - 1) =>
  attempt(async () => {
    state.dialog = null;
    while (game.scene.undone.length > left && !state.error)
      await send(game, api.redo(game.id, game.scene.step));
  });

export const enter = (game, entry) =>
  attempt(async () => {
    const { id, scene, correcting } = game;
    await send(game, api.enter(id, scene.step, entry, correcting)).catch((refusal) => {
      game.slip = refusal.slip && entry;
      throw refusal;
    });
    if (correcting) state.error ||= leftOver(game.scene);
  });

/** What to say after a correction. */
export const leftOver = ({ undone }) =>
  undone.length ? `Undone for now: ${counted(undone.length, "later step")}. See Moves.` : "";

/** Goes back to an entry, with its cards picked. Nothing changes until another is confirmed. */
export const correct = (game, number) =>
  attempt(async () => {
    const cards = game.scene.entries[number - 1].match(/[A-Z][1-7]/g) ?? [];
    takeIn(game, await api.before(game.id, number), number);
    game.picked = game.scene.status === "draw" ? [] : cards;
    state.dialog = null;
  });

/** How many cards the next entry can name. */
export function room({ status, kinds, rules }) {
  if (status === "deal") return rules.hand_size + rules.players;
  return kinds.includes("palette") ? 2 : 1;
}

/** In a deal, the place that the next card takes; -1 if it is complete. */
export const nextPlace = ({ scene, picked }) =>
  Array.from({ length: room(scene) }).findIndex((_, place) => !picked[place]);

/** A card that is tapped again is let go. In a deal it leaves a gap, which the next one fills. */
export function pick(game, card) {
  const { scene, picked } = game;
  const answer = (error) => {
    game.slip = null;
    change(state, { error });
  };
  if (state.busy) return;
  if (!scene.cards.includes(card))
    return answer(`It cannot be ${card}, which is ${scene.places[card] ?? "not theirs"}.`);
  if (scene.status === "draw") return enter(game, `draw ${card}`);
  if (scene.status !== "deal")
    game.picked = picked.includes(card)
      ? picked.filter((other) => other !== card)
      : [...picked.slice(0, room(scene) - 1), card];
  else if (picked.includes(card)) picked[picked.indexOf(card)] = null;
  else if (nextPlace(game) < 0) return answer("The deal is full. Tap a wrong card first.");
  else picked[nextPlace(game)] = card;
  answer("");
}
