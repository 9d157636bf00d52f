// A game at a real table: telling the server what happens there. It judges every entry.

import { api } from "../api.js";
import { attempt, change, orCatchUp, state } from "../state.js";

export function followedScreen(id, scene) {
  const game = { kind: "table", id };
  takeIn(game, scene);
  return game;
}

/** `picked` are the cards tapped for the next entry. `advice` is null until the coach has some. */
function takeIn(game, scene) {
  Object.assign(game, { scene, picked: [], advice: null });
  if (scene.status === "your move") askCoach(game);
}

async function askCoach(game) {
  const { id, scene } = game;
  const advice = await api.followedAdvice(id, scene.step).then(
    (moves) => ({ moves }),
    (failure) => ({ failure }),
  );
  if (game.scene === scene) change(game, { advice });
}

const request = (game, call) =>
  attempt(async () => takeIn(game, await orCatchUp(call(), () => api.followed(game.id))));

export const enter = (game, entry) =>
  request(game, () => api.enter(game.id, game.scene.step, entry));

export const refresh = (game) => request(game, () => api.followed(game.id));

export const undo = (game) => request(game, () => api.undo(game.id, game.scene.step));

/** How many cards the next entry can name. */
export function room({ status, kinds, rules }) {
  if (status === "deal") return rules.hand_size + rules.players;
  return kinds.includes("palette") ? 2 : 1;
}

/** A card that is tapped again is let go. One too many takes the place of the last. */
export function pick(game, card) {
  const { scene, picked } = game;
  if (state.busy) return;
  if (scene.status === "draw") return enter(game, `draw ${card}`);
  game.picked = picked.includes(card)
    ? picked.filter((other) => other !== card)
    : [...picked.slice(0, room(scene) - 1), card];
  change(state, { error: "" });
}
