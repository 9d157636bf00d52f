// The bar under the hand: what is going on, and the buttons for what can be done.

import { withChips } from "../cards.js";
import { classes, el } from "../dom.js";
import { glyph } from "../glyphs.js";
import { state } from "../state.js";

const ICONS = { wins: "tick", helps: "plus", loses: "cross" };

export const prospectIcon = (prospect) =>
  el("span", { class: `prospect ${prospect}` }, glyph(ICONS[prospect]));

/** Why the last request failed. Each screen puts it among its words, so that it covers nothing. */
export function toast() {
  const { error, dialog } = state;
  return !dialog && error && el("p", { key: error, id: "toast", role: "alert" }, withChips(error));
}

/** `fromSidebar` is shown only where the sidebar lies below the screen. */
export function prompt({ title, detail, prospect, fromSidebar, actions, urgent }) {
  return el(
    "div",
    { id: "prompt", class: classes(urgent && "urgent") },
    el(
      "div",
      { id: "message", "aria-live": "polite" },
      prospect && prospectIcon(prospect),
      el(
        "div",
        {},
        title && el("p", { class: "title" }, title),
        toast() || el("div", { class: "detail" }, detail),
      ),
    ),
    fromSidebar && el("div", { id: "from-sidebar" }, fromSidebar),
    el("div", { id: "actions" }, actions),
  );
}
