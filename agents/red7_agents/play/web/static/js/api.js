// Talks to the server, which decides everything about the rules.

import { sentence } from "./words.js";

async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  let response;
  try {
    response = await fetch(`api/${path}`, { ...(body !== undefined && post), signal });
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is red7 play still running?");
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ error: "the server could not do that" }));
  throw Object.assign(new Error(sentence(refusal.error)), refusal, { status: response.status });
}

const json = async (path, fields) => (await request(path, JSON.stringify(fields))).json();

export const api = {
  setup: () => json("setup"),
  newGame: async (wish) => (await json("games", wish)).id,
  games: (count) => json(`games?count=${count}`),
  scene: (id) => json(`games/${id}`),
  move: (id, step, move) => json(`games/${id}/move`, { step, move }),
  advance: (id, step) => json(`games/${id}/advance`, { step }),
  replaceAbsent: (id, agent) => json(`games/${id}/opponent`, { agent }),
  hint: (id, step) => json(`games/${id}/hint`, { step }),
  record: async (id) => (await request(`games/${id}/record`)).text(),
  opponents: (variant, players) => json(`opponents?${new URLSearchParams({ variant, players })}`),
  follow: async (position) => (await json("followed", position)).id,
  followed: (id) => json(`followed/${id}`),
  before: (id, number) => json(`followed/${id}/before/${number}`),
  enter: (id, step, entry, number) => json(`followed/${id}/enter`, { step, entry, number }),
  correctStart: (id, step, position) => json(`followed/${id}/start`, { step, position }),
  undo: (id, step) => json(`followed/${id}/undo`, { step }),
  redo: (id, step) => json(`followed/${id}/redo`, { step }),
  followedAdvice: (id, step) => json(`followed/${id}/advice`, { step }),
  source: (id) => json(`games/${id}/source`),
  advice: (position) => json("advice", position),
  review: async (record, name, signal) =>
    (await request(`review?name=${name}`, record, signal)).json(),
  followedReview: async (id, name, signal) =>
    (await request(`followed/${id}/review?name=${name}`, undefined, signal)).json(),
  progress: (name) => json(`progress?name=${name}`),
};
