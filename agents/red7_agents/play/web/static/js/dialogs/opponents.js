// Choosing an agent: from the ladder, or one's own. The others are shown only on request.

import { button, menu } from "../dom.js";
import { change, state } from "../state.js";

const OTHERS = {
  pimc: "search",
  ismcts: "tree search",
  nash: "solved game",
  "pretrained-v1": "older network",
  "pretrained-v2": "older network",
};

function described(name) {
  const { rungs, invited } = state.setup;
  const mark = name === invited[0] ? " (default)" : "";
  if (Object.hasOwn(rungs, name)) return `${rungs[name]}${mark}: ${name}`;
  return Object.hasOwn(OTHERS, name) ? `${name}, ${OTHERS[name]}${mark}` : `Yours${mark}: ${name}`;
}

/** As `menu` takes them. `able` are the agents that can play the game in question. */
export function agentOptions(able, chosen) {
  const { rungs, invited } = state.setup;
  const names = [...Object.keys(rungs), ...invited, ...(state.allAgents ? able : []), chosen];
  return [...new Set(names)].filter((name) => able.includes(name)).map((n) => [n, described(n)]);
}

export const opponentMenu = (id, label, able, chosen, choose) =>
  menu(id, label, agentOptions(able, chosen), chosen, choose);

/** The agent of this name if it is `able`, and else the default one. */
export const orDefault = (name, able) =>
  [name, ...state.setup.invited, "pretrained"].find((agent) => able.includes(agent));

export function researchSwitch() {
  const { allAgents } = state;
  const toggle = () => change(state, { allAgents: !allAgents });
  const attributes = { style: "quiet", "aria-pressed": allAgents };
  return button("all-agents", "Also list research agents", toggle, attributes);
}
