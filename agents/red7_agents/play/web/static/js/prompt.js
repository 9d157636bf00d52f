// The bar under the hand: what is going on, and the buttons for what can be done.

import { byId, el, fill } from "./dom.js";
import { glyph } from "./glyphs.js";

const ICONS = { wins: "tick", helps: "plus", loses: "cross" };

export const prospectIcon = (prospect) =>
  el("span", { class: `prospect ${prospect}` }, glyph(ICONS[prospect]));

export function drawPrompt({ title, detail, prospect, actions, urgent }) {
  byId("prompt").classList.toggle("urgent", Boolean(urgent));
  fill(
    byId("message"),
    prospect && prospectIcon(prospect),
    el("div", {}, el("p", { class: "title" }, title), el("div", { class: "detail" }, detail)),
  );
  fill(byId("actions"), actions);
}
